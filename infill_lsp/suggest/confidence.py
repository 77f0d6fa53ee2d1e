"""How much of an automatic suggestion the model is sure enough of."""

from dataclasses import dataclass

from infill_lsp.settings import Settings
from infill_lsp.suggest.candidate import Candidate


@dataclass(frozen=True)
class Thresholds:
    """The least probability of what is shown. A whole line is worth a greater risk than a part."""

    line: float = 0
    part: float = 0
    more_lines: float = 1
    """For adding the next line to a suggestion that is being read."""


# Between words the user has yet to choose, and a model is far surer of that choice than it should
# be. Within a word it is, if anything, too modest. docs/performance.md has the measurements.
_BETWEEN_WORDS = {
    "shy": Thresholds(0.8, 0.85, 0.9),
    "balanced": Thresholds(0.6, 0.65, 0.75),
    "eager": Thresholds(0.2, 0.3, 0.5),
}
_WITHIN_A_WORD = {
    "shy": Thresholds(0.5, 0.6, 0.9),
    "balanced": Thresholds(0.17, 0.25, 0.75),
    "eager": Thresholds(0.05, 0.1, 0.5),
}


def thresholds_from(settings: Settings, left: str) -> Thresholds:
    """`left` is the text before the cursor."""
    is_within = left[-1:].isalnum() or left.endswith("_")
    fitted = (_WITHIN_A_WORD if is_within else _BETWEEN_WORDS)[settings.eagerness]
    least = settings.min_confidence
    return fitted if least is None else Thresholds(least, least, max(least, fitted.more_lines))


def doubt_begins(candidate: Candidate, thresholds: Thresholds) -> int | None:
    """The offset from which it is too unlikely to show. None while it may still be shown whole."""
    hopeless = _falls_below(candidate, thresholds.line)
    if hopeless is None:
        return None
    lines, line_end, _ = candidate.text[: hopeless + 1].rpartition("\n")
    return hopeless if line_end and lines.strip() else _falls_below(candidate, thresholds.part)


def _falls_below(candidate: Candidate, least: float) -> int | None:
    probability = 1.0
    for part in candidate.parts:
        probability *= part.probability
        if probability < least:
            return max(part.start, 0)
    return None
