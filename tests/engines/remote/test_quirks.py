"""Where real servers differ from the API that they imitate, and wrong addresses."""

import socket

import pytest
from support.stand_in import FIRST_MARKER, StandIn

from infill_lsp.engines.protocol import Constraint, Sampling
from infill_lsp.engines.remote.address import parse_address
from infill_lsp.engines.remote.connecting import connect
from infill_lsp.errors import EngineError
from infill_lsp.settings import Settings


async def reply(server, sampling=None, **settings):
    remote = await connect(Settings(**{**server.settings, **settings}), print)
    try:
        (prompt,) = await remote.engine.tokenize(["x"])
        steps = remote.engine.generate(prompt, 9, Constraint(), sampling or Sampling())
        return "".join([step.text async for step in steps])
    finally:
        remote.engine.stop()


async def test_text_that_comes_merged_with_a_stop_is_kept():
    with StandIn("vllm") as server:
        server.fault = "merged"
        assert await reply(server) == "hello world"
    assert FIRST_MARKER in server.streamed[0]["stop_token_ids"]


@pytest.mark.parametrize("kind", ["ollama", "chat"])
async def test_a_sampler_that_does_nothing_is_not_sent(kind):
    with StandIn(kind) as server:
        assert await reply(server, Sampling(top_p=0.9)) == "hello world"
        await reply(server, Sampling(temperature=1, top_p=0.9, presence_penalty=1))
    greedy, warm = (body.get("options", body) for body in server.streamed)
    assert not greedy.keys() & {"top_p", "seed", "presence_penalty", "frequency_penalty"}
    assert (warm["top_p"], warm["seed"], warm["presence_penalty"]) == (0.9, 0, 1)


async def test_an_ollama_model_without_a_vocabulary_is_named():
    with StandIn("ollama") as server:
        server.fault = "mlx"
        with pytest.raises(EngineError, match=r"no vocabulary for coder.*MLX.*GGUF"):
            await reply(server)


@pytest.mark.parametrize(
    ("kind", "engine"),
    [
        ("lmstudio", "ollama"),
        ("lmstudio", "llama-server"),
        ("vllm", "ollama"),
        ("ollama", "openai"),
    ],
)
async def test_the_wrong_kind_of_server_is_named(kind, engine):
    with StandIn(kind) as server, pytest.raises(EngineError, match="whether `engine` should be"):
        await reply(server, engine=engine)


@pytest.mark.parametrize("status", [405, 501])
async def test_a_server_of_something_else_is_named(status):
    with StandIn("text") as server, pytest.raises(EngineError, match="Check `url`"):
        server.fault = status
        await reply(server)


@pytest.mark.parametrize("route", ["/v1/", "/infill", "/v1/chat/completions", "/api/generate"])
def test_the_address_of_a_request_means_its_server(route):
    assert parse_address(f"http://127.0.0.1:1/team{route}").root == "http://127.0.0.1:1/team"


@pytest.fixture
def looked_up(monkeypatch):
    """The names that were sought. None is found."""
    names = []

    def fail(host, *arguments, **options):
        names.append(host)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    return names


async def test_an_unknown_host_is_named(looked_up):
    with pytest.raises(EngineError, match="no host has that name"):
        await connect(Settings(engine="openai", url="https://box.invalid"), print)


async def test_localhost_is_tried_by_ipv4_first(looked_up):
    with StandIn("vllm") as server:
        url = server.url.replace("127.0.0.1", "localhost")
        assert await reply(server, url=url) == "hello world"
    assert looked_up == []
    assert {headers["Host"] for headers, _ in server.requests} == {url.removeprefix("http://")}
