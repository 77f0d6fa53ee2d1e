"""A real llama-server, started with the compose file's flags."""

import re
from pathlib import Path

import pytest
from support import real_servers

from infill_lsp.engines.protocol import Constraint, Sampling
from infill_lsp.engines.remote.connecting import connect
from infill_lsp.settings import Settings

COMPOSE = Path(__file__).parents[3] / "deploy" / "compose.yaml"


def compose_flags():
    """All that follow the model and the address, with each variable at its default."""
    flags = re.search(r"--port 8080(.*?)ports:", COMPOSE.read_text(), re.DOTALL)[1]
    return re.sub(r"\$\{\w+:-(\w+)\}", r"\1", flags).split()


@pytest.mark.server
async def test_a_prompt_that_grows_in_pieces_is_evaluated_once(greeter, tmp_path):
    with real_servers.llama_server(greeter, tmp_path, *compose_flags()) as url:
        engine = (await connect(Settings(engine="llama-server", url=url), print)).engine
        # Left untimed, the server is taken for a slow CPU, and gets the smallest pieces.
        engine.prompt_cache.timed = lambda tokens, milliseconds: None
        head, tail = await engine.tokenize(["x = 1; " * 40, "y = 2; " * 5])
        assert (await engine.prefill(head)).evaluated_tokens == len(head)
        (step,) = [s async for s in engine.generate(head + tail, 1, Constraint(), Sampling())]
        assert step.usage.evaluated_tokens == len(tail)
        engine.stop()
