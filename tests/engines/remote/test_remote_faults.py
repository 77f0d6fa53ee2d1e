"""A remote engine's faults, as an editor sees them through the real language server."""

from collections import Counter

import pytest
from support.lsp_client import AUTOMATIC, INVOKED, Client
from support.stand_in import QUOTED, StandIn

KEY = "hush-hush"
FAULTS = {
    401: "wants a valid key",
    429: "too many requests",
    503: "loading or overloaded",
    "garbage": "makes no sense",
    "half a stream": "broke off",
    "silence": "was silent",
}
CASES = [
    *(("llama-server", fault) for fault in FAULTS),
    *(("vllm", fault) for fault in (429, "garbage", "half a stream")),
    *(("ollama", fault) for fault in (401, "half a stream")),
]


@pytest.mark.parametrize(("kind", "fault"), CASES)
def test_one_reply_each_and_one_message_and_then_it_recovers(kind, fault):
    patience = {"timeout_seconds": 2} if fault == "silence" else {}
    with (
        StandIn(kind) as server,
        Client({**server.settings, **patience}, env={"INFILL_API_KEY": KEY}) as client,
    ):
        client.status("ready")
        server.fault = fault
        buffer, asked = client.open("a\n▮\nb"), []
        for trigger in (INVOKED, AUTOMATIC, INVOKED, AUTOMATIC):
            asked.append(buffer.ask(trigger))
            assert client.reply_to(asked[-1])["result"] == []
        server.fault = None
        assert client.open("c\n▮\nd").completed(INVOKED) == "c\nhello world\nd"
    replies = Counter(message.get("id") for message in client.messages if "method" not in message)
    assert [replies[number] for number in asked] == [1] * len(asked)
    (message,) = client.shown_messages
    assert FAULTS[fault] in message
    everything = f"{client.messages}{client.process.stderr.read()}"
    assert KEY not in everything
    assert QUOTED not in everything


@pytest.mark.parametrize("kind", ["llama-server", "vllm", "ollama"])
def test_a_dropped_idle_connection_goes_unnoticed(kind):
    with StandIn(kind) as server, Client(server.settings) as client:
        client.status("ready")
        server.stale_up_to = server.connections
        assert client.open("a\n▮\nb").completed(INVOKED) == "a\nhello world\nb"
        assert server.connections > server.stale_up_to
    assert client.shown_messages == []
