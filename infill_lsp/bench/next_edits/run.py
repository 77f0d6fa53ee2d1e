"""Replays cases through a session, and sums up what was offered."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from infill_lsp.bench.next_edits.cases import ChangedFile, is_changed
from infill_lsp.bench.next_edits.replay import Lines, Replay
from infill_lsp.next_edit.proposal import Needs
from infill_lsp.next_edit.service import NextEdits
from infill_lsp.session.session import Session
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot


@dataclass(frozen=True)
class Shown:
    kind: str
    is_right: bool
    is_exact: bool
    """It left its lines just as the commit did."""
    used_model: bool
    wait_ms: float


@dataclass
class Result:
    changed_lines: int
    """After the first."""
    made_lines: int = 0
    shown: list[Shown] = field(default_factory=list)


async def run_case(case: ChangedFile, session: Session, next_edits: NextEdits) -> Result:
    replay, key = Replay(case), f"{case.commit}:{case.file}"
    changed = {row for row, pair in enumerate(case.rows) if is_changed(pair)}
    changed.remove(min(changed))
    result = Result(len(changed))
    session.open(Snapshot(replay.text, key, language=case.language))
    step: tuple[TextEdit, Lines] | None = replay.next_by_hand()
    while step:
        edit, lines = step
        session.edit(key, edit)
        replay.apply(lines)
        began = time.perf_counter()
        proposal = await next_edits.ask(key, edit.new_end)
        wait_ms, step = (time.perf_counter() - began) * 1000, None
        if proposal:
            next_edits.shown(proposal)
            right = replay.judge(proposal.edit)
            done = [row for row, line in (right or {}).items() if line == replay.final[row]]
            used_model = proposal.needs is not Needs.NOTHING
            result.shown.append(Shown(proposal.kind, bool(right), bool(done), used_model, wait_ms))
            result.made_lines += len(changed.intersection(done))
            (next_edits.accepted if right else next_edits.dismissed)(proposal)
            step = (proposal.edit, right) if right else None
        step = step or replay.next_by_hand()
    session.close(key)
    return result


def figures_of(results: Sequence[Result]) -> dict[str, float | None]:
    shown = [one for result in results for one in result.shown]
    changed = sum(result.changed_lines for result in results)

    def median_wait(used_model: bool) -> float | None:
        waits = [one.wait_ms for one in shown if one.used_model == used_model]
        return statistics.median(waits) if waits else None

    return {
        "files": len(results),
        "changed_lines": changed,
        "shown": len(shown),
        "right": statistics.mean(one.is_right for one in shown) if shown else None,
        "exact": statistics.mean(one.is_exact for one in shown) if shown else None,
        "lines_made": sum(result.made_lines for result in results) / changed if changed else None,
        "files_helped": sum(result.made_lines > 0 for result in results),
        "wait_ms": median_wait(False),
        "wait_with_model_ms": median_wait(True),
    }
