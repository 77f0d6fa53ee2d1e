"""A name was changed at one place, and its other uses must follow."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from infill_lsp.context.files import File
from infill_lsp.context.references import References, references_of
from infill_lsp.context.visibility import (
    Reference,
    definition_at,
    is_exported,
    is_static,
)
from infill_lsp.next_edit.doc_comments import parameter_mentions
from infill_lsp.next_edit.origin import Origin
from infill_lsp.next_edit.paper import keeps_bindings, takes_a_name
from infill_lsp.next_edit.run import Certainty, Run, Site
from infill_lsp.next_edit.tokens import PIECE, TOKEN, hunks_between
from infill_lsp.syntax.conventions import conventions_of
from infill_lsp.syntax.nodes import Place
from infill_lsp.syntax.parameters import signature_at, signature_of
from infill_lsp.syntax.scopes import Occurrence, Scopes
from infill_lsp.syntax.words import is_built_in, is_reserved
from infill_lsp.text.changes import Change
from infill_lsp.text.edits import TextEdit, lines_around
from infill_lsp.text.words import NAME, WORD

# Lines that were added within this many changes may be a copy that the user is adapting.
_RECENT_CHANGES = 3
# Only this many words that begin like a new name are looked up, since each costs a search.
_MOST_LONGER_WORDS = 32
# The grammars' names for a later branch, such as `else_clause` or `preproc_elif`.
_BRANCH = re.compile(r"(?:preproc_)?(?:else|elif|except|case)")


class Swap(NamedTuple):
    """A word that a change replaced by another. `start` is before the change."""

    old: str
    new: str
    start: int
    new_start: int


def swaps_of(change: Change) -> list[Swap]:
    old, new = TOKEN.findall(change.old), TOKEN.findall(change.new)
    found = []
    for hunk in hunks_between(old, new):
        was, now = old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
        if len(was) == len(now) == 1 and NAME.fullmatch(was[0]) and NAME.fullmatch(now[0]):
            lengths = len("".join(old[: hunk.start])), len("".join(new[: hunk.new_start]))
            found.append(Swap(was[0], now[0], *(change.start + length for length in lengths)))
    return found


def changes_a_definition(origin: Origin, swap: Swap) -> bool:
    one = origin.file.scopes and origin.file.scopes.at(swap.old, swap.start)
    return bool(one and one.is_definition and "import" not in one.roles)


def rename_run(origin: Origin, swap: Swap) -> Run | None:
    """None if the new word is no new name for the same thing."""
    scopes = origin.file.scopes
    one = scopes.at(swap.old, swap.start) if scopes else None
    if scopes is None or one is None or not _is_rename(origin, scopes, one, swap.new):
        return None
    found = _references(origin, scopes, one)
    renamed = Reference(origin.file, one)
    if _is_copied_member(renamed, found.certain):
        return None
    if takes_a_name(origin.resolver, renamed, found.certain, swap.new):
        return None
    sites = []
    for file, (certain, doubtful) in _by_file(found).items():
        origin.project.stop_if_outdated()
        edits = {use: _edit(file, use, swap.new) for use in certain}
        following = (use for use in certain if use is not one)
        is_safe = (
            keeps_bindings(file, edits, swap.new)
            and not _hides(origin, file, swap.new)
            and not any(_is_library_alternative(origin, file, use) for use in following)
        )
        if not is_safe and file is origin.file:
            return None
        document, certainty = origin.document_of(file), Certainty.SURE
        for use, edit in edits.items():
            if use.start != one.start or file is not origin.file:
                sites.append(Site(document, edit, certainty if is_safe else Certainty.UNWRITTEN))
        for use in doubtful:
            sites.append(Site(document, _edit(file, use, swap.new), Certainty.DOUBTFUL))
    for start in parameter_mentions(scopes, one):
        sites.append(Site(origin.before, TextEdit(start, start + len(swap.old), swap.new)))
    run = origin.run("rename", sites, [(swap.new_start, swap.new_start + len(swap.new))])
    run.names = swap.old, swap.new
    run.may_be_half_typed = not one.is_definition and _begins_a_known_name(scopes, swap)
    return run


def _begins_a_known_name(scopes: Scopes, swap: Swap) -> bool:
    """Whether the new name begins the old one, or another outside comments and strings."""
    if swap.old.startswith(swap.new):
        return True
    longer = re.findall(rf"(?<![\w$]){re.escape(swap.new)}[\w$]+", scopes.text)
    return any(map(scopes.occurrences, [*dict.fromkeys(longer)][:_MOST_LONGER_WORDS]))


def _hides(origin: Origin, user: File, new: str) -> bool:
    """In Go, other packages cannot use a name in lower case."""
    is_elsewhere = user.path.parent != origin.file.path.parent
    return origin.language.name == "go" and is_elsewhere and not new[0].isupper()


def _is_rename(origin: Origin, scopes: Scopes, one: Occurrence, new: str) -> bool:
    """A rename repairs what the user's edit broke."""
    language, is_alike = origin.language, _are_alike(one.name, new)
    lost, gained, kept = _other_words(origin)
    # A line that is mostly written anew defines something else.
    if lost + gained > max(kept if is_alike else 0, 1) and lost:
        return False
    if new == "_" or is_reserved(one.name, language) or is_reserved(new, language):
        return False
    if one.symbol is None:
        # C++ and Lua define members away from their type.
        return not one.is_bare and definition_at(origin.file, one) is not None
    definitions = _variable_definitions(one) or one.definitions
    if one.is_definition:
        # A second assignment to a variable defines it too, but a new name there makes another.
        first = next((each for each in definitions if "prototype" not in each.roles), one)
        is_first = one is first or not one.roles.isdisjoint(("function", "class", "prototype"))
        return is_first and not is_copy(origin, one)
    # At a use, the user more often means another thing that has that name already.
    if "import" in definitions[0].roles or "shorthand" in one.roles or lost or gained:
        return False
    if is_built_in(new, language):
        return False
    if one.symbol.is_member or (one.symbol.scope.is_top_level and _has_wildcard(origin.file)):
        # The new name may be inherited or imported unseen, unless it resembles the old one.
        return is_alike
    return not any(use.is_bare and use.symbol is None for use in scopes.occurrences(new))


def _variable_definitions(one: Occurrence) -> list[Occurrence]:
    return [use for use in one.scopes.same_variable(one) if use.is_definition]


def _other_words(origin: Origin) -> tuple[int, int, int]:
    """How many words the changed lines lost, gained and kept, beside the names that are renamed."""
    change, swaps = origin.change, swaps_of(origin.change)
    renames = [s for s in swaps if len(swaps) == 1 or changes_a_definition(origin, s)]
    names = {name for swap in renames for name in (swap.old, swap.new)}
    was, now = ({*WORD.findall(lines)} - names for lines in (change.old, change.new))
    return len(was - now), len(now - was), len(was & now)


def is_copy(origin: Origin, one: Occurrence) -> bool:
    """Whether the definition is one of two copies. The other stays, and keeps all the uses."""
    scope = one.symbol.scope if one.symbol else None
    changes = [c for c in origin.before.log.changes if c.began < origin.change.began]
    added = [f"\n{change.new}" for change in changes[-_RECENT_CHANGES:] if not change.old]
    for twin in one.scopes.occurrences(one.name):
        is_beside = twin.is_definition and twin.symbol and twin.symbol.scope is scope
        if twin is one or not is_beside or "prototype" in twin.roles | one.roles:
            continue
        ours, theirs = (f"\n{_header(each)}" for each in (one, twin))
        # A function may well hold the same assignment or loop twice, far apart.
        is_local = one.scope.function is not None and "function" not in one.roles
        is_same = ours == theirs and not _are_alternatives(one, twin)
        if is_same and (not is_local or abs(one.line - twin.line) == 1):
            return True
        # One of the two stands in lines that were just added, though it may be edited by now.
        if any(sum(new.count(lines) for lines in {ours, theirs}) == 1 for new in added):
            return True
    return False


def _is_copied_member(renamed: Reference, references: list[Reference]) -> bool:
    """In Go, Lua and C++ a method stands outside its type, so its twin is in no scope with it."""
    if "function" not in renamed.occurrence.roles:
        return False
    header = _header(renamed.occurrence)
    others = (one for one in references if one != renamed and "function" in one.occurrence.roles)
    twins = [
        definition_at(*one)
        for one in others
        if _header(one.occurrence) == header
        if not _are_alternatives(renamed.occurrence, one.occurrence)
    ]
    ours = definition_at(*renamed) if twins else None
    owner = ours.definition.owner if ours else ""
    return bool(owner) and any(twin and twin.definition.owner == owner for twin in twins)


def _are_alternatives(one: Occurrence, other: Occurrence) -> bool:
    """Whether two functions or classes stand in different branches, as of `if` or `#ifdef`."""
    is_variable = one.roles.isdisjoint(("function", "class"))
    return not is_variable and _branch(one) != _branch(other)


def _branch(one: Occurrence) -> Node | None:
    place: Place | None = one.place
    while place and not _BRANCH.match(place.node.type):
        place = place.parent
    return place.node if place else None


def _header(definition: Occurrence) -> str:
    """Its line, or the lines of its parameters."""
    text, signature = definition.scopes.text, signature_of(definition)
    end = signature.span[1] if signature else definition.end
    return text[slice(*lines_around(text, definition.start, end))].rstrip()


def _references(origin: Origin, scopes: Scopes, one: Occurrence) -> References:
    file, symbol = origin.file, one.symbol
    variable = scopes.same_variable(one)
    same = [Reference(file, use) for use in variable]
    if "caught" in variable[0].roles:
        return References(same, [])
    if symbol and any("import" in each.roles for each in one.definitions):
        # The user has changed what is imported, and not what the other file defines.
        return References(same, [])
    others: Iterator[File] = iter(())
    if symbol is None or symbol.is_member:
        others = origin.files_with(one.name)
    elif symbol.scope.is_top_level:
        is_header = file.path.suffix.startswith(".h")
        if is_exported(file, one) and (is_header or not is_static(file, one)):
            others = origin.files_with(one.name)
    elif conventions_of(origin.language).keyword_sign and signature_at(scopes, one.start):
        keyword = re.compile(rf"[(,]\s*{one.name}(?:=| = |: )")
        others = (other for other in origin.files_with(one.name) if keyword.search(other.text))
    else:
        return References(same, [])
    found = references_of(origin.resolver, Reference(file, one), others)
    caught = {use for use in scopes.occurrences(one.name) if use.symbol == symbol} - {*variable}
    return References(
        [use for use in found.certain if use.occurrence not in caught], found.doubtful
    )


def _by_file(found: References) -> dict[File, tuple[list[Occurrence], list[Occurrence]]]:
    files: defaultdict[File, tuple[list[Occurrence], list[Occurrence]]]
    files = defaultdict(lambda: ([], []))
    for side, references in enumerate((found.certain, found.doubtful)):
        for file, one in references:
            files[file][side].append(one)
    return files


def _is_library_alternative(origin: Origin, file: File, one: Occurrence) -> bool:
    """A name may be a library's or else ours, as around `except ImportError`."""
    is_one_of_several = "import" in one.roles and len(one.definitions) > 1
    return is_one_of_several and not origin.resolver.meaning(file, one)


def _edit(file: File, one: Occurrence, new: str) -> TextEdit:
    text, sign = new, conventions_of(file.language).key_sign
    if "shorthand" in one.roles and one.roles.isdisjoint(("import", "exported")):
        text = f"{one.name}{sign}{new}" if one.is_bare else f"{new}{sign}{one.name}"
    return TextEdit(one.start, one.end, text)


def _has_wildcard(file: File) -> bool:
    return any(item.takes_all for item in file.imports)


def _are_alike(old: str, new: str) -> bool:
    first, second = ({p.lower() for p in PIECE.findall(name) if p.isalpha()} for name in (old, new))
    return bool(first & second) or old in new or new in old
