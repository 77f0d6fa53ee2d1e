"""What is known of one part of a candidate, as the named numbers that the estimator weighs."""

import math
from dataclasses import dataclass
from typing import Protocol

from infill_lsp.predictor.support import Support
from infill_lsp.text.words import is_inside_word, is_word

Signals = dict[str, float]

# Engines report probabilities as 32-bit numbers, which come no nearer to 1 than about this.
_LEAST_DOUBT = 1e-7
# A token without a probability is taken to be this likely, until its own weight is learned.
_ASSUMED_PROBABILITY = 0.999
# A match of this many bytes is about as long as a name, and so is common by chance.
_ORDINARY_MATCH_BYTES = 8
# The statistics' probability is kept this far from 0 and 1, since it rests on a few dozen votes.
_LEAST_SHARE = 0.002
_NO_SUPPORT = Support()


class Place(Protocol):
    """The cursor's `CursorContext`. A signal may use any of its properties that is named here."""

    @property
    def in_literal(self) -> bool:
        """Whether the cursor is in a string or a comment."""

    @property
    def only_closers_follow(self) -> bool:
        """Whether the rest of the line is empty, or holds only closing brackets and the like."""


@dataclass(frozen=True)
class Evidence:
    """What is known of one part, before it is turned into numbers."""

    text: str
    before: str
    """The line up to the part."""
    is_first: bool
    support: Support = _NO_SUPPORT
    is_from_model: bool = True
    probability: float | None = None
    """The model's own probability, where the engine reports it."""
    is_unopposed: bool = False
    """No other token fits the typed text, so a probability of 1 says nothing of the model."""
    is_contradicted: bool = False
    """The part is from the statistics, and the model said something else here."""
    is_listed: bool = False
    """The part keeps to a member that the editor's language server has listed."""
    is_only_listed: bool = False
    """No other member begins with what the user has typed."""


def signals_of(part: Evidence, place: Place) -> Signals:
    """The signals that are not 0. A prefix keeps the model's apart from the statistics'."""
    signals = {"base": 1.0, **_of_text(part, place)}
    if part.support != _NO_SUPPORT:
        signals |= _of_statistics(part, is_in_word=bool(signals["in_word"]))
    if part.is_from_model:
        signals |= _of_model(part)
    else:
        signals["contradicted"] = part.is_contradicted
    origin = "model" if part.is_from_model else "statistics"
    return {f"{origin}.{name}": float(value) for name, value in signals.items() if value}


def _of_model(part: Evidence) -> Signals:
    probability = _ASSUMED_PROBABILITY if part.probability is None else part.probability
    probability = min(max(probability, _LEAST_DOUBT), 1 - _LEAST_DOUBT)
    log_odds = math.log(probability / (1 - probability))
    return {
        "probability": probability,
        "sureness": 0 if part.is_unopposed else max(log_odds, 0),
        "doubt": max(-log_odds, 0),
        "unopposed": part.is_unopposed,
        "no_probability": part.probability is None,
    }


def _of_text(part: Evidence, place: Place) -> Signals:
    goes_on_in_word = is_inside_word(part.before, part.text)
    has_text_after = not place.only_closers_follow
    return {
        "first": part.is_first,
        "listed": part.is_listed,
        "only_listed": part.is_only_listed,
        "in_word": goes_on_in_word,
        "first_in_word": part.is_first and goes_on_in_word,
        "new_word": not goes_on_in_word and is_word(part.text.strip()[:1]),
        "line_start": not part.before.strip(),
        "line_end": "\n" in part.text,
        "size": math.log1p(len(part.text.strip())),
        "in_literal": place.in_literal,
        "text_after": has_text_after,
        "line_end_with_text_after": has_text_after and "\n" in part.text,
    }


def _of_statistics(part: Evidence, *, is_in_word: bool) -> Signals:
    agreeing, others = part.support
    share = min(max(agreeing.probability, _LEAST_SHARE), 1 - _LEAST_SHARE)
    log_odds = math.log(share / (1 - share))
    return {
        "votes.for": agreeing.probability,
        "votes.against": others.probability,
        "votes.sureness": max(log_odds, 0),
        "votes.doubt": max(-log_odds, 0) if agreeing.votes else 0,
        "votes.later_sureness": 0 if part.is_first else max(log_odds, 0),
        "votes.count": math.log1p(agreeing.votes),
        "votes.unanimous": not others.votes,
        "unseen": not agreeing.votes,
        "known_word": is_in_word and agreeing.votes > 0,
        "match.for": math.log1p(agreeing.longest_match / _ORDINARY_MATCH_BYTES),
        "match.against": math.log1p(others.longest_match / _ORDINARY_MATCH_BYTES),
        **{f"from.{source}": True for source in agreeing.sources},
    }
