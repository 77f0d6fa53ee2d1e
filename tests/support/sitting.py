"""What an editor does in a project, and what an engine then has received."""

import json


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def rest(buffer, **more):
    """Until the whole prompt is prepared."""
    client, since = buffer.client, len(buffer.client.messages)
    client.notify(
        "infill/cursor", textDocument={"uri": buffer.uri}, position=buffer.position(), **more
    )
    client.wait_for(lambda message: message.get("method") == "infill/prepared", since)


def _as_text(body):
    prompt = body.get("prompt")
    if isinstance(prompt, list):
        return bytes(token for token in prompt if token < 256).decode(errors="replace")
    return prompt or json.dumps(body)


def received(stand_in, since=0):
    return "\n".join(_as_text(body) for _, body in stand_in.requests[since:])


def last_prompt(stand_in):
    return _as_text(stand_in.streamed[-1])
