import pytest
from support.scripted import cursor_in


@pytest.fixture
def project(tmp_path):
    """Writes files, and gives the cursor of the one that holds ▮, which is left unsaved."""

    def write(files):
        cursor = None
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if "▮" in text:
                cursor = cursor_in(text, name, tmp_path)
            else:
                (tmp_path / name).write_text(text)
        return cursor

    return write
