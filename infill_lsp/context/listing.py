"""Writes definitions down as snippets: signatures in their files' order, under their types."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from infill_lsp.context.files import File
from infill_lsp.context.names import Found
from infill_lsp.context.site import Site
from infill_lsp.prompt.layout import Snippet
from infill_lsp.syntax.symbols import Definition, SymbolKind

_DOCUMENTED = 3


def listed(site: Site, wanted: Iterable[Found], room: int) -> Iterator[Snippet]:
    """A snippet for each file, of the first definitions that fit in `room` characters.

    What the prompt holds already is passed over. Documentation gives way to signatures, except for
    the first few.
    """
    chosen: dict[File, dict[Definition, bool]] = defaultdict(dict)
    count = 0
    for found in wanted:
        one = found.definition
        if found in site.shown or site.is_in_window(found) or not one.signature:
            continue
        heading = _heading(found)
        is_documented = count < _DOCUMENTED
        size = len(one.signature) + is_documented * len(one.doc)
        if heading and heading not in chosen.get(found.file, ()):
            size += len(heading.signature)
        if size > room and count:
            break
        room, count = room - size, count + 1
        site.shown.add(found)
        if heading:
            chosen[found.file].setdefault(heading, False)
        chosen[found.file][one] = is_documented
    for file, definitions in chosen.items():
        lines: dict[tuple[int, str], None] = {}
        for one in sorted(definitions, key=lambda one: one.lines.start):
            if one.doc and (definitions[one] or len(one.doc) < room):
                room -= 0 if definitions[one] else len(one.doc)
                indentation = one.signature.removesuffix(one.signature.lstrip())
                lines[one.lines.start, f"{indentation}{file.language.comment} {one.doc}"] = None
            lines[one.lines.start, one.signature] = None
        yield Snippet(site.shown_path(file.path), "".join(f"{line}\n" for _, line in lines))


def _heading(found: Found) -> Definition | None:
    """The type, or the extension of one, inside which a member is written."""
    member = found.definition
    around = (
        one
        for one in reversed(found.file.named(member.owner) if member.owner else [])
        if one.kind > SymbolKind.FUNCTION and member.lines.start in one.lines
    )
    return next(around, None)
