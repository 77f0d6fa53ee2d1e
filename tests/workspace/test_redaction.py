"""The keys here are random, and are put together so that no scanner takes them for real."""

import base64
import random
import string

import pytest

from infill_lsp.workspace.workspace import Workspace

redact = Workspace.redact
chance = random.Random(0)


def noise(count, letters=string.ascii_letters + string.digits):
    return "".join(chance.choices(letters, k=count))


BODY = base64.encodebytes(chance.randbytes(240)).decode().split()
KEY = ["-----BEGIN RSA PRIVATE " + "KEY-----", *BODY, "-----END RSA PRIVATE " + "KEY-----"]


@pytest.mark.parametrize(
    "token",
    [
        "AKIA" + noise(16, string.ascii_uppercase),
        "AIza" + noise(35),
        "ghp_" + noise(36),
        "github_pat_" + noise(82),
        "glpat-" + noise(20),
        "xoxb-" + noise(40),
        "sk-" + noise(48),
        "sk-ant-api03-" + noise(90),
        "sk_live_" + noise(24),
        "hf_" + noise(34),
        "npm_" + noise(36),
        f"eyJ{noise(20)}.eyJ{noise(40)}.{noise(43)}",
        f"postgres://app:{noise(9)}@db/shop",
        f"redis://:{noise(9)}@cache",
        "aws_secret_access_key=" + noise(40),
        "Bearer 7" + noise(30),
        "\\n".join(KEY),
    ],
    ids=lambda token: token[:8],
)
def test_the_line_is_emptied_and_the_others_keep_their_numbers(token):
    assert redact(f'a = 1\nb = "{token}"\nc = 3') == "a = 1\n\nc = 3"
    assert redact(token) == ""


@pytest.mark.parametrize("form", ["{}", '    "{}\\n" +', "// {}", "{}\r"])
@pytest.mark.parametrize("part", [KEY, KEY[:-1], KEY[1:], KEY[1:3]])
def test_a_private_key_goes_whole_even_from_a_fragment(form, part):
    lines = ["a = 1", *map(form.format, part), "c = 3"]
    assert redact("\n".join(lines)).split("\n") == ["a = 1", *[""] * len(part), "c = 3"]


def test_code_that_only_handles_secrets_stays():
    text = f"""
token = os.environ["GITHUB_TOKEN"]
url = f"postgres://{{user}}:{{password}}@{{host}}/shop"
dsn = "mysql://%s:%s@db" % login
base = "http://localhost:8080/users/@me"
headers = {{"Authorization": f"Bearer {{token}}"}}
name = "task-{noise(24)}"
digests = [
    "{noise(64, "0123456789abcdef")}",
]
"""
    assert redact(text) == text


def test_a_header_alone_takes_no_code_with_it():
    assert redact(f'if text.startswith("{KEY[0]}"):\n    load(text)\n') == "\n    load(text)\n"


def test_a_long_line_is_cut_after_it_was_searched():
    assert redact("a" * 30_000 + "\nb") == "a" * 1000 + "\nb"
    assert redact(" " * 990 + "ghp_" + noise(36)) == ""
