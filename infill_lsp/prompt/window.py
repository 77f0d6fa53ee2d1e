"""Chooses how much text above and below the cursor fits a token budget, cutting at line ends."""

from infill_lsp.prompt.encoder import Encoder

# Only this much text is ever looked at, so a huge file costs the same as a small one.
CHARACTERS_PER_TOKEN = 8
# A new window leaves room to move down, so that its first line can stay for a while.
_FRESH_SHARE = 0.75
_SMALLEST_SHARE = 0.25


async def window_start(
    encoder: Encoder, text: str, end: int, budget: int, previous: int | None
) -> int:
    """Where the text above begins. It seldom moves: the engine reuses only a common start."""
    for start in dict.fromkeys((previous or 0, 0)):
        is_line_start = start == 0 or text[start - 1 : start] == "\n"
        if is_line_start and 0 <= end - start <= budget * CHARACTERS_PER_TOKEN:
            size = len(await encoder.encode(text[start:end]))
            if size <= budget and (start == 0 or size >= budget * _SMALLEST_SHARE):
                return start
    return await start_within(encoder, text, end, int(budget * _FRESH_SHARE))


async def start_within(encoder: Encoder, text: str, end: int, budget: int) -> int:
    """The earliest line start from which the text up to `end` fits."""
    budget = max(1, budget)
    chunk = text[max(0, end - budget * CHARACTERS_PER_TOKEN) : end]
    tokens = await encoder.encode(chunk)
    start = end - min(len(chunk), _characters(encoder, tokens[-budget:]))
    # A line longer than the whole budget is cut where it must be.
    line_end = text.find("\n", start - 1, end - 1) if start else -1
    return start if line_end < 0 else line_end + 1


async def cut_below(encoder: Encoder, below: str, budget: int) -> str:
    limit = budget * CHARACTERS_PER_TOKEN
    tokens = await encoder.encode(below[:limit])
    if len(tokens) <= budget and len(below) < limit:
        return below
    kept = below[: _characters(encoder, tokens[:budget])]
    line_end = kept.rfind("\n", 1)
    return kept if line_end < 0 else kept[: line_end + 1]


def _characters(encoder: Encoder, tokens: list[int]) -> int:
    return len(encoder.vocabulary.bytes_of(tokens).decode(errors="ignore"))
