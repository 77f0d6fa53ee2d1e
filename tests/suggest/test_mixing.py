"""The project's statistics take part in each token's choice, and answer alone if they must."""

import pytest
from support import tiny
from support.driver import start_driver
from support.lsp_client import Client
from support.scripted import cursor_in, scripted_session

from infill_lsp.decision.estimator import Estimator
from infill_lsp.decision.policy import Policy
from infill_lsp.model.gguf.families import load_families
from infill_lsp.model.gguf.profile import read_profile
from infill_lsp.predictor.predictor import Predictor
from infill_lsp.settings import Settings
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.suggest.candidate import Candidate
from infill_lsp.suggest.mixing import Mixer
from infill_lsp.workspace.workspace import Workspace

CALLS = "".join(f"step{n} = connection.execute_statement(query)\n" for n in range(6))


@pytest.mark.parametrize(("above", "said"), [("", " one"), ("total = two\n" * 6, " two")])
async def test_the_file_turns_the_real_engine_to_its_second_choice(tmp_path, above, said):
    vocab = tiny.codellama(tiny.sentencepiece(" one", " two", " ="))
    says = [["▁=", {"▁one": 0.6, "▁two": 0.4}]]
    profile = read_profile(tiny.write_model(tmp_path / "m.gguf", vocab, says), load_families())
    driver = await start_driver(profile, Settings(prompt_wait_ms=0), gpu=False)
    try:
        (found,) = await driver.suggest(cursor_in(f"{above}total =▮\n"), invoked=True)
        assert found.text == said
        assert (await driver.complete(cursor_in(f"{above}total =▮\n", "b.py"))).text == " one"
    finally:
        driver.engine.stop()


async def test_the_statistics_answer_where_the_model_is_unsure():
    driver = scripted_session([("q", 0.01)])
    (found,) = await driver.suggest(cursor_in(f"{CALLS}last = connection.e▮\n"), invoked=False)
    assert (found.text, driver.trace.source) == ("xecute_statement(query)", "statistics")


@pytest.mark.parametrize("settings", [{"stop": ("(",)}, {"min_confidence": 0.5}])
async def test_the_users_own_rules_keep_the_statistics_out(settings):
    driver = scripted_session([("q", 0.01)], **settings)
    (found,) = await driver.suggest(cursor_in(f"{CALLS}last = connection.e▮\n"), invoked=False)
    assert found.text == ""


@pytest.mark.parametrize(("most", "text"), [(0, ""), (2, "xecute_statement")])
async def test_the_statistics_keep_to_max_tokens(most, text):
    driver = scripted_session([("q", 0.01)], max_tokens=most)
    (found,) = await driver.suggest(cursor_in(f"{CALLS}last = connection.e▮\n"), invoked=False)
    assert found.text == text


async def test_in_a_string_a_name_from_the_code_comes_without_the_code():
    above = "".join(f"v{n} = checksum_of_the_data + offset_of_the_block\n" for n in range(12))
    driver = scripted_session([("q", 0.01)], eagerness="eager")
    (found,) = await driver.suggest(cursor_in(f"{above}name = 'checksum_o▮'\n"), invoked=False)
    assert found.text == "f_the_data"


async def test_a_secret_is_never_repeated():
    above = "".join(f'db{n}_password = "hunter2hunter2"\n' for n in range(6))
    driver = scripted_session([("q", 0.01)])
    for typed in ("pa", "password", "password = ", 'password = "', 'password = "hun'):
        (found,) = await driver.suggest(cursor_in(f"{above}db9_{typed}▮\n"), invoked=False)
        assert "ter2" not in found.text


def test_the_statistics_answer_while_the_model_loads(greeter, held_load):
    _, env = held_load
    with Client({"model": greeter}, env=env) as client:
        buffer = client.open(f"{CALLS}last = connection.e▮\n", "file:///a.py", "python")
        assert buffer.items()[0]["insertText"] == "xecute_statement(query)"
        assert "ready" not in [status["state"] for status in client.sent("infill/status")]


def test_statistics_that_are_certain_do_not_continue_a_row_of_values_without_end():
    cursor = cursor_in(f"x = [{'0, ' * 100}0▮\n")
    statistics = Predictor(Workspace()).at(cursor, cursor.offset)
    certain = Estimator.from_means({"statistics.base": 40})
    mixer = Mixer(CursorContext(cursor, False), certain, statistics)
    assert mixer.continued(Candidate(), Policy.of(Settings())).text.startswith(", 0, 0")


async def test_a_suggestion_from_a_file_that_turns_private_is_not_given_again(tmp_path):
    (tmp_path / "other.py").write_text(CALLS)
    driver, cursor = (
        scripted_session([("q", 0.01)]),
        cursor_in("z = connection.e▮\n", root=tmp_path),
    )
    driver.session._predictor.build(cursor)
    assert (await driver.suggest(cursor, invoked=False))[0].text == "xecute_statement(query)"
    (tmp_path / ".infillignore").write_text("other.py\n")
    assert (await driver.suggest(cursor, invoked=False))[0].text == ""
