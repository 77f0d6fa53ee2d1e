from pathlib import Path

import pytest

from infill_lsp.text import decoding
from infill_lsp.text.decoding import decode_text

CODE = Path(decoding.__file__).read_text()


@pytest.mark.parametrize("around", ["", CODE * 5], ids=["alone", "in code"])
@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("gbk", "# 返回列表中最大的数字"),
        ("big5", "# 傳回清單中最大的數字"),
        ("shift_jis", "# 最大の数を返す"),
        ("cp949", "# 가장 큰 수를 반환한다"),
        ("cp1251", "# Возвращает наибольшее число"),
        ("cp1250", "# Zwraca największą liczbę, jeśli się da"),
        ("cp1252", "# Gibt die größte Zahl zurück"),
        ("cp1252", "name = 'año'  # don’t – 5 €"),
        ("utf-16", "# 返回列表中最大的数字"),
        ("utf-16-le", "# 返回列表中最大的数字\nlargest = max(numbers)"),
    ],
)
def test_a_file_in_an_older_encoding_reads_as_its_author_saw_it(encoding, line, around):
    text = f"{around}{line}\n{around}"
    assert decode_text(text.encode(encoding), "a.py") == text
