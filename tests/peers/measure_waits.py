"""Times each key with and without another language server. See docs/figures.md.

    python tests/peers/measure_waits.py --model MODEL.gguf python=REPO typescript=REPO

pyright-langserver and typescript-language-server must be on the PATH, and the machine idle. Each
arm has an infill server of its own with default settings, and the arms type each passage in turn.
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from member_sites import ACCESS
from real_peer import real_peer
from support.lsp_client import offset_at

from infill_lsp.bench.client import AUTOMATIC, open_client, position, span
from infill_lsp.bench.waits.episodes import sample_episodes
from infill_lsp.syntax.languages import language_of_file
from infill_lsp.syntax.literals import Kind
from infill_lsp.syntax.outline import Outline
from infill_lsp.text.edits import edit_between
from infill_lsp.text.snapshot import Snapshot

ARMS = ("without", "with")
SECONDS_A_KEY = 0.15
LINES_A_PASSAGE = 3
LINES_IN_VIEW = 40
DRAWS_A_FILE = 5
CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Editor:
    """Tells an infill server of each key, and answers its questions from the peer."""

    def __init__(self, peer):
        self.peer, self.client = peer, None
        self.document, self.offset, self.version = None, 0, 0
        self.asking_again = None
        self.lists = 0

    async def open(self, document, offset):
        """Returns when the prompt is ready, as it is for a user who has read the place."""
        self.document, self.offset = document, offset
        self.client.handlers["infill/refresh"] = self._ask_again
        item = {**self._name(), "languageId": document.language, "text": document.text}
        self.client.notify("textDocument/didOpen", {"textDocument": item})
        text, line = document.text, document.text.count("\n", 0, offset)
        ends = max(0, line - LINES_IN_VIEW // 2), min(text.count("\n"), line + LINES_IN_VIEW // 2)
        start, end = ({"line": one, "character": 0} for one in ends)
        await self.client.prepare({**self._place(), "visibleRange": {"start": start, "end": end}})

    def close(self):
        self.client.handlers.pop("infill/refresh")
        self.client.notify("textDocument/didClose", {"textDocument": self._name()})
        self.peer.close(self.document.key)

    async def press(self, text, offset):
        """Makes a key's change, and returns the milliseconds until its answer."""
        if self.asking_again:
            self.asking_again.cancel()
        before, started = self.document.text, time.perf_counter()
        self.offset = offset
        if text != before:
            edit = edit_between(before, text)
            self.document, self.version = self.document.edited(edit), self.version + 1
            change = {"range": span(before, edit.start, edit.end), "text": edit.text}
            changed = {"textDocument": self._name(), "contentChanges": [change]}
            self.client.notify("textDocument/didChange", changed)
        await self._ask()
        return (time.perf_counter() - started) * 1000

    async def answer(self, question):
        if question["textDocument"] != self._name():
            return None
        place = self.document, offset_at(self.document.text, question["position"], "utf-32")
        if question["method"] == "members":
            members = await self.peer.members(*place)
            self.lists += bool(members.names)
            return {"names": sorted(members.names), "complete": members.is_complete}
        if question["method"] == "signature":
            label = await self.peer.signature(*place)
            return label and {"label": label}
        is_type = question["method"] == "typeDefinition"
        found = await (self.peer.type_definitions if is_type else self.peer.definitions)(*place)
        return {"locations": [{"uri": o.key, "range": {"start": {"line": o.line}}} for o in found]}

    async def _ask(self):
        asked = {**self._place(), "context": AUTOMATIC}
        await self.client.request("textDocument/inlineCompletion", asked, cancels=True)

    def _ask_again(self, _):
        self.asking_again = asyncio.create_task(self._ask())

    def _name(self):
        return {"uri": self.document.key, "version": self.version}

    def _place(self):
        return {"textDocument": self._name(), "position": position(self.document.text, self.offset)}


def is_product_code(episode):
    outline = Outline("\n".join(episode.lines), language_of_file(episode.path.name))
    kind = outline.kind_at(episode.line_start(episode.typed.start).offset)
    return kind is Kind.CODE and ".test." not in episode.path.name


def draw_passages(root, count, seed):
    """Of the passages drawn, those with the most member accesses for their length, one a file."""

    def density(episode):
        typed = "\n".join(episode.lines[number].strip() for number in episode.typed)
        return len(ACCESS.findall(typed)) / len(typed)

    seeds = range(seed * DRAWS_A_FILE, (seed + 1) * DRAWS_A_FILE)
    drawn = [
        one for n in seeds for one in sample_episodes([root / "src"], 1000, LINES_A_PASSAGE, n)
    ]
    best = {one.path: one for one in sorted(filter(is_product_code, drawn), key=density)}
    return sorted(best.values(), key=density, reverse=True)[:count]


def texts_while_typing(episode):
    """The text and the cursor after each key, in an editor that indents and closes brackets."""
    for number in episode.typed:
        line, closers = episode.lines[number], ""
        for column in range(episode.indent(number), len(line) + 1):
            cursor, key = episode.typing(number, column), line[column - 1 : column]
            closers = CLOSERS.get(key, "") + closers.removeprefix(key)
            kept = closers if column < len(line) else ""
            yield cursor.text[: cursor.offset] + kept + cursor.text[cursor.offset :], cursor.offset


async def type_passage(editor, episode, root, language):
    """For each key, whether it is the dot of an access, and its wait. No key goes unanswered."""
    (text, offset), *keys = texts_while_typing(episode)
    await editor.open(Snapshot(text, episode.path.as_uri(), episode.path, root, language), offset)
    whole, waits = "\n".join(episode.lines), []
    for text, offset in keys:
        wait = await editor.press(text, offset)
        waits.append((bool(ACCESS.match(whole, offset - 1)), wait))
        await asyncio.sleep(SECONDS_A_KEY - wait / 1000)
    editor.close()
    return waits


def report(label, waits):
    print(f"{label}: {len(waits['with'])} keys")
    for arm in ARMS:
        tenths = statistics.quantiles(waits[arm], n=10)
        print(f"  {arm:8} median {tenths[4]:.1f} ms, 90th percentile {tenths[8]:.0f} ms")


async def main(options):
    keys, settings = {arm: [] for arm in ARMS}, {"model": str(options.model)}
    for language, _, folder in (one.partition("=") for one in options.repositories):
        root = Path(folder).resolve()
        passages = draw_passages(root, options.passages, options.seed)
        async with AsyncExitStack() as stack:
            peer = await stack.enter_async_context(real_peer(language, root))
            editors = {arm: Editor(peer) for arm in ARMS}
            for arm, editor in editors.items():
                home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                ask_peer = editor.answer if arm == "with" else None
                opening = open_client(settings, [root], home, ask_peer=ask_peer)
                editor.client = await stack.enter_async_context(opening)
            for turn, episode in enumerate(passages):
                for arm in ARMS[::-1] if turn % 2 else ARMS:
                    waits = await type_passage(editors[arm], episode, root, language)
                    print(arm, episode.path.name, waits, file=sys.stderr, flush=True)
                    keys[arm] += waits
            print(f"{language}: {editors['with'].lists} lists of members were given")
    report("All", {arm: [wait for _, wait in keys[arm]] for arm in ARMS})
    report("The dot", {arm: [wait for is_dot, wait in keys[arm] if is_dot] for arm in ARMS})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", metavar="LANGUAGE=FOLDER")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--passages", type=int, default=3, help="for each repository")
    parser.add_argument("--seed", type=int, default=0)
    asyncio.run(main(parser.parse_args()))
