"""Which files must never reach a prompt."""

from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from infill_lsp.document import decode_text
from infill_lsp.errors import InfillError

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
_SECRET_FOLDERS = frozenset((".ssh", ".gnupg", ".aws", ".kube", ".docker"))


def is_excluded(path: Path) -> bool:
    """Secret, or named by an `.infillignore` above it, whether by this name or through a link."""
    return any(
        _is_secret(name) or is_ignored(name, INFILL_IGNORE, Path(name.anchor))
        for name in {path.absolute(), _resolved(path)}
    )


def refuse_if_excluded(path: Path) -> None:
    if is_excluded(path):
        raise InfillError(
            f"{path} is a secret file or is named in {INFILL_IGNORE}, so it is never read",
            "If it holds no secret, complete a copy under another name.",
        )


def is_ignored(path: Path, ignore_file: str, top: Path, *, is_folder: bool = False) -> bool:
    """Apply the ignore files in the folders from `top` down to `path`. The deepest match wins."""
    for folder in path.parents:
        if not folder.is_relative_to(top):
            break
        try:
            status = (folder / ignore_file).stat()
        except (OSError, ValueError):
            continue
        rules = _rules(folder / ignore_file, status.st_mtime_ns, status.st_size)
        verdict = rules.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _resolved(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError, ValueError):
        return path.absolute()


def _is_secret(path: Path) -> bool:
    name = path.name.lower()
    in_secret_folder = not _SECRET_FOLDERS.isdisjoint(path.parts)
    return in_secret_folder or any(fnmatchcase(name, pattern) for pattern in _SECRET_NAMES)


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
