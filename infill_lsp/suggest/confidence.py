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


_FITTED = {
    "shy": Thresholds(0.6, 0.7, 0.8),
    "balanced": Thresholds(0.25, 0.4, 0.6),
    "eager": Thresholds(0.08, 0.15, 0.4),
}


def thresholds_from(settings: Settings) -> Thresholds:
    fitted, least = _FITTED[settings.eagerness], settings.min_confidence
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
