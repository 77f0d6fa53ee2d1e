"""Fits a reply to what already stands right of the cursor, so that nothing is doubled or lost."""

from dataclasses import dataclass

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.syntax.scan import Lexeme, State, indentation, scan, state_after

_PUNCTUATION = ";,:"


@dataclass(frozen=True)
class Edit:
    """`text` replaces `replace` characters after the cursor."""

    text: str = ""
    replace: int = 0


def fit_to_right_side(text: str, context: CursorContext, *, ended: bool) -> Edit:
    """`ended` says that the model itself stopped here, and so saw the gap as filled."""
    if not context.right or not text:
        return Edit(text)
    if not context.only_closers_follow:
        if context.may_bridge and (bridge := _bridge(text, context, ended)):
            return Edit(bridge)
        return Edit(_before_real_text(text.partition("\n")[0], context))
    line, newline, more = text.partition("\n")
    whole, missing = _with_closers(line, context)
    if more and not missing:
        whole += newline + more
    # A plain insertion shows best in every editor, and is all that a script can use.
    if whole.endswith(context.right) and "\n" not in whole:
        return Edit(whole.removesuffix(context.right))
    return Edit(whole, len(context.right))


def _bridge(text: str, context: CursorContext, ended: bool) -> str | None:
    """Several lines, if the last of them leads into the text on the right."""
    if "\n" not in text:
        return None
    if text.rstrip().endswith(repeated := context.right.lstrip()):
        lead = text.rstrip().removesuffix(repeated)
        # White space that the right side already has is not needed twice.
        return lead[: max(len(lead.rstrip(" \t")), len(lead) - len(indentation(context.right)))]
    return text if ended else None


def _outer_lexemes(line: str, context: CursorContext) -> list[Lexeme]:
    """Those that stand outside whatever the reply itself opens, its comment included."""
    outer, in_first_string = [], bool(context.state.quote)
    start = State(quote=context.state.quote, in_comment=context.state.in_comment)
    for lexeme in scan(line, context.language, start):
        opens = lexeme.after.brackets or (lexeme.after.quote and not in_first_string)
        is_inside = lexeme.before.brackets or (lexeme.before.quote and not in_first_string)
        if not (opens or is_inside or lexeme.after.in_comment > start.in_comment):
            outer.append(lexeme)
        in_first_string = in_first_string and bool(lexeme.after.quote)
    return outer


def _with_closers(line: str, context: CursorContext) -> tuple[str, str]:
    """The line with every closer in it once, and the closers that the model had left out."""
    missing, matched_to = context.right, 0
    for lexeme in _outer_lexemes(line, context):
        if not lexeme.text.strip() or not missing.lstrip().startswith(lexeme.text):
            continue
        # A comma in the middle of the reply is not the one that ends the line.
        follows_match = matched_to and not line[matched_to : lexeme.start].strip()
        ends_line = not _code(line[lexeme.end :], context, State()).strip(" )]}" + _PUNCTUATION)
        if lexeme.text in _PUNCTUATION and not (follows_match or ends_line):
            continue
        # The user's own spacing between closers stays.
        spacing = missing[: len(missing) - len(missing.lstrip())]
        if spacing and not line[: lexeme.start].endswith(spacing):
            return _with_closers(line[: lexeme.start] + spacing + line[lexeme.start :], context)
        missing, matched_to = missing.lstrip()[len(lexeme.text) :], lexeme.end
    if not missing:
        return line, ""
    state = State(quote=context.state.quote, in_comment=context.state.in_comment)
    state = state_after(line[:matched_to], context.language, state)
    return line[:matched_to] + _closed_part(line[matched_to:], context, state) + missing, missing


def _code(line: str, context: CursorContext, state: State) -> str:
    lexemes = scan(line, context.language, state)
    comment = (lexeme for lexeme in lexemes if lexeme.after.in_comment > state.in_comment)
    return line[: next((lexeme.start for lexeme in comment), len(line))]


def _closed_part(line: str, context: CursorContext, state: State) -> str:
    """Up to what the reply leaves open, which would swallow the closers after it."""
    end, in_first_string = 0, bool(state.quote)
    for lexeme in scan(_code(line, context, state), context.language, state):
        in_first_string = in_first_string and bool(lexeme.after.quote)
        if lexeme.text != "\\" and (lexeme.after.is_balanced or in_first_string):
            end = lexeme.end
    return line if end == len(line) else line[:end].rstrip()


def _before_real_text(line: str, context: CursorContext) -> str:
    right = context.right
    closed_later = state_after(right, context.language, context.state)
    for lexeme in _outer_lexemes(line, context):
        rest = line[lexeme.start :]
        reaches_it = right.startswith(rest.rstrip()) and (
            len(rest.strip()) > 1 or not rest.strip().isalnum()
        )
        ends_string = lexeme.before.quote and not lexeme.after.quote and not closed_later.quote
        ends_bracket = lexeme.text in ")]}" and not lexeme.before.quote
        if (
            rest.startswith(right)
            or (rest.strip() and reaches_it)
            or ends_string
            or (ends_bracket and len(closed_later.brackets) < len(context.state.brackets))
        ):
            return line[: lexeme.start]
    return line
