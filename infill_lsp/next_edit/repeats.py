"""The user's last changes, made again at other sites."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from infill_lsp.next_edit.changes import Change, History
from infill_lsp.next_edit.likelihood import likelihood
from infill_lsp.next_edit.proposal import Needs, Proposal, one_for_each_line
from infill_lsp.next_edit.rewrites import Example, Rewrite, rewrites_of
from infill_lsp.next_edit.sites import RewriteSite, find_sites, shared_traits, site_of
from infill_lsp.next_edit.tokens import lines_around
from infill_lsp.text.edits import TextEdit

SURE, SURE_AFTER_TWO = 0.7, 0.5
"""From this likelihood on a rewrite needs no model: after one example, and after more."""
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

    def weigh(self, history: History) -> Iterator[tuple[RewriteSite, Evidence]]:
        text, shared = history.snapshot.text, shared_traits(self.examples)
        ours = [example for example in self.examples if example.change in history.changes]
        places = [history.place_of(example.change) for example in ours]
        near = places[-1] if places else 0
        found = {site.edit: site for site in find_sites(self.rewrite, shared, text, near)}
        for place, example in zip(places, ours, strict=True):
            # The user has just seen to that line.
            start, end = lines_around(text, place, place) if example.change.new else (0, -1)
            found = {edit: site for edit, site in found.items() if not start <= edit.start <= end}
        agreement = {
            edit: sum(site.traits[name] == value for name, value in shared.items())
            / (len(shared) or 1)
            for edit, site in found.items()
        }
        passed = range(min(places, default=0), max(places, default=0))
        best_skipped = max((agreement[edit] for edit in found if edit.start in passed), default=-1)
        of_rule = self._of_rule(len(found))
        for edit in sorted(found, key=lambda edit: abs(edit.start - near)):
            lines = (
                text.count("\n", *sorted((near, edit.start))) if places else _LINES_TO_ANOTHER_FILE
            )
            of_place = {
                "traits": agreement[edit],
                "traits of several": agreement[edit] * (len(self.examples) > 1),
                "distance": math.log1p(lines),
                "above": edit.start < near,
                "skipped": best_skipped >= agreement[edit],
            }
            yield found[edit], of_rule | self._of_likeness(found[edit]) | of_place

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
            "size": math.log1p(last.end - last.start + len(new)),
            "partial": last.is_partial,
            "insertion": last.start == last.end and not last.change.is_whole_lines,
            "whole lines": last.change.is_whole_lines and (rewrite.is_guess or not new),
            "varies": any(isinstance(part, int) for part in rewrite.template),
        }

    def _of_likeness(self, site: RewriteSite) -> Evidence:
        known = [site_of(example) for example in self.examples]

        def is_known(name: str) -> bool:
            return any(one.traits[name] == site.traits[name] for one in known)

        return {
            "line": max(len(site.words & one.words) / len(site.words | one.words) for one in known),
            "same text": is_known("old") and bool(site.traits["old"]),
            "neighbours": is_known("left") and is_known("right"),
        }

    def proposals(self, history: History) -> Iterator[Proposal]:
        document = history.snapshot
        weighed = {s.edit: likelihood(evidence) for s, evidence in self.weigh(history)}
        likely = {edit: value for edit, value in weighed.items() if value >= WORTH_CHECKING}
        for edit in self._for_each_line(document.text, likely):
            value = likely.get(edit) or max(
                v for e, v in likely.items() if edit.start <= e.start <= edit.end
            )
            # One deletion may be the first half of a replacement.
            is_sure = (
                value >= SURE_AFTER_TWO if len(self.examples) > 1 else edit.text and value >= SURE
            )
            needs = Needs.NOTHING if is_sure else Needs.CHECK
            yield Proposal(document, edit, needs, self.change, "rewrite", value)

    def _for_each_line(self, text: str, likely: dict[TextEdit, float]) -> list[TextEdit]:
        """A line's sites are joined, unless the example has left some in its own line."""
        change = self.change
        if change.is_whole_lines or re.search(self.rewrite.pattern, change.new, re.MULTILINE):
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
