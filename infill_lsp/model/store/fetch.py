"""Brings a whole model into the store: all parts of a split one, or the sources to convert."""

from pathlib import Path

from infill_lsp.model.gguf.splits import is_whole, part_names, parts
from infill_lsp.model.progress import Report
from infill_lsp.model.store import hub, storage
from infill_lsp.model.store.catalogue import Entry


def fetch_entry(entry: Entry, report: Report) -> Path:
    target = storage.stored_path(entry)
    with storage.locked(target, report):
        if is_whole(target):  # Another process fetched it while we waited.
            return target
        if not entry.sources:
            files = dict(zip(part_names(entry.file), parts(target), strict=True))
            _download_missing(entry.repo, files, report)
            return target

        from infill_lsp.model.tools.convert import convert  # Loads numpy and gguf.

        sources = storage.source_paths(entry)
        _download_missing(entry.repo, dict(zip(entry.sources, sources, strict=True)), report)
        convert(sources[0].parent, target, report)
        storage.claim(target)
        storage.discard(sources)
    return target


def _download_missing(repo: str, files: dict[str, Path], report: Report) -> None:
    for file, path in files.items():
        if path.is_file():
            continue
        try:
            hub.download(repo, file, path, report)
        except hub.DownloadError as error:
            missing = [hub.public_url(repo, name) for name in files if not files[name].is_file()]
            by_hand = f"To do it by hand, save {' and '.join(missing)} in {path.parent}"
            raise type(error)(error.cause, f"{error.remedy} {by_hand}") from None
        storage.claim(path)
