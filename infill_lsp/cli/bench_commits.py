"""`infill bench commits`."""

import asyncio
import os
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from infill_lsp.cli import options
from infill_lsp.cli.bench_next_edits import report_next_edits
from infill_lsp.cli.bench_typing import require_embedded
from infill_lsp.cli.output import console, note, print_json
from infill_lsp.errors import UsageError

if TYPE_CHECKING:
    from infill_lsp.bench.commits.figures import Figure

_REPO_HELP = "A git repository, which is only read. May be repeated."
_ARM_HELP = (
    "infill (the default), untimed, baseline, tuned, opened or opened-baseline. May be repeated."
)
_RESUME_HELP = "Keep each commit's record in this file, and reuse those already in it."
_NEXT_HELP = "Measure next edits instead, on this many files per repository."
_ROWS = {
    "keys_saved": ("keys saved", ".0%"),
    "sites_helped": ("sites helped before the first key", ".0%"),
    "shown_at_pauses": ("pauses with a suggestion", ".0%"),
    "right_at_pauses": ("  wholly right", ".0%"),
    "first_line_right_at_pauses": ("  right in the first line", ".0%"),
    "accepted_length": ("median accepted length", ".1f"),
    "foreseen": ("characters foreseen", ".0%"),
    "shown_at_site": ("shown in a site's first line", ".0%"),
    "wait_at_site_ms": ("  median wait, ms", ".0f"),
    "shown_after_leaving": ("shown after a key that leaves one", ".0%"),
    "wait_after_leaving_ms": ("  median wait, ms", ".0f"),
    "seconds_per_commit": ("seconds a commit", ".0f"),
    "cpu_seconds_per_commit": ("CPU seconds a commit", ".0f"),
    "cpu_seconds_per_minute": ("CPU seconds a minute", ".0f"),
}


def commits(
    context: typer.Context,
    repo: Annotated[list[Path], typer.Option(exists=True, file_okay=False, help=_REPO_HELP)],
    count: Annotated[
        int, typer.Option("--commits", min=1, help="Commits per repository, about 35 s each.")
    ] = 6,
    arm: Annotated[list[str] | None, typer.Option(help=_ARM_HELP)] = None,
    sample_seed: Annotated[
        int, typer.Option("--seed", min=0, help="Chooses the commits and the pauses.")
    ] = 1,
    server: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Another build's infill-lsp to measure.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(dir_okay=False, help=_RESUME_HELP)] = None,
    files: Annotated[
        int | None, typer.Option("--next-edits", min=1, metavar="N", help=_NEXT_HELP)
    ] = None,
    as_json: options.Json = False,
    model: options.Model = None,
    engine: options.EngineName = None,
    url: options.Url = None,
    threads: options.Threads = None,
    gpu_layers: options.GpuLayers = None,
    batch_size: options.BatchSize = None,
) -> None:
    """How many keys are saved when recent commits are typed again, in real time."""
    from infill_lsp.bench.client import OUR_SERVER
    from infill_lsp.bench.commits.arms import ARMS, Setup, run_commit
    from infill_lsp.bench.commits.figures import figures_of
    from infill_lsp.bench.commits.history import sample_commits
    from infill_lsp.bench.commits.records import Record, Records
    from infill_lsp.cli.progress import counting_bar
    from infill_lsp.cli.session import located_model
    from infill_lsp.engines.remote.connecting import is_remote

    resolved = options.settings_from(context)
    settings, arms = resolved.settings, list(dict.fromkeys(arm or ["infill"]))
    if files:
        if arm or server or resume:
            raise UsageError("--next-edits takes no --arm, --server or --resume", "Leave them out.")
        report_next_edits(repo, files, sample_seed, settings, as_json=as_json)
        return
    if unknown := set(arms) - set(ARMS):
        raise UsageError(f"There is no arm {min(unknown)}", f"Choose from {', '.join(ARMS)}.")
    if any(ARMS[name].window for name in arms):
        require_embedded(settings.engine, "Leave out that arm, or add --engine embedded.")
    command = OUR_SERVER if server is None else _command(server)
    sample = {one.id: one for root in repo for one in sample_commits(root, count, sample_seed)}
    if len(sample) < count * len(repo):
        note(f"Only {len(sample)} of the recent commits can be typed.")
    records = Records(resume)
    given = {name for name, source in resolved.sources.items() if source != "default"}
    chosen_settings = {name: value for name, value in asdict(settings).items() if name in given}
    chosen = None if is_remote(settings) else asyncio.run(located_model(settings))
    if chosen:
        # The server's own home holds no model.
        chosen_settings["model"] = str(chosen.located.path.absolute())
    setup, figures = Setup(settings, chosen_settings, chosen, sample_seed, command), {}
    with counting_bar() as advance:
        for name in arms:
            typed: list[Record] = []
            for commit in sample.values():
                if not (record := records.find(name, commit.id, setup.conditions)):
                    advance(name, len(typed), len(sample))
                    records.add(record := asyncio.run(run_commit(commit, name, setup)))
                typed.append(record)
            figures[name] = figures_of(typed)
    if not as_json:
        print_figures(figures)
        return
    print_json(
        {
            "model": chosen.located.name if chosen else settings.model,
            "seed": sample_seed,
            "commits": [
                {"repository": one.repository.root.name, "commit": one.id, "file": one.file}
                for one in sample.values()
            ],
            "arms": {
                name: {
                    kind: {key: asdict(figure) for key, figure in found.items()}
                    for kind, found in kinds.items()
                }
                for name, kinds in figures.items()
            },
        }
    )


def _command(server: str) -> list[str]:
    try:
        words = [server] if shutil.which(server) else shlex.split(server, posix=os.name != "nt")
    except ValueError:
        words = []
    if not words or not shutil.which(words[0]):
        raise UsageError(f"Cannot run the server {server}", "Give the path of an infill-lsp.")
    return words


def print_figures(arms: Mapping[str, Mapping[str, Mapping[str, "Figure"]]]) -> None:
    screen = console()
    if not screen.is_terminal:
        screen.width = max(80, 40 + 32 * len(arms))
    for kind in next(iter(arms.values())):
        table = Table(f"{kind} lines", *arms, box=None)
        for key, (label, form) in _ROWS.items():
            figures = [arm[kind].get(key) for arm in arms.values()]
            if any(figures):
                table.add_row(label, *(_cell(figure, form) for figure in figures))
        if table.rows:
            screen.print(table, "")
    screen.print("In brackets: the 95% interval over commits, which means little for a few.")


def _cell(figure: "Figure | None", form: str) -> str:
    if figure is None:
        return "-"
    return f"{figure.value:{form}} ({figure.low:{form}} to {figure.high:{form}}) n={figure.count}"
