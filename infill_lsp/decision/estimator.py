"""A logistic model of the chance that a part is right, which learns one example at a time."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from infill_lsp.decision.signals import Signals

STARTING_WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# How far a weight is expected to lie from its starting value, as a variance of log odds. Models
# differ most in how sure they claim to be, so those weights may move furthest. Both are small,
# because the examples of one line are much alike.
_VARIANCE = 0.0005
_VARIANCE_OF_CALIBRATION = 0.03
_CALIBRATING = (
    "model.base",
    "model.sureness",
    "model.doubt",
    "model.probability",
    "model.no_probability",
    "statistics.base",
)
# Each example gives back this share of the first variance, so that learning never comes to a halt.
_FORGETTING = 1e-4
# Beyond these log odds, the chance is 0 or 1 to the precision of a float.
_MOST_LOG_ODDS = 40


class Weight(NamedTuple):
    mean: float
    variance: float
    """How unsure the mean still is, which sets how far the next example moves it."""


class Example(NamedTuple):
    signals: Signals
    is_right: bool


@dataclass(frozen=True)
class Estimator:
    weights: Mapping[str, Weight]

    @classmethod
    def from_means(cls, means: Mapping[str, float]) -> "Estimator":
        return cls({name: Weight(mean, _first_variance(name)) for name, mean in means.items()})

    def chance(self, signals: Signals) -> float:
        weights = self.weights
        log_odds = sum(weights[name].mean * signals[name] for name in signals if name in weights)
        return 1 / (1 + math.exp(-min(max(log_odds, -_MOST_LOG_ODDS), _MOST_LOG_ODDS)))

    def after(self, examples: Iterable[Example]) -> "Estimator":
        """The estimator that has learned these too, by a Kalman filter for each weight."""
        weights = dict(self.weights)
        learned = Estimator(weights)
        for signals, is_right in examples:
            chance = learned.chance(signals)
            error, noise = is_right - chance, chance * (1 - chance)
            used = {name: weights.get(name, Weight(0, _first_variance(name))) for name in signals}
            spread = sum(used[name].variance * value**2 for name, value in signals.items())
            for name, (mean, variance) in used.items():
                # The gain divides by the error rather than the noise, so that one confident mistake
                # cannot erase the trust in a model: it moves its own log odds by at most 1.
                gain = variance * signals[name] / (1 + abs(error) * spread)
                variance -= gain * variance * signals[name] * noise
                variance += (_first_variance(name) - variance) * _FORGETTING
                weights[name] = Weight(mean + gain * error, variance)
        return learned


@cache
def starting_estimator() -> Estimator:
    """The estimator for a model of which nothing has been learned."""
    return Estimator.from_means(json.loads(STARTING_WEIGHTS_FILE.read_bytes()))


def _first_variance(name: str) -> float:
    return _VARIANCE_OF_CALIBRATION if name in _CALIBRATING else _VARIANCE
