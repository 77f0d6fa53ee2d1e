"""How much of an automatic suggestion the model is sure enough of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from infill_lsp.settings import Settings
from infill_lsp.suggest.candidate import Candidate, Part

_WORD = re.compile(r"\w*")


@dataclass(frozen=True)
class Thresholds:
    """The least probability of what is shown. A whole line is worth a greater risk than a part."""

    line: float = 0
    part: float = 0
    more_lines: float = 1
    """For adding the next line to a suggestion that is being read."""
    word: float | None = None
    """For the end of a word that was begun. What follows it is then judged by itself."""


# Between words the user has yet to choose, and a model is far surer of that choice than it should
# be. Within a word it is, if anything, too modest. docs/performance.md has the measurements.
_BETWEEN_WORDS = {
    "shy": Thresholds(0.8, 0.85, 0.9),
    "balanced": Thresholds(0.6, 0.65, 0.75),
    "eager": Thresholds(0.2, 0.3, 0.5),
}
_WITHIN_A_WORD = {
    "shy": Thresholds(0.7, 0.8, 0.9, word=0.6),
    "balanced": Thresholds(0.5, 0.6, 0.75, word=0.3),
    "eager": Thresholds(0.15, 0.25, 0.5, word=0.1),
}


def thresholds_from(settings: Settings, left: str) -> Thresholds:
    """`left` is the text before the cursor."""
    is_within = left[-1:].isalnum() or left.endswith("_")
    fitted = (_WITHIN_A_WORD if is_within else _BETWEEN_WORDS)[settings.eagerness]
    least = settings.min_confidence
    return fitted if least is None else Thresholds(least, least, max(least, fitted.more_lines))


def doubt_begins(candidate: Candidate, thresholds: Thresholds) -> int | None:
    """The offset from which it is too unlikely to show. None while it may still be shown whole."""
    parts = candidate.parts
    if thresholds.word is not None:
        end = len(_WORD.findall(candidate.text)[0])
        word = [part for part in parts if max(part.start, 0) < end]
        if (doubt := _falls_below(word, thresholds.word)) is not None:
            return doubt
        parts = parts[len(word) :]
    hopeless = _falls_below(parts, thresholds.line)
    if hopeless is None:
        return None
    lines, line_end, _ = candidate.text[: hopeless + 1].rpartition("\n")
    return hopeless if line_end and lines.strip() else _falls_below(parts, thresholds.part)


def sure_end(candidate: Candidate, thresholds: Thresholds) -> int:
    """Of a reply that may go on, and so is only a part."""
    doubt = doubt_begins(candidate, replace(thresholds, line=thresholds.part))
    return len(candidate.text) if doubt is None else doubt


def _falls_below(parts: Sequence[Part], least: float) -> int | None:
    probability = 1.0
    for part in parts:
        probability *= part.probability
        if probability < least:
            return max(part.start, 0)
    return None
