"""The user's last changes, made again at other sites."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from infill_lsp.next_edit.changes import Change, History
from infill_lsp.next_edit.likelihood import likelihood
from infill_lsp.next_edit.proposal import Needs, Proposal, one_for_each_line
from infill_lsp.next_edit.rewrites import Example, Rewrite, rewrites_of
from infill_lsp.next_edit.sites import Site, find_sites, shared_traits, site_of
from infill_lsp.next_edit.tokens import lines_around
from infill_lsp.text.edits import TextEdit

SURE = 0.7
"""From this likelihood on a rewrite needs no model."""
WORTH_CHECKING = 0.25

_LINES_TO_ANOTHER_FILE = 200

Evidence = dict[str, float]


@dataclass(frozen=True)
class Repeat:
    """A rule, with the changes that were examples of it, oldest first."""

    rewrite: Rewrite
    examples: list[Example]
    age: int
    """How many changes have come after the last."""

    @property
    def change(self) -> Change:
        return self.examples[-1].change

    @property
    def may_travel(self) -> bool:
        """Is it worth a search through other files?"""
        return len(self.examples) > 1 and len(self.rewrite.word) > 2 and not self.rewrite.is_in_word

    def weigh(self, history: History) -> Iterator[tuple[Site, Evidence]]:
        text, shared = history.snapshot.text, shared_traits(self.examples)
        ours = [example for example in self.examples if example.change in history.changes]
        places = [history.place_of(example.change) for example in ours]
        near = places[-1] if places else 0
        edited = [
            lines_around(text, place, place)
            for place, example in zip(places, ours, strict=True)
            if example.change.new
        ]
        sites = sorted(
            (
                site
                for site in {
                    s.edit: s for s in find_sites(self.rewrite, shared, text, near)
                }.values()
                # The user has just seen to those lines.
                if not any(start <= site.edit.start <= end for start, end in edited)
            ),
            key=lambda site: abs(site.edit.start - near),
        )
        agreement = [
            sum(s.traits[n] == v for n, v in shared.items()) / max(len(shared), 1) for s in sites
        ]
        common = self._of_rule(len(sites))
        for index, site in enumerate(sites):
            start = site.edit.start
            rivals = [
                s.edit.start for s, a in zip(sites, agreement, strict=True) if a >= agreement[index]
            ]
            lines = text.count("\n", *sorted((near, start))) if places else _LINES_TO_ANOTHER_FILE
            yield (
                site,
                {
                    **common,
                    **self._of_likeness(site),
                    "traits": agreement[index],
                    "traits of several": agreement[index] * (len(self.examples) > 1),
                    "distance": math.log1p(lines),
                    "above": start < near,
                    "skipped": bool(places) and any(min(places) < r < max(places) for r in rivals),
                },
            )

    def _of_rule(self, sites: int) -> Evidence:
        rewrite, last = self.rewrite, self.examples[-1]
        new = "".join(part for part in rewrite.template if isinstance(part, str)).strip()
        return {
            "bias": 1,
            "two examples": len(self.examples) > 1,
            "examples": math.log(len(self.examples)),
            "age": math.log1p(self.age),
            "sites": math.log1p(sites),
            "word": min(len(rewrite.word), 12) / 12,
            "guess": rewrite.is_guess and len(self.examples) == 1,
            "partial": last.is_partial,
            "insertion": last.start == last.end and not last.change.is_whole_lines,
            "deletion": not new,
            "whole lines": last.change.is_whole_lines and (rewrite.is_guess or not new),
            "varies": any(isinstance(part, int) for part in rewrite.template),
        }

    def _of_likeness(self, site: Site) -> Evidence:
        known = [site_of(example) for example in self.examples]

        def is_known(name: str) -> bool:
            return any(one.traits[name] == site.traits[name] for one in known)

        return {
            "line": max(len(site.words & one.words) / len(site.words | one.words) for one in known),
            "neighbours": is_known("left") and is_known("right"),
        }

    def proposals(self, history: History) -> Iterator[Proposal]:
        document = history.snapshot
        weighed = {s.edit: likelihood(evidence) for s, evidence in self.weigh(history)}
        likely = {edit: value for edit, value in weighed.items() if value >= WORTH_CHECKING}
        for edit in self._for_each_line(document.text, likely):
            value = max(v for one, v in likely.items() if edit.start <= one.start <= edit.end)
            # One deletion may be the first half of a replacement.
            is_sure = value >= SURE and (len(self.examples) > 1 or bool(edit.text))
            needs = Needs.NOTHING if is_sure else Needs.CHECK
            yield Proposal(document, edit, needs, self.change, "rewrite", value)

    def _for_each_line(self, text: str, likely: dict[TextEdit, float]) -> list[TextEdit]:
        last = self.examples[-1]
        if last.start == last.end or last.change.is_whole_lines:
            return [*likely]
        return one_for_each_line(text, [*likely])


def repeats_of(changes: Iterable[Change]) -> list[Repeat]:
    """`changes` are in the order in which they were made."""
    examples: defaultdict[Rewrite, list[Example]] = defaultdict(list)
    order = {change: index for index, change in enumerate(changes)}
    for change in order:
        for rewrite, example in rewrites_of(change).items():
            examples[rewrite].append(example)
    return [
        Repeat(rewrite, found, len(order) - 1 - order[found[-1].change])
        for rewrite, found in examples.items()
    ]
