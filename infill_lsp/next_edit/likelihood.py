"""How likely it is that the user wants a rewrite at a site.

A logistic regression. `python -m infill_lsp.bench.next_edits.fit REPOSITORY…` prints the weights
that suit a history; these are from click's and gin's.
"""

import math
from collections.abc import Mapping

WEIGHTS = {
    "bias": -0.17,
    "two examples": -1.8,
    "examples": 0.47,
    "age": -0.42,
    "sites": -0.5,
    "word": 1.74,
    "size": -0.66,
    "partial": -1.0,
    "insertion": -0.94,
    "whole lines": -1.21,
    "varies": -0.26,
    "line": 1.52,
    "same text": 0.24,
    "neighbours": 0.7,
    "traits": 1.01,
    "traits of several": 3.16,
    "distance": -0.16,
    "above": -1.36,
    "skipped": -1.01,
}


def likelihood(evidence: Mapping[str, float]) -> float:
    odds = sum(WEIGHTS.get(name, 0) * value for name, value in evidence.items())
    return 1 / (1 + math.exp(-odds))
