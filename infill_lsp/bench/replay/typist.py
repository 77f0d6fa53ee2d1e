"""Types episodes to one side, and records what happened."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from infill_lsp.bench.replay.episodes import Episode
from infill_lsp.bench.replay.side import Side, SideAnswer
from infill_lsp.text.cursor import Cursor

KEY_SECONDS, PAUSE_SECONDS = 0.15, 1.0

FIRST, NEXT_LINE, LEAVES, UNAIDED, THROUGH, BACKSPACE, MOVE, JUMP, RETURN = CASES = (
    "first request in a file",
    "next line",
    "key that leaves the suggestion",
    "key with nothing to follow",
    "typing through",
    "backspace past the anchor",
    "move of a few lines",
    "far jump",
    "return to an earlier file",
)


@dataclass(frozen=True)
class TimedAnswer:
    wait_ms: float
    answer: SideAnswer


@dataclass
class TypingRecord:
    samples: dict[str, list[TimedAnswer]] = field(default_factory=lambda: defaultdict(list))
    characters: Counter[str] = field(default_factory=Counter)
    real_time_seconds: float = 0
    real_time_cpu_seconds: float = 0
    memory: dict[str, int] = field(default_factory=dict)


class EpisodeTypist:
    def __init__(self, side: Side, record: TypingRecord) -> None:
        self.record = record
        self._side = side

    async def replay(self, episodes: Sequence[Episode], advance: Callable[[], None]) -> None:
        for done, episode in enumerate(episodes):
            await asyncio.sleep(PAUSE_SECONDS)
            half = len(episode.typed) // 2
            await self._type_waiting(episode, episode.typed[:half])
            await self._type_in_real_time(episode, episode.typed[half:])
            await self._move_about(episode, episodes[done - 1] if done else None)
            for name, process in self._side.processes().items():
                most = max(self.record.memory.get(name, 0), process.memory_info().rss)
                self.record.memory[name] = most
            advance()

    async def _measure(self, case: str, cursor: Cursor, pause: float) -> str:
        await asyncio.sleep(pause)
        started = time.perf_counter()
        answer = await self._side.ask(cursor)
        self.record.samples[case].append(
            TimedAnswer((time.perf_counter() - started) * 1000, answer)
        )
        return answer.text

    async def _answer_within(self, cursor: Cursor, pause: float) -> str:
        """The typist goes on after the pause, whether or not an answer has come."""
        request = asyncio.create_task(self._side.ask(cursor))
        await asyncio.sleep(pause)
        return "" if request.cancel() else _first_line(request.result().text)

    async def _type_waiting(self, episode: Episode, numbers: range) -> None:
        """Key by key, waiting for every answer, so that both sides are asked at the same places."""
        for number in numbers:
            line, start = episode.lines[number], episode.indent(number)
            is_first = number == numbers[0]
            case = FIRST if is_first else NEXT_LINE
            shown = await self._measure(case, episode.line_start(number), 0)
            if is_first:
                await self._side.rest()
            right_until = 0
            for column in range(start, len(line)):
                if line.startswith(offered := _first_line(shown), column):
                    right_until = max(right_until, column + len(offered))
                follows = shown.startswith(line[column])
                self.record.characters.update(typed=1, right=column < right_until, foreseen=follows)
                cursor = episode.typing(number, column + 1)
                if column + 1 == len(line) and number != numbers[-1]:
                    await asyncio.sleep(KEY_SECONDS)
                    await self._answer_within(cursor, PAUSE_SECONDS)
                    break
                case = THROUGH if follows and shown[1:].strip() else UNAIDED
                case = LEAVES if shown and not follows else case
                shown = await self._measure(case, cursor, KEY_SECONDS)

    async def _type_in_real_time(self, episode: Episode, numbers: range) -> None:
        """A suggestion counts if it is there before the next key, and right as far as it goes."""
        started, cpu_before = time.perf_counter(), self._cpu_seconds()
        for number in numbers:
            line, column, pause = episode.lines[number], episode.indent(number), PAUSE_SECONDS
            self.record.characters["typed in real time"] += len(line) - column
            while True:
                offered = await self._answer_within(episode.typing(number, column), pause)
                if column == len(line):
                    break
                step = len(offered) if offered and line.startswith(offered, column) else 1
                # Tab is a key too.
                self.record.characters["saved"] += step - 1
                column, pause = column + step, KEY_SECONDS
        self.record.real_time_seconds += time.perf_counter() - started
        self.record.real_time_cpu_seconds += self._cpu_seconds() - cpu_before
        # Neither side may carry unfinished work into the next measurement.
        await self._side.ask(episode.typing(numbers[-1], len(episode.lines[numbers[-1]])))

    async def _move_about(self, episode: Episode, earlier: Episode | None) -> None:
        near = episode.line_start(episode.near)
        await self._measure(MOVE, near, PAUSE_SECONDS)
        await self._measure(BACKSPACE, _edited(near, near.line_start - 1, ""), KEY_SECONDS)
        await self._measure(JUMP, episode.line_start(episode.far), PAUSE_SECONDS)
        if earlier:
            # A key that no suggestion has foreseen, so that the engine's state is what is timed.
            left = earlier.line_start(earlier.far)
            await self._measure(RETURN, _edited(left, left.offset, "_"), PAUSE_SECONDS)

    def _cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._side.processes().values())


def _edited(cursor: Cursor, start: int, text: str) -> Cursor:
    """With `text` in place of all from `start` to the cursor."""
    edited = cursor.text[:start] + text + cursor.text[cursor.offset :]
    return replace(cursor, text=edited, offset=start + len(text))


def _first_line(text: str) -> str:
    return text.partition("\n")[0].rstrip()
