"""Takes out of a quoted text what no model should get. Line numbers stay as they are."""

import re

# Some tokenizers crash on one very long word.
LONGEST_LINE = 1000

_MOST_KEY_LINES = 400

# Each form begins with fixed text, which the search skips to quickly.
_TOKENS = [
    re.compile(form, re.ASCII)
    for form in (
        r"A(?:KIA|SIA)[A-Z0-9]{16}\b",  # AWS
        r"AIza[\w-]{35}",  # Google
        r"GOCSPX-[\w-]{20}",
        r"ya29\.[\w-]{20}",
        r"AccountKey=[A-Za-z0-9+/]{40}",  # Azure
        r"gh[pousr]_[A-Za-z0-9]{30}",  # GitHub
        r"github_pat_\w{30}",
        r"gl(?:pat|ptt|rt|dt)-[\w-]{20}",  # GitLab
        r"xox[abeprs]-[A-Za-z0-9-]{10}",  # Slack
        r"xapp-\d-[A-Za-z0-9-]{10}",
        r"hooks\.slack\.com/services/\w+/\w+/\w",
        r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{20}",
        r"sk-(?<![\w-]sk-)(?:(?:proj|ant|or|svcacct|admin)-[\w-]{20}|[A-Za-z0-9]{20})",  # OpenAI
        r"k_(?<=\b[sr]k_)(?:live|test)_[A-Za-z0-9]{16}",  # Stripe
        r"whsec_[A-Za-z0-9+/]{24}",
        r"hf_(?<!\whf_)[A-Za-z0-9]{30}",  # Hugging Face
        r"gsk_[A-Za-z0-9]{40}",  # Groq
        r"npm_[A-Za-z0-9]{36}",
        r"pypi-Ag[\w-]{40}",
        r"dckr_pat_[\w-]{20}",  # Docker
        r"do[opr]_v1_[a-f0-9]{64}",  # DigitalOcean
        r"dapi[a-f0-9]{32}",  # Databricks
        r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",  # Shopify
        r"SG\.[\w-]{16,32}\.[\w-]{32}",  # SendGrid
        r":AA(?<=\d{8}:AA)[\w-]{32}",  # Telegram
        r"hv[sb]\.[\w-]{24}(?<![a-z_]{12})",  # Vault
        r"AGE-SECRET-KEY-1[A-Z0-9]{50}",
        r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.",  # JSON Web Token
        r"Bearer (?=[\w.~+/-]{0,40}\d)[\w.~+/-]{20}",
        r"secret_?[aA]ccess_?[kK]ey\W{1,8}[A-Za-z0-9+/]{40}",
        r"SECRET_ACCESS_KEY\W{1,8}[A-Za-z0-9+/]{40}",
        # A password in a URL, unless a variable stands for it.
        r"://[^\s/:@'\"]{0,100}:(?![$<{]|%[sv(]|#\{)[^\s/@'\"]{1,200}@",
    )
]
_KEY_EDGE = re.compile(r"---- ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY")
# The body of a key, for a text that lacks its first or last line.
_KEY_BODY = re.compile(
    r"\n[^\w\n]{0,40}+(?=[A-Za-z0-9+/]{60,76}={0,2}(?:\\r)?(?:\\n)?[^\w\n]{0,8}(?![^\n]))"
    r"(?=.*[a-z])(?=.*[G-Z])(?=.*\d)"
)
_KEY_REST = re.compile(r"\W{0,40}+[A-Za-z0-9+/]+={0,2}(?:\\r)?(?:\\n)?\W{0,8}")


def redact(text: str) -> str:
    """Empties each line that holds a key or a token, and cuts the end off each over-long one."""
    lines = text.split("\n")
    secret = _key_blocks(lines) if "PRIVATE KEY" in text else set()
    for form in _TOKENS:
        secret.update(_lines_with(form, text))
    secret.update(_lines_with(_KEY_BODY, "\n" + text))
    return "\n".join(
        "" if number in secret else line[:LONGEST_LINE] for number, line in enumerate(lines)
    )


def _lines_with(form: re.Pattern[str], text: str) -> list[int]:
    numbers, number, offset = [], 0, 0
    for match in form.finditer(text):
        number += text.count("\n", offset, match.start())
        offset = match.start()
        numbers.append(number)
    return numbers


def _key_blocks(lines: list[str]) -> set[int]:
    edges = [(n, edge) for n, line in enumerate(lines) for edge in _KEY_EDGE.findall(line)]
    found: set[int] = set()
    for index, (number, edge) in enumerate(edges):
        found.add(number)
        step = 1 if edge == "BEGIN" else -1
        other, other_edge = edges[index + step] if 0 <= index + step < len(edges) else (0, edge)
        if other_edge != edge and abs(other - number) <= _MOST_KEY_LINES:
            found.update(range(number, other, step))
            continue
        while 0 <= (number := number + step) < len(lines) and _KEY_REST.fullmatch(lines[number]):
            found.add(number)
    return found
