"""The conditions that are compared, and one run of a commit under one of them."""

import hashlib
import json
import random
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from infill_lsp.bench.baseline import DEFAULT_WINDOW, TUNED_WINDOW, Window, start_baseline
from infill_lsp.bench.client import OUR_SERVER, PREPARING_ENGINES, open_client
from infill_lsp.bench.commits.editor import VIEW_LINES, Editor
from infill_lsp.bench.commits.history import Commit
from infill_lsp.bench.commits.provider import BaselineProvider, Provider, ServerProvider
from infill_lsp.bench.commits.records import Record
from infill_lsp.bench.commits.site import EditSite
from infill_lsp.bench.commits.typist import Pace, Typist
from infill_lsp.bench.plugin import FullPlugin
from infill_lsp.engines.opening import Chosen
from infill_lsp.settings import Settings
from infill_lsp.text.cursor import Cursor

_WHOLE_PROMPT = {"prompt_wait_ms": 0, "work_ahead": "always"}


@dataclass(frozen=True)
class Arm:
    window: Window | None = None
    """The baseline's. None is the language server."""
    is_patient: bool = False
    is_just_opened: bool = False


ARMS = {
    "infill": Arm(),
    "untimed": Arm(is_patient=True),
    "baseline": Arm(DEFAULT_WINDOW),
    "tuned": Arm(TUNED_WINDOW),
    "opened": Arm(is_just_opened=True),
    "opened-baseline": Arm(DEFAULT_WINDOW, is_just_opened=True),
}


@dataclass(frozen=True)
class Setup:
    settings: Settings
    chosen_settings: Mapping[str, object]
    """Only these are sent to the server, so that another build keeps its own defaults."""
    model: Chosen | None
    seed: int
    server: Sequence[str] = OUR_SERVER
    pace: Pace = field(default_factory=Pace)

    @property
    def conditions(self) -> str:
        made_of = json.dumps([self.seed, self.server, self.chosen_settings], sort_keys=True)
        return hashlib.sha256(made_of.encode()).hexdigest()[:16]


async def run_commit(commit: Commit, name: str, setup: Setup) -> Record:
    """With a checkout and an engine of its own. The clock starts when the model is loaded."""
    arm, seed = ARMS[name], f"{setup.seed} {commit.id}"
    record = Record(name, commit.repository.root.name, commit.id, commit.file, setup.conditions)
    first, text = commit.sites[0], commit.text
    if arm.is_just_opened:
        first = max(commit.sites, key=lambda site: len(site.part))
        text = _text_on_arrival(commit, first)
    row = random.Random(seed).randrange(VIEW_LINES)
    top = max(0, first.above.count("\n") - row)
    with commit.repository.checkout(f"{commit.id}^") as root:
        path = root / commit.file
        file = Cursor(text, 0, path.as_uri(), path, root, commit.language)
        async with _provider(arm, setup, root) as provider:
            started, cpu_before = time.perf_counter(), _cpu_seconds(provider)
            typist = Typist(Editor(provider, file, top), record, setup.pace, seed)
            if arm.is_just_opened:
                await typist.type_just_opened(first)
            else:
                await typist.type(commit.sites, is_patient=arm.is_patient)
            record.seconds = round(time.perf_counter() - started, 2)
            record.cpu_seconds = round(_cpu_seconds(provider) - cpu_before, 2)
    return record


def _text_on_arrival(commit: Commit, site: EditSite) -> str:
    number = commit.sites.index(site)
    text = (
        commit.sites[number - 1].document(commit.sites[number - 1].stop) if number else commit.text
    )
    for edit in site.uncounted:
        text = edit.applied_to(text)
    return text


@asynccontextmanager
async def _provider(arm: Arm, setup: Setup, root: Path) -> AsyncIterator[Provider]:
    if arm.window is None:
        settings = {**setup.chosen_settings, **(_WHOLE_PROMPT if arm.is_patient else {})}
        async with open_client(settings, [root], setup.server) as client:
            yield ServerProvider(client, prepares=setup.settings.engine in PREPARING_ENGINES)
        return
    assert setup.model
    engine = await start_baseline(setup.model.profile, setup.settings, gpu=setup.model.gpu)
    # With no pause to use, a prefetch would only keep the next request waiting.
    plugin = FullPlugin(engine, setup.seed, arm.window, prefetches=not arm.is_just_opened)
    try:
        yield BaselineProvider(plugin)
    finally:
        await plugin.stop()
        engine.stop()


def _cpu_seconds(provider: Provider) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in provider.processes().values())
