"""Brings a whole model into the store: all parts of a split one, or the sources to convert."""

from pathlib import Path

from infill_lsp.model.gguf.splits import is_whole, part_names, parts
from infill_lsp.model.progress import Report
from infill_lsp.model.store import hub, storage
from infill_lsp.model.store.catalogue import Entry
from infill_lsp.model.store.hub_errors import DownloadError


def fetch_entry(entry: Entry, report: Report) -> Path:
    target = storage.stored_path(entry)
    with storage.locked(target, report):
        if is_whole(target):  # Another process fetched it while we waited.
            return target
        if not entry.sources:
            files = dict(zip(part_names(entry.file), parts(target), strict=True))
            _download_missing(entry, files, report)
            return target

        from infill_lsp.model.tools.convert import convert  # Loads numpy and gguf.

        sources = storage.source_paths(entry)
        _download_missing(entry, dict(zip(entry.sources, sources, strict=True)), report)
        convert(sources[0].parent, target, report)
        storage.claim(target)
        storage.discard(sources)
    return target


def _download_missing(entry: Entry, files: dict[str, Path], report: Report) -> None:
    for file, path in files.items():
        if path.is_file():
            continue
        try:
            hub.download(entry.repo, file, path, report, entry.sha256)
        except DownloadError as error:
            absent = [name for name in files if not files[name].is_file()]
            missing = [hub.public_url(entry.repo, name) for name in absent]
            by_hand = f"To do it by hand, save {' and '.join(missing)} in {path.parent}"
            raise type(error)(error.cause, f"{error.remedy} {by_hand}") from None
        storage.claim(path)
