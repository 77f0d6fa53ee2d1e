"""Generates what will be asked for next, and lengthens what is being read."""

from dataclasses import replace

from infill_lsp.decision.policy import Policy
from infill_lsp.session.jobs.work import Work
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.choosing import choose
from infill_lsp.suggest.next_cursor import after, after_enter
from infill_lsp.suggest.reader import Reader
from infill_lsp.suggest.suggestion import Suggestion

# Lines are added to a suggestion up to this number, since people only skim a longer one.
_MOST_LINES = 8


async def finish_offer(work: Work) -> None:
    """Lets the model finish a suggestion whose first part was offered early."""
    offer = work.document.suggestions.offer
    if offer and offer.is_early:
        _offer_if_longer(work, await work.generator.reply(work.mixer))


async def answer_again(work: Work) -> None:
    """A better prompt may end a silence or lengthen a suggestion."""
    suggestions = work.document.suggestions
    if not (work.was_asked and suggestions.is_outdated):
        return
    if work.may_prefill:
        _offer_if_longer(work, await work.generator.reply_ahead(work.mixer))
        await look_ahead(work)
        return
    # Without work ahead, the model runs only when the editor asks.
    suggestions.mark_finished()
    if not _shown(work):
        work.refresh()


async def prepare_next_line(work: Work) -> None:
    """A cursor that has moved to the end of a line is likely to be followed by Enter."""
    cursor = work.cursor
    if work.may_speculate and cursor.left.strip() and not cursor.right.strip():
        await work.generator.reply_ahead(work.mixer.moved_to(after_enter(work.mixer.context)))


async def look_ahead(work: Work) -> None:
    """Generates what follows the suggestion, and the next line if the suggestion ends this one."""
    is_unwanted = not work.model.settings.comments and work.mixer.context.in_comment
    suggestions = work.document.suggestions
    is_done = _shown(work) and suggestions.offer and suggestions.offer.has_continuation
    if is_unwanted or is_done or not work.may_speculate:
        return
    while True:
        shown = _shown(work)
        if shown and shown.stop != Stop.UNSURE and not work.mixer.context.only_closers_follow:
            return  # The suggestion leads into the code on the right, so nothing follows it.
        cursor = after(work.cursor, shown.edit_at(work.cursor)) if shown else work.cursor
        mixer = work.mixer.moved_to(cursor)
        reader = await work.generator.reply_ahead(mixer)
        if reader is None:
            return
        if not (shown and not cursor.right and _add_line(work, shown, reader)):
            break
    rest, line_end, _ = reader.candidate.text.partition("\n")
    if (line_end or reader.stop == Stop.END_TOKEN) and rest.strip() in ("", cursor.right.strip()):
        await work.generator.reply_ahead(mixer.moved_to(after_enter(mixer.context)))
    suggestions.mark_continued()


def _offer_if_longer(work: Work, reader: Reader | None) -> None:
    suggestions, context = work.document.suggestions, work.mixer.context
    suggestions.mark_finished()
    if reader is None:
        return
    choice = choose(work.mixer, Policy.of(work.model.settings, context.left), reader)
    if suggestions.lengthen(context, choice.suggestion, work.mixer.permission):
        suggestions.expect(context, choice.forecasts)
        work.refresh()


def _add_line(work: Work, shown: Suggestion, reader: Reader) -> bool:
    """Adds a whole line to the suggestion, if the two together are worth showing."""
    policy = Policy.of(work.model.settings)
    more = choose(reader.mixer, policy, reader).suggestion
    if not more.text.startswith("\n") or more.stop in (Stop.UNSURE, Stop.LIMIT):
        return False
    both = replace(
        shown,
        text=shown.text + more.text,
        stop=more.stop,
        confidence=shown.confidence * more.confidence,
        chance=shown.chance * more.chance,
        tokens=shown.tokens + more.tokens,
    )
    if both.text.count("\n") > _MOST_LINES or not policy.allows(both.as_beginning()):
        return False
    is_added = work.document.suggestions.lengthen(work.mixer.context, both, work.mixer.permission)
    if is_added:
        work.refresh()
    return is_added


def _shown(work: Work) -> Suggestion | None:
    rest = work.document.suggestions.rest(work.mixer.context)
    return rest if rest and rest.text else None
