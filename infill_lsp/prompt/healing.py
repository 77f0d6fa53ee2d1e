"""Token healing: takes back the end of the typed text, and makes the reply begin with it.

Typed text usually ends inside a token, which a model has rarely seen. After `" retur"`, the prompt
ends before that word, and the first token must *cover* it, as `" return"` and `" returns"` do.
"""

from collections.abc import Sequence
from functools import lru_cache

from infill_lsp.engines.protocol import Constraint
from infill_lsp.model.gguf.vocabulary import Vocabulary

# At most this many tokens are taken back, which is enough for one word.
_LOOK_BACK = 3
# A longer list of allowed tokens would be slow, so the reply is then constrained by characters.
_MOST_COVERING = 5000


def heal(typed: Sequence[int], vocabulary: Vocabulary) -> tuple[list[int], Constraint]:
    """The tokens to keep, and the constraint that makes the reply repeat the rest."""
    if (start := _indentation_start(typed, vocabulary)) is not None:
        # Tokenizers give indentation's last space to the next word, so no one token covers it.
        return list(typed[:start]), Constraint(vocabulary.bytes_of(typed[start:]).decode())
    if not vocabulary.is_complete:
        return _heal_by_characters(typed, vocabulary)
    for start in range(max(0, len(typed) - _LOOK_BACK), len(typed)):
        rest = vocabulary.bytes_of(typed[start:])
        if not rest or not _is_utf8(rest):
            continue
        if constraint := _covering(rest, vocabulary):
            return list(typed[:start]), constraint
    return list(typed), Constraint()


# A first letter is covered by thousands of tokens, and the same few letters come again and again.
@lru_cache(maxsize=128)
def _covering(rest: bytes, vocabulary: Vocabulary) -> Constraint | None:
    """The constraint that the reply begins with `rest`, or None if no token covers that."""
    covering = vocabulary.starting_with(rest)
    if len(covering) > _MOST_COVERING:
        return Constraint(rest.decode())
    # SentencePiece also has a byte token for each character. The real one comes later.
    by_piece = {vocabulary.piece(t): t for t in covering if not vocabulary.is_special(t)}
    allowed = tuple(token for piece, token in by_piece.items() if _is_utf8(piece))
    return Constraint(rest.decode(), allowed) if allowed else None


def _heal_by_characters(
    typed: Sequence[int], vocabulary: Vocabulary
) -> tuple[list[int], Constraint]:
    """Takes back the last word or token, where the vocabulary is not known well enough for more."""
    start = len(typed) - 1
    while start > max(0, len(typed) - _LOOK_BACK):
        boundary = vocabulary.piece(typed[start - 1])[-1:] + vocabulary.piece(typed[start])[:1]
        if not boundary.isalpha():
            break
        start -= 1
    rest = vocabulary.bytes_of(typed[start:])
    if not rest or not _is_utf8(rest):
        return list(typed), Constraint()
    return list(typed[:start]), Constraint(rest.decode())


def _indentation_start(typed: Sequence[int], vocabulary: Vocabulary) -> int | None:
    """Where the tokens of the last line begin, if it holds indentation alone."""
    for start in reversed(range(len(typed))):
        piece = vocabulary.piece(typed[start])
        if piece.endswith(b"\n"):
            return start + 1 if start + 1 < len(typed) else None
        if piece.rpartition(b"\n")[2].strip(b" \t") or not _is_utf8(piece):
            return None
        if b"\n" in piece:
            return start
    return 0 if typed else None


def _is_utf8(piece: bytes) -> bool:
    return piece.decode(errors="ignore").encode() == piece
