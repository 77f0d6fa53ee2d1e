"""Which files must never reach a prompt."""

import fnmatch
import os
import re
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from infill_lsp.errors import InfillError
from infill_lsp.text.decoding import decode_text

INFILL_IGNORE, GIT_IGNORE = ".infillignore", ".gitignore"

_SECRET_NAMES = (
    *(".env*", "*.env", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".git-credentials", "kubeconfig"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
    *("*.tfvars", "*.tfstate", "*.secret", "*.secrets", "client_secret*.json"),
    *(
        f"{stem}{ending}"
        for stem in ("credentials", ".credentials", "secret", "secrets", "service-account*")
        for ending in ("", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".xml")
    ),
)
_SECRET_NAME = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES)))
_SECRET_FOLDERS = frozenset((".ssh", ".gnupg", ".aws", ".kube", ".docker"))


def is_excluded(path: Path, *, is_folder: bool = False) -> bool:
    """Secret, or named by an `.infillignore` above it, whether by this name or through a link."""
    return any(
        _is_secret(name, is_folder) or _is_ignored(name, INFILL_IGNORE, None, is_folder)
        for name in {path.absolute(), _resolved(path)}
    )


def may_take_context_from(path: Path, root: Path, *, is_folder: bool = False) -> bool:
    """Stricter than `is_excluded`: it must lie in the project, and git must not ignore it."""
    names = ((path, root), (_resolved(path), _resolved(root)))
    return not is_excluded(path, is_folder=is_folder) and all(
        name.is_relative_to(top) and not _is_ignored(name, GIT_IGNORE, top, is_folder)
        for name, top in names
    )


def refuse_if_excluded(path: Path) -> None:
    if _is_secret(path, False) or _is_secret(_resolved(path), False):
        raise InfillError(
            f"{path} is named like a secret file, so it is never read",
            "If it holds no secret, complete a copy under another name.",
        )
    if is_excluded(path):
        raise InfillError(
            f"{path} is excluded by an {INFILL_IGNORE} in a folder above it",
            "Change that file to allow it.",
        )


def _is_ignored(path: Path, ignore_file: str, root: Path | None, is_folder: bool) -> bool:
    """Apply the ignore files in the folders above `path`, as git does: the deepest match wins."""
    for folder in path.parents:
        if root and not folder.is_relative_to(_repository_of(root)):
            break
        try:
            status = (folder / ignore_file).stat()
        except (OSError, ValueError):
            continue
        rules = _rules(folder / ignore_file, status.st_mtime_ns, status.st_size)
        verdict = rules.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            # A file cannot be brought back from a folder that is itself ignored.
            return verdict or _is_ignored(path.parent, ignore_file, root, is_folder=True)
    return False


@lru_cache(maxsize=64)
def _repository_of(root: Path) -> Path:
    """An editor may open one folder of a repository, whose rules above it still hold."""
    return next((top for top in (root, *root.parents) if os.path.exists(top / ".git")), root)  # noqa: PTH110


def _resolved(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError, ValueError):
        return path.absolute()


def _is_secret(path: Path, is_folder: bool) -> bool:
    if not _SECRET_FOLDERS.isdisjoint(path.parts):
        return True
    return not is_folder and _SECRET_NAME.match(path.name.lower()) is not None


@lru_cache(maxsize=256)
def _rules(path: Path, modified: int, size: int) -> GitIgnoreSpec:
    try:
        if not path.is_file():
            return GitIgnoreSpec.from_lines([])
        lines = decode_text(path.read_bytes(), str(path)).split("\n")
    except (OSError, InfillError):
        # Rules that cannot be read might have named anything.
        lines = ["*"]
    return GitIgnoreSpec.from_lines(filter(_is_valid, lines))


def _is_valid(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
