"""The quality benchmark: its samples, its scoring, and the command."""

import pytest
from support.command import assert_one_line, infill, infill_json
from support.scripted import cursor_in, scripted_session, text_of

from infill_lsp.bench.cases import Case
from infill_lsp.bench.estimates import ratio
from infill_lsp.bench.humaneval import TASKS, passes, sample_tasks
from infill_lsp.bench.journal import Answer
from infill_lsp.bench.repository import sample_lines
from infill_lsp.bench.scoring import score


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "shop"
    root.mkdir()
    (root / "rates.py").write_text("def lookup_rate(region):\n    return RATES[region]\n")
    body = "".join(f"    price_{n} = weight * {n}\n" for n in range(150))
    text = f'"""A docstring."""\nfrom rates import lookup_rate\n# A comment.\ndef a():\n{body}'
    (root / "main.py").write_text(text + "    return lookup_rate(place)\n")
    return root


def test_lines_are_sampled_by_seed_from_code_alone(repository):
    cases = sample_lines(repository, 1000, seed=1)
    assert len(cases) == 2 * 155
    for case in cases:
        text, offset = case.cursor.text, case.cursor.offset
        assert text[:offset] + case.hidden + text[offset:] == case.cursor.path.read_text()
    few = sample_lines(repository, 5, seed=1)
    assert few == sample_lines(repository, 5, seed=1) != sample_lines(repository, 5, seed=2)
    crossing = sample_lines(repository, 9, seed=1, cross_file=True)[::2]
    assert [case.hidden for case in crossing] == [
        "from rates import lookup_rate",
        "return lookup_rate(place)",
    ]


async def test_the_hidden_line_never_reaches_the_prompt(repository):
    pipeline, widened = scripted_session(), 0
    for case in sample_lines(repository, 40, seed=1)[::2]:
        await pipeline.prefill(case.cursor)
        prompt = text_of((await pipeline.prompt(case.cursor)).tokens)
        assert case.hidden + "\n" not in prompt
        widened += "<|file_sep|>" in prompt
    assert widened > 30


@pytest.mark.parametrize("kind", TASKS)
def test_the_tasks_own_solutions_pass_and_nonsense_does_not(humaneval_folder, kind):
    for case in sample_tasks(humaneval_folder, kind, 3, seed=5):
        before, after = (
            case.cursor.text[: case.cursor.offset],
            case.cursor.text[case.cursor.offset :],
        )
        assert passes(before + case.hidden + after + case.tests)
        assert not passes(before + "?" + after + case.tests)


@pytest.mark.parametrize("program", ["while True: pass", "x = b'a' * 2**31", "raise SystemExit"])
def test_a_program_past_its_limits_or_gone_early_fails(program):
    assert not passes(program, seconds=2)


def test_the_figures():
    cases = [Case(f"{n}", "mid-line", cursor_in("▮"), "abc(d)", f"{n}") for n in range(4)]
    baseline = ["abc(d)\nmore", "abc(d)", "xyz", ""]
    ours = [("abc(d)", "abc(d)"), ("abc(d)", "abc"), ("abc(d)", ""), ("xyz", "xyz")]
    results = {
        "baseline": {case: Answer(text, text) for case, text in zip(cases, baseline, strict=True)},
        "cold": {case: Answer(*texts) for case, texts in zip(cases, ours, strict=True)},
    }
    (row,) = (row for row in score(results) if (row.sample, row.arm) == ("all lines", "cold"))
    assert {name: figure.value for name, figure in row.figures.items()} == {
        "exact": 0.75,
        "shown": 0.75,
        "right of shown": 0.6667,
        "length of right": 4.5,
        "exact / baseline": 1.5,
        "right / baseline": 1.0,
    }


def test_an_interval_is_wider_when_cases_come_in_groups():
    alone = ratio((f"{n}", n // 10 % 2, 1) for n in range(100))
    grouped = ratio((f"{n // 10}", n // 10 % 2, 1) for n in range(100))
    assert (alone.low, alone.value, alone.high) == pytest.approx((0.4, 0.5, 0.6), abs=0.015)
    assert grouped.low < alone.low < alone.high < grouped.high


def test_the_command_runs_every_arm_and_resumes(greeter, repository, humaneval_folder, tmp_path):
    journal = tmp_path / "answers.jsonl"
    arguments = ["bench", "quality", "-m", greeter, "--repo", repository, "--lines", 2]
    arguments += ["--humaneval", humaneval_folder, "--single-line", 1, "--multi-line", 0]
    arguments += ["--random-span", 0, "--resume", journal]
    first = infill_json(*arguments)
    counts = {(row["sample"], row["arm"]): row["cases"] for row in first["rows"]}
    assert counts["single-line", "baseline"] == counts["single-line", "window"] == 1
    assert counts["all lines", "baseline"] == counts["all lines", "prepared"] == 4

    whole = journal.read_text()
    journal.write_text(whole[:-20])
    again = infill(*arguments)
    assert again.returncode == 0
    assert "right of shown" in again.stdout
    assert journal.read_text() == whole[:-20] + whole[whole.rindex("\n") :]


def test_another_file_is_never_taken_for_a_journal(greeter, repository):
    source = repository / "rates.py"
    before = source.read_text()
    done = infill("bench", "quality", "-m", greeter, "--repo", repository, "--resume", source)
    assert_one_line(done, 1, "not a benchmark journal")
    assert source.read_text() == before
