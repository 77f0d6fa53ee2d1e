"""Generates what will be asked for next, and improves on what is being read."""

from dataclasses import replace

from infill_lsp.session.answerer import Answerer
from infill_lsp.session.jobs.work import Work
from infill_lsp.session.state import Offer
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.confidence import thresholds_from
from infill_lsp.suggest.next_cursor import after, after_enter
from infill_lsp.suggest.reader import at_cursor
from infill_lsp.suggest.typing_through import Origin, rest_of
from infill_lsp.text.prediction import Prediction

_MOST_LINES = 8


async def finish_offer(work: Work) -> None:
    """The rest of a suggestion whose first part was offered early."""
    if work.was_asked and (offer := work.state.offer) and offer.is_partial:
        await _lengthen(work)
        offer.is_partial = False


async def look_ahead(work: Work) -> None:
    """What follows the suggestion, and the next line if that ends this one."""
    cursor, answerer = work.cursor, Answerer(work.planner, work.scheduler)
    if not work.may_speculate:
        return
    if not work.was_asked:
        if cursor.left.strip() and not cursor.right.strip():
            await answerer.guess(after_enter(_context(work)))
        return
    while True:
        shown = _shown(work)
        if shown and shown.stop != Stop.UNSURE and not _context(work).only_closers_follow:
            return  # It leads into the code on the right, so nothing follows.
        cursor = after(work.cursor, shown.edits[0]) if shown else work.cursor
        if (reader := await answerer.guess(cursor)) is None:
            return
        if not (shown and not cursor.right and _extend(work, shown, reader.finish())):
            break
    rest, line_end, _ = reader.candidate.text.partition("\n")
    if (line_end or reader.stop == Stop.END_TOKEN) and rest.strip() in ("", cursor.right.strip()):
        await answerer.guess(after_enter(CursorContext(cursor, False, work.state.syntax)))


async def answer_again(work: Work) -> None:
    """A better prompt may end a silence or lengthen a suggestion, but never swaps one."""
    state = work.state
    if not (work.was_asked and state.has_better_prompt):
        return
    if not work.may_prefill:
        state.has_better_prompt = False
        if not _shown(work):
            work.refresh()
        return
    await _lengthen(work)
    state.has_better_prompt = False
    await look_ahead(work)


async def _lengthen(work: Work) -> None:
    reader = await Answerer(work.planner, work.scheduler).guess(work.cursor)
    better, shown = reader and reader.finish(), _shown(work)
    old = shown.text if shown else ""
    if better and better.text.startswith(old) and better.text != old:
        _offer(work, better)


def _extend(work: Work, shown: Prediction, more: Prediction) -> bool:
    """Adds a whole line to the suggestion, if the two together are likely enough."""
    confidence = shown.confidence * more.confidence
    if (
        not more.text.startswith("\n")
        or more.stop in (Stop.UNSURE, Stop.LIMIT)
        or confidence < thresholds_from(work.model.settings, work.cursor.left).more_lines
        or shown.text.count("\n") >= _MOST_LINES
        or (work.state.offer and work.state.offer.invoked)
    ):
        return False
    edits = at_cursor(work.cursor, shown.text + more.text, shown.replaced)
    tokens = shown.tokens + more.tokens
    _offer(work, replace(shown, edits=edits, confidence=confidence, stop=more.stop, tokens=tokens))
    return True


def _offer(work: Work, prediction: Prediction) -> None:
    if not (work.state.offer and work.state.offer.invoked):
        work.state.offer = Offer(Origin.of(_context(work)), prediction)
        work.refresh()


def _shown(work: Work) -> Prediction | None:
    offer = work.state.offer
    rest = offer and rest_of(offer.prediction, offer.origin, _context(work))
    return rest if rest and rest.text else None


def _context(work: Work) -> CursorContext:
    return CursorContext(work.cursor, False, work.state.syntax)
