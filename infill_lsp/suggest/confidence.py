"""Cuts an automatic suggestion back to the part that the model is sure of."""

from infill_lsp.suggest.candidate import Candidate


def doubt_begins(reply: Candidate, min_confidence: float) -> int | None:
    """The offset of the token with which the reply becomes too unlikely."""
    probability = 1.0
    for part in reply.parts:
        probability *= part.probability
        if probability < min_confidence:
            return max(part.start, 0)
    return None
