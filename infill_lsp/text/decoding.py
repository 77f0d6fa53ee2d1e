"""From a file's bytes to well-formed text with LF line ends."""

import re
from itertools import islice

from infill_lsp.errors import InfillError

MAX_FILE_BYTES = 64 << 20
BOM = "\ufeff"

_SAMPLE_BYTES = 8192
# Below this, too few letters are left to tell one code page from another.
_LEAST_CONFIDENCE = 0.03
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_FOREIGN_WORD = re.compile(rb"[!-~]{0,12}[\x80-\xff][!-\xff]{0,80}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Half a surrogate pair cannot be encoded. Its stand-in is as long in every position unit."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def decode_text(data: bytes, name: str) -> str:
    """Read a file as its author saw it, whatever its encoding and line ends."""
    if len(data) > MAX_FILE_BYTES:
        raise InfillError(
            f"{name} is larger than {MAX_FILE_BYTES >> 20} MB", "Pass the part around the cursor."
        )
    text = _decode(data)
    sample = text[:_SAMPLE_BYTES]
    if "\0" in sample or len(_BINARY.findall(sample)) > 2 + len(sample) // 50:
        raise InfillError(f"{name} is a binary file", "Name a file of text.")
    # DOS editors end a file with Ctrl-Z.
    return with_lf(text.lstrip(BOM).removesuffix("\x1a"))


def _decode(data: bytes) -> str:
    sample = data[:_SAMPLE_BYTES]
    # UTF-16 without a BOM is valid UTF-8, but for its zeros.
    if b"\0" not in sample:
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            start = max(0, error.start - 80)
        # The code around them would outvote the few words that tell the encoding.
        words = _FOREIGN_WORD.finditer(data, start, start + (1 << 16))
        sample = b" ".join(word[0] for word in islice(words, 200))

    import chardet  # Slow to import, and few files need it.

    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(sample, encoding_era=era, prefer_superset=True)
    is_sure = guess["confidence"] >= _LEAST_CONFIDENCE
    return data.decode((is_sure and guess["encoding"]) or "cp1252", errors="replace")
