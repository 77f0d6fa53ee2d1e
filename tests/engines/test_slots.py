"""A request must not overtake the cancellation of the one before it."""

import json
from contextlib import aclosing

import httpx2
import pytest

from infill_lsp.engines.llama_http import LlamaClient

ASK, WAIT = "/completion", "/lora-adapters"


async def paths_asked(slots, wait_status=200):
    """For a finished request, an abandoned one, and two more."""
    paths = []

    def answer(request):
        paths.append(request.url.path)
        events = "".join(f"data: {json.dumps({'stop': stop})}\n\n" for stop in (False, True))
        return httpx2.Response(wait_status if paths[-1] == WAIT else 200, text=events)

    async with httpx2.AsyncClient(
        base_url="http://x", transport=httpx2.MockTransport(answer)
    ) as http:
        client = LlamaClient(http, 512, slots)
        await client.prefill([1])
        async with aclosing(client.complete({"prompt": [1]})) as events:
            await anext(events)
        await client.prefill([1])
        await client.prefill([1])
    return paths


@pytest.mark.parametrize("wait_status", [200, 404])
async def test_with_several_slots_it_waits_only_after_an_abandoned_request(wait_status):
    assert await paths_asked(4, wait_status) == [ASK, ASK, WAIT, ASK, ASK]


async def test_with_one_slot_the_server_does_the_waiting():
    assert await paths_asked(1) == [ASK] * 4
