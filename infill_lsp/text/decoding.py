"""From a file's bytes to well-formed text with LF line ends."""

import codecs
import re

from infill_lsp.errors import InfillError

MAX_FILE_BYTES = 64 << 20
BOM = "\ufeff"

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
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
    try:
        text = data.decode(_guess_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    sample = text[:8192]
    if "\0" in sample or len(_BINARY.findall(sample)) > 2 + len(sample) // 50:
        raise InfillError(f"{name} is a binary file", "Name a file of text.")
    # DOS editors end a file with Ctrl-Z.
    return with_lf(text.lstrip(BOM).removesuffix("\x1a"))


def _guess_encoding(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    # Without a BOM, UTF-16 shows as a zero in nearly every second byte and none between.
    even, odd = data[0:4096:2], data[1:4096:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 20:
            return encoding
    return "utf-8"
