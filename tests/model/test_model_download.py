import errno
import random
import shutil
import signal
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import trustme
from loopback_hub import Hub, ProxyHandler, Server

from infill_lsp.errors import ModelError
from infill_lsp.model.store import hub_settings
from infill_lsp.model.store.locate import describe_download, fetch_model, find_model, remove_model

FILE = "acme/coder/coder.gguf"
NAME = f"hf:{FILE}"
CONTENT = b"GGUF" + random.Random(0).randbytes(300_000)
TOKEN = "hf_testtoken"


class Cancelled(Exception):
    pass


def cancel(progress):
    raise Cancelled


def fetch(name=NAME, report=lambda progress: None):
    return fetch_model(name, gpu=False, report=report)


def failure(name=NAME):
    with pytest.raises(ModelError) as caught:
        fetch(name)
    assert find_model(name, gpu=False) is None
    return str(caught.value)


def ranges(hub):
    return [request.headers.get("Range") for request in hub.cdn.downloads()]


@pytest.fixture(autouse=True)
def model_on_hub(hub):
    hub.files[FILE] = CONTENT


def test_a_download_reports_progress_and_is_then_found_without_the_network(hub):
    reports = []
    located = fetch(report=reports.append)
    assert located.path.read_bytes() == CONTENT
    last = [report for report in reports if report.label == "Downloading coder.gguf"][-1]
    assert last.done == last.total == len(CONTENT)
    hub.requests.clear()
    assert find_model(NAME, gpu=False) == fetch() == located
    assert hub.requests == []


def test_a_dropped_connection_is_resumed_at_once(hub):
    hub.faults = [("cut", 1000), ("cut", 2000)]
    assert fetch().path.read_bytes() == CONTENT
    assert ranges(hub) == [None, "bytes=1000-", "bytes=3000-"]


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_failed_download_is_resumed_by_the_next(hub, honours_ranges):
    hub.faults = [("cut", 1000), ("cut", 0)]
    assert "broke off" in failure()
    hub.honours_ranges = honours_ranges
    assert fetch().path.read_bytes() == CONTENT
    assert ranges(hub)[-1] == "bytes=1000-"


def test_a_file_that_changed_on_the_hub_starts_again(hub):
    hub.faults = [("cut", 1000), ("cut", 0)]
    failure()
    hub.files[FILE] = b"GGUF" + CONTENT[:3:-1]
    path = fetch().path
    assert path.read_bytes() == hub.files[FILE]
    assert list(path.parent.glob("coder*")) == [path]


def test_cancelling_keeps_what_arrived_and_nothing_that_looks_whole(hub, store):
    with pytest.raises(Cancelled):
        fetch(report=cancel)
    assert list(store.rglob("*.gguf")) == []
    assert fetch().path.read_bytes() == CONTENT
    assert ranges(hub)[-1] is not None


def test_a_killed_process_leaves_no_model_and_no_lock(hub):
    hub.faults = [("stall", 100_000)]
    code = "from infill_lsp.model.store.locate import *; "
    code += f"fetch_model({NAME!r}, gpu=False, report=print)"
    with subprocess.Popen([sys.executable, "-uc", code], stdout=subprocess.PIPE) as process:
        assert b"Downloading" in process.stdout.readline()
        process.kill()
    assert find_model(NAME, gpu=False) is None
    assert fetch().path.read_bytes() == CONTENT


def test_a_second_fetch_waits_for_the_first_and_rm_refuses(hub):
    hub.faults = [("stall", 1000)]
    labels = []

    def release_the_first(progress):
        labels.append(progress.label)
        hub.carry_on.set()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(fetch)
        hub.stalled.wait()
        with pytest.raises(ModelError, match="being downloaded"):
            remove_model(NAME)
        assert fetch(report=release_the_first) == first.result()
    assert set(labels) == {"Waiting for another download of coder.gguf"}
    assert len(hub.cdn.downloads()) == 1


def test_a_damaged_download_is_deleted(hub):
    hub.faults = [("flip", 5000)]
    assert "does not match the hub's hash" in failure()
    assert fetch().path.read_bytes() == CONTENT


def test_without_a_hash_a_model_is_taken_and_a_web_page_is_not(hub):
    hub.gives_hashes = False
    hub.files["acme/coder/page.gguf"] = b"<html>Sign in</html>"
    assert fetch().path.read_bytes() == CONTENT
    assert "not a GGUF" in failure("hf:acme/coder/page.gguf")


def test_a_stall_times_out(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.5")
    hub.faults = [("stall", 0)]
    assert "stalled" in failure()


@pytest.mark.parametrize("value", ["1500000000", "0", "-1", "nan", "never"])
def test_no_variable_lifts_the_time_limit(monkeypatch, value):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", value)
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", value)
    assert hub_settings.stall_seconds() == 30


def test_a_split_model_is_whole_only_with_every_part(hub):
    first, second = (f"acme/coder/q8/big-0000{n}-of-00002.gguf" for n in (1, 2))
    hub.files[first] = b"GGUF one"
    message = failure(f"hf:{first}")
    assert "resolve/main/q8/big-00002" in message
    assert "resolve/main/q8/big-00001" not in message
    hub.files[second] = b"GGUF two"
    path = fetch(f"hf:{second}").path
    assert path.read_bytes() == b"GGUF one"
    assert len(hub.cdn.downloads()) == 2
    assert remove_model(f"hf:{first}") == 16
    assert list(path.parent.iterdir()) == []


@pytest.mark.parametrize("status", [403, 404, 429, 500])
def test_a_failure_tells_how_to_do_it_by_hand_and_that_works(hub, store, status):
    hub.statuses["acme/coder"] = status
    folder = store / "hf" / "acme" / "coder"
    assert failure().endswith(f"save {hub.url}/acme/coder/resolve/main/coder.gguf in {folder}")
    (folder / "coder.gguf").write_bytes(CONTENT)
    assert find_model(NAME, gpu=False).path == folder / "coder.gguf"


def test_no_network_is_one_line_without_the_mirrors_password(monkeypatch):
    with Hub() as gone:
        monkeypatch.setenv("HF_ENDPOINT", gone.url.replace("//", "//me:secret@"))
    message = failure()
    assert message.startswith(f"Cannot reach {gone.url}")
    assert "secret" not in message + describe_download(NAME, gpu=False)


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("HF_HUB_OFFLINE", "1", "HF_HUB_OFFLINE forbids"),
        ("HF_ENDPOINT", "127.0.0.1", "HF_ENDPOINT is not a web address"),
        ("HTTP_PROXY", "gopher://me:secret@127.0.0.1", "proxy settings"),
        ("HF_TOKEN", "hf_secret\nmore", "stray characters"),
    ],
)
def test_a_setting_that_prevents_downloads_is_named(hub, monkeypatch, variable, value, expected):
    monkeypatch.setenv(variable, value)
    message = failure()
    assert expected in message
    assert "secret" not in message
    assert hub.requests == []


def test_a_gated_model_names_its_page_and_opens_to_the_token(hub, monkeypatch):
    hub.gated["acme/coder"] = TOKEN
    monkeypatch.setenv("HF_TOKEN", "hf_another")
    message = failure()
    assert f"Accept its terms at {hub.url}/acme/coder and set HF_TOKEN" in message
    assert "hf_another" not in message
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert fetch().path.read_bytes() == CONTENT


@pytest.mark.parametrize("gives_hashes", [True, False])
def test_the_saved_token_goes_to_the_hub_alone(hub, tmp_path, monkeypatch, gives_hashes):
    hub.gives_hashes = gives_hashes
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    (tmp_path / "token").write_text(TOKEN + "\n")
    fetch()
    assert {request.headers["Authorization"] for request in hub.requests} == {f"Bearer {TOKEN}"}
    assert hub.cdn.requests
    assert TOKEN not in repr(hub.cdn.requests)


def test_an_expired_token_does_not_block_a_public_model(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    hub.expired_token = TOKEN
    assert fetch().path.read_bytes() == CONTENT


def test_the_hub_learns_nothing_but_which_file_is_wanted(hub):
    fetch()
    for request in hub.requests:
        assert request.path == "/acme/coder/resolve/main/coder.gguf"
        assert request.headers.pop("User-Agent") == "infill-lsp"
        assert set(request.headers) == {"Host", "Accept", "Accept-Encoding", "Connection"}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the keychain holds certificates")
def test_a_company_proxy_works_once_its_certificate_is_trusted(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with Hub(tls) as hub, Server(ProxyHandler) as proxy:
        hub.files[FILE] = CONTENT
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert "is not trusted" in failure()
        authority.cert_pem.write_to_path(tmp_path / "company.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))
        assert fetch().path.read_bytes() == CONTENT
    assert {f"https://{request.path}" for request in proxy.requests} == {hub.url, hub.cdn.url}


def test_too_little_space_is_found_before_downloading(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2000))
    assert "it needs 300 kB, and 2 kB is free" in failure()
    assert hub.downloads() == []


def test_a_disk_that_fills_up_loses_nothing(hub, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        assert "The disk filled up" in failure()
    assert fetch().path.read_bytes() == CONTENT
    assert len(hub.cdn.downloads()) == 1


def test_a_home_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "infill").write_text("a file")
    assert failure().startswith(f"Cannot write {tmp_path / 'infill'}")


def test_passing_errors_are_tried_again(hub):
    hub.hiccups = [429, 503, None, 502]
    assert fetch().path.read_bytes() == CONTENT


def test_a_wait_for_the_hub_can_be_cancelled_and_a_long_one_is_not_begun(hub):
    hub.hiccups, hub.retry_after = [429, 429], 60
    with pytest.raises(Cancelled):
        fetch(report=cancel)
    hub.retry_after = 3600
    assert "HTTP 429" in failure()
    assert len(hub.requests) == 2


def test_the_token_is_kept_back_when_asked(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    fetch()
    assert not any("Authorization" in request.headers for request in hub.requests)


@pytest.mark.parametrize("gives_hashes", [True, False])
def test_a_pinned_file_that_changed_is_refused_unless_named_by_its_address(hub, gives_hashes):
    file = "TabbyML/models/codegemma-2b.Q8_0.gguf"
    hub.files[file], hub.gives_hashes = CONTENT, gives_hashes
    assert (f"name it as hf:{file}" if gives_hashes else "hash") in failure("codegemma-2b")
    assert fetch(f"hf:{file}").path.read_bytes() == CONTENT


def test_a_download_that_cannot_fit_in_memory_says_so_first(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=8 * 10**9))
    assert "too large for this machine's 8.0 GB" in describe_download("codegemma-7b", gpu=False)
    assert "too large" not in describe_download("codegemma-2b", gpu=False)


def test_ctrl_c_does_not_wait_for_a_stalled_download(hub):
    hub.faults = [("stall", 5000)]
    command = [Path(sys.executable).with_name("infill"), "-m", NAME, "--in-prefix", ""]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        hub.stalled.wait()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    # Had it waited for the stall's time limit, it would have connected again.
    assert (process.returncode, len(ranges(hub))) == (130, 1)
