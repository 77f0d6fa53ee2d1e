"""Hides lines of a repository's code."""

import random
from pathlib import Path

from infill_lsp.bench.cases import Case
from infill_lsp.context.imports import files_named, imports_of
from infill_lsp.errors import InfillError
from infill_lsp.syntax.languages import language_of_file
from infill_lsp.syntax.scan import indentation
from infill_lsp.syntax.trees import comment_lines, definitions
from infill_lsp.text.cursor import Cursor
from infill_lsp.workspace.index import IDENTIFIER, Project

AT_INDENTATION, MID_LINE = "indentation", "mid-line"

_SHORTEST, _LONGEST = 8, 120


def sample_lines(root: Path, count: int, seed: int, *, cross_file: bool = False) -> list[Case]:
    """Two cases a line: the cursor at its indentation, and at a random character of it."""
    project = Project(root.resolve())
    texts = {path: project.read(path) or "" for path in project.files}
    lines = [(path, number) for path, text in texts.items() for number in code_lines(path, text)]
    if not lines:
        raise InfillError(f"{root} holds no code to hide", "Name a folder of source files.")
    random.Random(seed).shuffle(lines)
    chosen: dict[tuple[Path, int], list[Case]] = {}
    foreign: dict[Path, set[str]] = {}
    for path, number in lines:
        if len(chosen) == count:
            break
        if path not in foreign:
            foreign[path] = _imported_definitions(path, texts, project.root)
        pair = _hide(project.root, path, texts[path], number, seed, foreign[path])
        if pair[0].crosses_files or not cross_file:
            chosen[path, number] = pair
    return [case for line in sorted(chosen) for case in chosen[line]]


def code_lines(path: Path, text: str) -> list[int]:
    language = language_of_file(path.name)
    comments = comment_lines(text, language)
    return [
        number
        for number, line in enumerate(text.split("\n"))
        if _SHORTEST <= len(line.strip()) <= _LONGEST
        and number not in comments
        and not line.lstrip().startswith(language.comment)
    ]


def _imported_definitions(path: Path, texts: dict[Path, str], root: Path) -> set[str]:
    """Names that are defined in the project files that this one imports, and not in itself."""

    def defined(file: Path) -> set[str]:
        found = definitions(texts.get(file, ""), language_of_file(file.name))
        return {part.name for outer in found for part in (outer, *outer.members)}

    language = language_of_file(path.name)
    imports = imports_of(texts[path], language)
    files = {file for item in imports for file in files_named(item, path, root, language)}
    imported = {name for item in imports for name in item.names}
    return {name for file in files for name in defined(file)} - (defined(path) - imported)


def _hide(
    root: Path, path: Path, text: str, number: int, seed: int, foreign: set[str]
) -> list[Case]:
    lines = text.split("\n")
    line, start = lines[number].rstrip(), len(indentation(lines[number]))
    group = f"{root.name}/{path.relative_to(root).as_posix()}:{number + 1}"
    middle = random.Random(f"{seed} {group}").randrange(start + 1, len(line) - 1)
    cases = []
    for kind, column in ((AT_INDENTATION, start), (MID_LINE, middle)):
        before = "\n".join([*lines[:number], line[:column]])
        after = "\n".join(["", *lines[number + 1 :]])
        cursor = Cursor(before + after, len(before), group, path, root).with_final_newline()
        used = {found[0] for found in IDENTIFIER.finditer(line) if found.end() > column}
        crosses = not used.isdisjoint(foreign)
        cases.append(Case(f"{group}:{column + 1}", kind, cursor, line[column:], group, "", crosses))
    return cases
