"""What the latest changes teach."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from infill_lsp.next_edit.changes import Change
from infill_lsp.next_edit.parameters import ParameterChange, parameter_change
from infill_lsp.next_edit.renames import Rename, rename_at, swapped_names
from infill_lsp.next_edit.repeats import Repeat, repeats_of

_MOST_EXAMPLES, _MOST_REFACTORINGS, _OLDEST_RULE = 12, 4, 4

Refactoring = Rename | ParameterChange


class Lessons(NamedTuple):
    refactorings: list[Refactoring]
    """The newest first."""
    repeats: list[Repeat]
    goes_on: bool
    """The last change belongs to a job that is under way."""

    def taught_by(self, change: Change) -> "Lessons":
        return self._replace(
            refactorings=[one for one in self.refactorings if one.origin.change is change],
            repeats=[one for one in self.repeats if one.change is change],
        )


def lessons_of(changes: list[Change], offered: Mapping[int, str], refused_until: float) -> Lessons:
    """An accepted rewrite is one more example. An accepted step of a refactoring is none."""
    last = changes[-1]
    own = [one for one in changes if offered.get(hash(one.after), "rewrite") == "rewrite"]
    refactorings = [found for change in own[-_MOST_EXAMPLES:] for found in _refactorings(change)]
    scoped = _renamed_once([one for one in refactorings if isinstance(one, Rename)])
    examples = [one for one in own[-_MOST_EXAMPLES:] if scoped.isdisjoint(swapped_names(one))]
    repeats = [
        repeat
        for repeat in repeats_of(examples)
        if repeat.age <= _OLDEST_RULE and repeat.change.began > refused_until
    ]
    is_repeat = any(one.change is last and len(one.examples) > 1 for one in repeats)
    goes_on = is_repeat or hash(last.after) in offered or last not in examples
    return Lessons(refactorings[::-1][:_MOST_REFACTORINGS], repeats, goes_on)


def _renamed_once(renames: list[Rename]) -> set[tuple[str, str]]:
    """As a rewrite, a rename spreads to its namesakes. It may once the user has begun with them."""
    counts: Counter[tuple[str, str]] = Counter()
    for one in renames:
        counts[one.origin.name, one.new] += "import" not in one.origin.occurrence.roles
    return {names for names, count in counts.items() if count <= 1}


@lru_cache(maxsize=_MOST_EXAMPLES)
def _refactorings(change: Change) -> list[Refactoring]:
    swapped = swapped_names(change).items()
    renames = (rename_at(change, start, old, new) for (old, new), start in swapped)
    return [one for one in (*renames, parameter_change(change)) if one]
