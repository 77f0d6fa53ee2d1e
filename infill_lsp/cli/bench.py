"""`infill bench`."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from infill_lsp.cli import options
from infill_lsp.cli.bench_commits import commits
from infill_lsp.cli.bench_typing import require_embedded, typing
from infill_lsp.cli.output import console, print_json
from infill_lsp.errors import UsageError
from infill_lsp.settings import Settings

if TYPE_CHECKING:
    from infill_lsp.bench.cases import Case
    from infill_lsp.bench.estimates import Estimate
    from infill_lsp.bench.scoring import Row

app = typer.Typer(
    help="Measure the suggestions, beside those of the llama.vim plugin.", no_args_is_help=True
)
app.command()(commits)
app.command()(typing)


@app.command()
def quality(
    context: typer.Context,
    humaneval: Annotated[
        Path | None, typer.Option(help="The folder of HumanEval-Infilling. Runs the model's code.")
    ] = None,
    single_line: Annotated[int, typer.Option(min=0, help="Tasks of this kind.")] = 200,
    multi_line: Annotated[int, typer.Option(min=0, help="Tasks of this kind.")] = 100,
    random_span: Annotated[int, typer.Option(min=0, help="Tasks of this kind.")] = 100,
    repo: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, file_okay=False, help="A repository whose lines to hide. May be repeated."
        ),
    ] = None,
    lines: Annotated[int, typer.Option(min=1, help="Lines per repository; two cases each.")] = 40,
    cross_file: Annotated[
        bool, typer.Option("--cross-file", help="Only lines that use a name from another file.")
    ] = False,
    arm: Annotated[
        list[str] | None,
        typer.Option(help="baseline, cold, window or prepared. The default is all."),
    ] = None,
    sample_seed: Annotated[int, typer.Option("--seed", min=0, help="Chooses the sample.")] = 1,
    resume: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False, help="Keep answers in this file, and reuse those already in it."
        ),
    ] = None,
    as_json: options.Json = False,
    model: options.Model = None,
    layout: options.Layout = None,
    threads: options.Threads = None,
    gpu_layers: options.GpuLayers = None,
    batch_size: options.BatchSize = None,
) -> None:
    """How often the suggestions are right."""
    from infill_lsp.bench.humaneval import TASKS, sample_tasks
    from infill_lsp.bench.quality import ARMS
    from infill_lsp.bench.repository import sample_lines

    settings = options.settings_from(context).settings
    require_embedded(settings.engine, "Run with INFILL_ENGINE=embedded.")
    if unknown := set(arm or ()) - set(ARMS):
        raise UsageError(f"There is no arm {min(unknown)}", f"Choose from {', '.join(ARMS)}.")
    cases: list[Case] = []
    for kind, count in zip(TASKS, (single_line, multi_line, random_span), strict=True):
        if humaneval and count:
            cases += sample_tasks(humaneval, kind, count, sample_seed)
    # Gaps in one function follow each other, so that the engine can reuse their common beginning.
    cases.sort(key=lambda case: (case.group, case.cursor.offset))
    for root in repo or ():
        cases += sample_lines(root, lines, sample_seed, cross_file=cross_file)
    if repo and not cases:
        raise UsageError("No line uses a name from another file", "Leave out --cross-file.")
    if not cases:
        raise UsageError(
            "There is nothing to measure", "Give --repo, or --humaneval with some tasks."
        )
    arms = [name for name in ARMS if name in (arm or ARMS)]
    name, rows = asyncio.run(_measure(cases, arms, settings, sample_seed, resume))
    if as_json:
        print_json({"model": name, "seed": sample_seed, "rows": [asdict(row) for row in rows]})
    else:
        _print_tables(rows)


async def _measure(
    cases: Sequence["Case"], arms: list[str], settings: Settings, seed: int, resume: Path | None
) -> tuple[str, list["Row"]]:
    from infill_lsp.bench.journal import Journal
    from infill_lsp.bench.quality import QualityRun
    from infill_lsp.bench.scoring import score
    from infill_lsp.cli.progress import counting_bar
    from infill_lsp.cli.session import located_model

    journal = Journal(resume)
    model = await located_model(settings)
    run = QualityRun(model.profile, settings, journal, seed, gpu=model.gpu)
    with counting_bar() as advance:
        return model.located.name, score(await run.run(cases, arms, advance))


def _print_tables(rows: Sequence["Row"]) -> None:
    screen = console()
    if not screen.is_terminal:
        screen.width = 120
    for sample in dict.fromkeys(row.sample for row in rows):
        arms = [row for row in rows if row.sample == sample]
        table = Table(f"{sample} ({arms[0].cases})", *(row.arm for row in arms), box=None)
        for name in dict.fromkeys(name for row in arms for name in row.figures):
            table.add_row(name, *(_cell(name, row.figures.get(name)) for row in arms))
        screen.print(table, "")
    screen.print("In brackets: the 95% confidence interval, which means little for a few cases.")


def _cell(name: str, estimate: "Estimate | None") -> str:
    if estimate is None:
        return "-"
    form = ".2f" if "/" in name else ".0f" if "length" in name else "+.0%" if "-" in name else ".0%"
    return f"{estimate.value:{form}} ({estimate.low:{form}} to {estimate.high:{form}})"
