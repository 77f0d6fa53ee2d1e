"""Model-written cases, by kind: a buffer, what the model says, and the buffer after accepting."""

import json
from pathlib import Path

import pytest
from support.scripted import accept, cursor_in, scripted_session

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).parent.glob("*cases.jsonl"))
    for line in path.read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}, {case['file']}")
async def test_case(case):
    says = case["says"]
    if not isinstance(says, str):
        says = [part if isinstance(part, str) else tuple(part) for part in says]
    cursor = cursor_in(case["buffer"], case["file"])
    session = scripted_session(says, **{"min_confidence": 0.5, **case.get("settings", {})})
    (completion,) = await session.suggest(cursor, invoked=case["invoked"])
    result = accept(cursor, completion) if completion.text else None
    assert result in [case["want"], *case.get("also", [])], (case["buffer"], says, completion.stop)
