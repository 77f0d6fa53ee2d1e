"""Work that is done between requests. A new kind is a function of `Work`, and a row of `JOBS`.

After each request and each move the rows run in order, and any key cancels them. So a job must be
safe to stop at every `await`, and should do nothing when its result is already there.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from infill_lsp.session.jobs.look_ahead import answer_again, finish_offer, look_ahead
from infill_lsp.session.jobs.prefill import (
    prefill_above,
    prefill_cursor,
    prefill_visible,
    prefill_whole,
    renew_tail,
)
from infill_lsp.session.jobs.work import Work
from infill_lsp.session.scheduler import Priority
from infill_lsp.session.trace import JobTrace, write_trace

# Evaluation stops only between batches, so it must not begin between two keystrokes.
_REST_SECONDS = 0.8


async def rest(work: Work) -> None:
    if work.was_asked:
        await asyncio.sleep(_REST_SECONDS)


JOBS: tuple[tuple[Priority, Callable[[Work], Awaitable[None]]], ...] = (
    (Priority.LOOK_AHEAD, prefill_cursor),
    (Priority.LOOK_AHEAD, finish_offer),
    (Priority.LOOK_AHEAD, look_ahead),
    (Priority.PREFILL, rest),
    (Priority.PREFILL, prefill_above),
    (Priority.PREFILL, renew_tail),
    (Priority.PREFILL, answer_again),
    (Priority.PREFILL, prefill_visible),
    (Priority.PREFILL, prefill_whole),
    (Priority.PREFILL, answer_again),
    (Priority.PREFILL, prefill_visible),
)


async def run_jobs(work: Work) -> None:
    for priority, job in JOBS:
        started, finished = time.perf_counter(), False
        try:
            await work.scheduler.run_to_end(priority, partial(job, work))
            finished = True
        finally:
            milliseconds = (time.perf_counter() - started) * 1000
            if work.model.settings.trace and milliseconds > 20 and job is not rest:
                write_trace(JobTrace(job.__name__, milliseconds, finished))
