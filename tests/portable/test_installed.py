"""The installed commands as a user runs them, with nothing that only Unix has.

`make test-windows` runs this file under Wine.
"""

import shutil
from pathlib import Path

import psutil
import pytest
from support.command import infill, infill_json
from support.lsp_client import INVOKED, Client, has_ended

SOURCE = "name = '名前'\r\n\r\nlast = 1\r\n"


@pytest.fixture
def folder(tmp_path, monkeypatch, greeter):
    """The project, the model and our own state, under a name with spaces and other scripts."""
    (folder := tmp_path / "Zoë's 项目").mkdir()
    monkeypatch.setenv("INFILL_HOME", str(folder / "state"))
    shutil.copy(greeter, folder / "modèle 一.gguf")
    (folder / "main 文件.py").write_bytes(SOURCE.encode("utf-16"))
    return folder


def family_of(client):
    """On Windows a launcher or two come before the server."""
    first = psutil.Process(client.process.pid)
    return [first, *first.children(recursive=True)]


def engines_of(*clients):
    family = [process for client in clients for process in family_of(client)]
    return [one for one in family if one.cmdline()[-1:] == ["infill_lsp.engines.local.child"]]


def greets(client, uri):
    return client.open("a\r\n▮\r\nb", uri).completed(INVOKED) == "a\r\nhello world\r\nb"


def test_the_command_reads_a_windows_config_and_source_and_writes_into_a_pipe(folder):
    (folder / "state").mkdir()
    config = f"model = '''{folder / 'modèle 一.gguf'}'''\r\n"
    (folder / "state" / "config.toml").write_bytes(config.encode("utf-8-sig"))
    place = f"{folder / 'main 文件.py'}:2:1"
    assert infill_json("complete", place)["text"] == "hello world"
    shown = infill("prompt", place)
    assert "▁<PRE>" in shown.stdout and "名前" in shown.stdout, shown.stderr


def test_two_editors_share_an_engine_and_killing_them_leaves_nothing(folder):
    options, uri = {"model": folder / "modèle 一.gguf"}, (folder / "main 文件.py").as_uri()
    with Client(options, root=folder) as first, Client(options, root=folder) as second:
        # VS Code writes a drive as c%3A.
        drive = folder.drive or "c:"
        assert greets(first, uri) and greets(second, uri.replace(drive, f"{drive[0].lower()}%3A"))
        # One process and no launcher, or its memory and its progress would be another's.
        (engine,) = engines_of(first, second)
        private = Path(engine.cwd())
        everyone = [*family_of(first), *family_of(second)]
        first.process.kill()
        assert greets(second, f"{uri}i")
        second.process.kill()
        assert all(map(has_ended, everyone))
    assert not private.exists()
    assert list((folder / "state" / "engines").glob("*.json")) == []


def test_a_killed_engine_is_started_again_and_its_folder_goes_with_the_server(folder):
    with Client({"model": folder / "modèle 一.gguf"}) as client:
        client.status("ready")
        (engine,) = engines_of(client)
        engine.kill()
        assert has_ended(engine)
        client.open("▮").items(INVOKED)
        assert greets(client, "untitled:1")
        (engine,) = engines_of(client)
        private = Path(engine.cwd())
    assert has_ended(engine)
    assert not private.exists()
