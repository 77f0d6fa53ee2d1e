import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lsp_client import position_at

from infill_lsp.errors import InfillError
from infill_lsp.text.decoding import MAX_FILE_BYTES, decode_text, with_lf
from infill_lsp.text.line_index import LineIndex

ENCODINGS = st.sampled_from(["utf-8", "utf-16", "utf-32"])
TEXT = st.text("ab é日😀\t\n\r\f\v\x1c\x85\u2028", max_size=20)


def _position(text, offset, encoding):
    return tuple(position_at(text, offset, encoding).values())


def _offsets(text):
    """An editor has no position between CR and LF."""
    return st.sampled_from(
        [n for n in range(len(text) + 1) if text[max(n - 1, 0) : n + 1] != "\r\n" or not n]
    )


@given(TEXT, ENCODINGS, st.data())
def test_edits_and_positions_agree_with_a_plain_string(text, encoding, data):
    document = LineIndex(text, encoding)
    for _ in range(6):
        start, end = sorted(data.draw(_offsets(text)) for _ in range(2))
        inserted = data.draw(TEXT)
        before = document.text
        ends = (_position(text, offset, encoding) for offset in (start, end))
        edit = document.edit(*ends, inserted)
        assert edit is None or edit.applied_to(before) == document.text
        assert edit or "\r" in text + inserted
        text = text[:start] + inserted + text[end:]
        cursor = data.draw(_offsets(text))
        found = document.text, document.offset_at(*_position(text, cursor, encoding))
        assert found == (with_lf(text), len(with_lf(text[:cursor])))


@pytest.mark.parametrize(
    ("encoding", "position", "offset"),
    [
        ("utf-16", (0, 99), 3),
        ("utf-16", (9, 0), 5),
        ("utf-16", (0, 2), 1),
        ("utf-8", (0, 4), 1),
        ("utf-8", (0, 5), 2),
    ],
)
def test_a_position_that_does_not_exist_means_the_nearest_before_it(encoding, position, offset):
    assert LineIndex("a😀b\nc", encoding).offset_at(*position) == offset


def test_a_bom_counts_in_positions_but_is_no_text():
    document = LineIndex("\ufeffab", "utf-16")
    assert (document.text, document.offset_at(0, 2)) == ("ab", 1)


CLEAN = "café = 1\n\tx\n"


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *(CLEAN.encode(name) for name in ("utf-16-le", "utf-16-be")),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
    ],
)
def test_files_as_people_save_them(saved):
    assert decode_text(saved, "a.py") == CLEAN


@pytest.mark.parametrize("data", [b"\x7fELF\2\1\1\0\0\0\0\0", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_a_binary_file_is_refused(data):
    with pytest.raises(InfillError, match="binary"):
        decode_text(data, "a")


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(InfillError, match="larger than 64 MB"):
        decode_text(b"a" * (MAX_FILE_BYTES + 1), "a")


def test_half_a_surrogate_pair_keeps_its_place():
    document = LineIndex("a😀b\ud800", "utf-16")
    document.edit((0, 1), (0, 2), "")
    document.edit((0, 3), (0, 3), "\udc00c")
    assert (document.text, document.offset_at(0, 5)) == ("a\ufffdb\ufffdc\ufffd", 5)
    assert document.size == 6
