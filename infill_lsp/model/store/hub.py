"""Downloads one file from the Hugging Face hub.

`huggingface_hub` is not used: it deletes an interrupted download instead of resuming it, does not
check what it downloaded against the hash, and describes the user's machine in its User-Agent.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx2

from infill_lsp.errors import ModelError
from infill_lsp.model.gguf import writing
from infill_lsp.model.progress import Progress, Report
from infill_lsp.model.store import hub_settings

_REFUSALS = (401, 403, 404, 410, 451)
_MOST_REDIRECTS = 10


class DownloadError(ModelError):
    """The file did not arrive. Fetching it by hand may still work."""


class RefusedError(DownloadError):
    """The hub answered, and will not give us this file."""


@dataclass(frozen=True)
class _Version:
    """What the hub says of a file's present content."""

    etag: str
    size: int | None
    digest: str | None


def public_url(repo: str, file: str) -> str:
    return hub_settings.public_endpoint() + _route(repo, file)


def _route(repo: str, file: str) -> str:
    return quote(f"/{repo}/resolve/main/{file}")


def download(repo: str, file: str, target: Path, report: Report) -> None:
    """Fetch `file` to `target`, resuming an earlier attempt. The caller holds the lock."""
    url = hub_settings.endpoint() + _route(repo, file)
    with writing.explaining_disk_errors(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with _client() as client:
                version = _ask_version(client, url)
                partial = _prepare_partial(target, version)
                _receive_all(client, url, partial, version, f"Downloading {target.name}", report)
        except httpx2.HTTPStatusError as error:
            raise _status_error(error.response, repo, file) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _network_error(error, file) from None
        if fault := _fault(partial, version, target.name, report):
            partial.unlink()
            raise DownloadError(f"The download of {file} {fault}, and was deleted", "Try again.")
        writing.publish(partial, target)


def _client() -> httpx2.Client:
    if hub_settings.is_offline():
        raise DownloadError("HF_HUB_OFFLINE forbids downloads", "Unset it.")
    headers = {"User-Agent": "infill-lsp", "Accept-Encoding": "identity"}
    if token := hub_settings.token():
        # httpx2 drops this header when a redirect leaves the host.
        headers["Authorization"] = f"Bearer {token}"
    try:
        return httpx2.Client(
            headers=headers,
            timeout=hub_settings.stall_seconds(),
            max_redirects=_MOST_REDIRECTS,
        )
    except (ValueError, ImportError, httpx2.InvalidURL):
        raise DownloadError(
            "The proxy settings cannot be used",
            "Check HTTPS_PROXY, ALL_PROXY and NO_PROXY; a proxy is written http://host:port.",
        ) from None


def _ask_version(client: httpx2.Client, url: str) -> _Version:
    response = client.head(url)
    if response.status_code == 401 and "Authorization" in client.headers:
        del client.headers["Authorization"]  # An expired token must not block a public file.
        response = client.head(url)
    # Large files redirect to a CDN, and it is that redirect which carries the hash.
    for _ in range(_MOST_REDIRECTS):
        if response.next_request is None or "X-Linked-Etag" in response.headers:
            break
        response = client.send(response.next_request)
    if not response.is_redirect:
        response.raise_for_status()
    headers = response.headers
    etag = (headers.get("X-Linked-Etag") or headers.get("ETag", "")).removeprefix("W/").strip('"')
    size = headers.get("X-Linked-Size") or headers.get("Content-Length", "")
    has_size = size.isdecimal() and ("X-Linked-Size" in headers or not response.is_redirect)
    # A CDN's own ETag can look like a SHA-256 without being the file's.
    from_hub = "X-Linked-Etag" in headers or response.url.netloc == httpx2.URL(url).netloc
    is_digest = from_hub and re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", etag)
    return _Version(etag, int(size) if has_size else None, etag if is_digest else None)


def _prepare_partial(target: Path, version: _Version) -> Path:
    """The file to append to. Its name holds the version, so two versions are never spliced."""
    partial = writing.partial_path(target, hashlib.sha256(repr(version).encode()).hexdigest()[:12])
    for earlier in writing.partials(target):
        if earlier != partial or not version.etag or version.size is None:
            earlier.unlink()
    partial.touch()
    writing.require_space(target, (version.size or 0) - partial.stat().st_size)
    return partial


def _receive_all(
    client: httpx2.Client, url: str, partial: Path, version: _Version, label: str, report: Report
) -> None:
    """Reconnect for as long as each connection gets further than the last."""
    while True:
        before = partial.stat().st_size
        if version.size is not None and before >= version.size:
            return
        try:
            _receive(client, url, partial, Progress(label, before, version.size), report)
            return
        except httpx2.TransportError:
            if partial.stat().st_size <= before:
                raise


def _receive(client: httpx2.Client, url: str, partial: Path, at: Progress, report: Report) -> None:
    headers = {"Range": f"bytes={at.done}-"} if at.done else {}
    with client.stream("GET", url, headers=headers, follow_redirects=True) as response:
        response.raise_for_status()
        # A server that ignores the range sends the file from its start.
        with partial.open("ab" if response.status_code == 206 else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                report(Progress(at.label, file.tell(), at.total))


def _fault(partial: Path, version: _Version, name: str, report: Report) -> str | None:
    size = partial.stat().st_size
    if version.size not in (None, size):
        return f"has {size} bytes instead of {version.size}"
    with partial.open("rb") as file:
        if version.digest:
            # The hub names large files by their SHA-256, and small ones as Git does.
            is_sha256 = len(version.digest) == 64
            digest = hashlib.sha256() if is_sha256 else hashlib.sha1(b"blob %d\0" % size)
            while chunk := file.read(1 << 22):
                digest.update(chunk)
                report(Progress(f"Checking {name}", file.tell(), size))
            if digest.hexdigest() != version.digest:
                return "does not match the hub's hash"
        elif name.endswith(".gguf") and file.read(4) != b"GGUF":
            return "is not a GGUF file (a network's sign-in page, perhaps)"
    return None


def _status_error(response: httpx2.Response, repo: str, file: str) -> DownloadError:
    status = response.status_code
    page = f"{hub_settings.public_endpoint()}/{repo}"
    if response.headers.get("X-Error-Code") == "GatedRepo":
        return RefusedError(
            f"{repo} is gated (HTTP {status})",
            f"Accept its terms at {page} and set HF_TOKEN to a token of that account.",
        )
    if status == 404:
        return RefusedError(f"The hub has no {file} in {repo}", f"Check the name at {page}.")
    if status in _REFUSALS:
        return RefusedError(
            f"The hub refused {file} (HTTP {status})",
            f"Check the name at {page}; if it is private or has terms to accept, set HF_TOKEN.",
        )
    if status == 407:
        return DownloadError(
            "The proxy wants a password (HTTP 407)", "Write it as http://user:password@host:port."
        )
    return DownloadError(f"The hub failed to send {file} (HTTP {status})", "Try again later.")


def _network_error(error: Exception, file: str) -> DownloadError:
    if isinstance(error, httpx2.TimeoutException):
        return DownloadError(
            f"The download of {file} stalled for {hub_settings.stall_seconds():g} s",
            "Check the network and try again: it resumes.",
        )
    if isinstance(error, httpx2.ProxyError):
        return DownloadError(f"The proxy refused the connection ({error})", "Check HTTPS_PROXY.")
    if not isinstance(error, httpx2.ConnectError):
        # The library's text may quote the server's bytes, and so anything that we sent.
        return DownloadError(
            f"The download of {file} broke off ({type(error).__name__})", "Try again: it resumes."
        )
    if "certificate" in str(error).lower():
        return DownloadError(
            f"The certificate of {hub_settings.public_endpoint()} is not trusted",
            "Behind a company proxy, add its certificate to the system's, or set SSL_CERT_FILE.",
        )
    return DownloadError(
        f"Cannot reach {hub_settings.public_endpoint()} ({error})",
        "Check the network and HTTPS_PROXY.",
    )
