"""How likely it is that the user wants a rewrite at a site.

A logistic regression. `python -m infill_lsp.bench.next_edits.fit REPOSITORY…` prints the weights
that suit a history; these are from click's and gin's.
"""

import math
from collections.abc import Mapping

WEIGHTS = {
    "bias": -1.63,
    "two examples": -2.36,
    "three examples": 0.06,
    "examples": 0.49,
    "age": -0.38,
    "sites": -0.43,
    "word": 0.7,
    "guess": 0.07,
    "partial": -1.07,
    "insertion": -0.51,
    "deletion": 0.29,
    "whole lines": -1.2,
    "varies": -0.67,
    "both in use": 0.12,
    "line": 1.54,
    "neighbours": 0.74,
    "callee": 0.11,
    "head": -0.42,
    "kind": -0.16,
    "traits": 1.53,
    "traits of several": 3.73,
    "distance": -0.2,
    "above": -1.18,
    "nearer": 0.13,
    "skipped": -0.95,
}


def likelihood(evidence: Mapping[str, float]) -> float:
    odds = sum(WEIGHTS.get(name, 0) * value for name, value in evidence.items())
    return 1 / (1 + math.exp(-odds))
