"""Draws member accesses from a repository, half of them of libraries."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace

from infill_lsp.syntax.languages import language_of_file
from infill_lsp.syntax.literals import Kind
from infill_lsp.syntax.outline import Outline
from infill_lsp.text.snapshot import Snapshot

ENDINGS = {"python": ".py", "typescript": ".ts"}
ACCESS = re.compile(r"(?<=[\w)\]])\.([^\W\d]\w*)")
IMPORT = re.compile(r"\s*(?:from|import) ")
# One popular name, such as `t.Any`, must not fill the sample.
MAX_OF_A_NAME = 2


@dataclass(frozen=True)
class MemberSite:
    whole: Snapshot
    typed: Snapshot
    """The file as it is while the line is typed: up to the dot, and then only its closers."""
    offset: int
    name: str
    is_library: bool

    def with_name(self, name):
        text = self.whole.text
        return replace(
            self.whole, text=text[: self.offset] + name + text[self.offset + len(self.name) :]
        )


def read_sources(root, language):
    paths = sorted((root / "src").rglob(f"*{ENDINGS[language]}"))
    paths = [path for path in paths if not re.search(r"\.(test|d)\.ts$", path.name)]
    return {path: path.read_text("utf-8") for path in paths}


async def draw_sites(peer, root, language, count, seed):
    """A site counts if the server finds its member's definition, which tells whose it is."""
    texts = read_sources(root, language)
    found = [(path, one) for path, text in texts.items() for one in ACCESS.finditer(text)]
    random.Random(seed).shuffle(found)
    sites, names, kinds = [], Counter(), Counter()
    for path, access in found:
        text, (start, end), name = texts[path], access.span(1), access[1]
        line_start, line_end = text.rfind("\n", 0, start) + 1, (text + "\n").index("\n", start)
        if names[name] >= MAX_OF_A_NAME or IMPORT.match(text, line_start):
            continue
        outline = Outline(text, language_of_file(path.name))
        if outline.kind_at(start) is not Kind.CODE:
            continue
        whole = Snapshot(text, path.as_uri(), path, root, language)
        definitions = await peer.definitions(whole, start)
        peer.close(whole.key)
        is_library = any(not one.path.is_relative_to(root) for one in definitions)
        if not definitions or kinds[is_library] >= count // 2:
            continue
        # The line keeps the closers of what is open at the dot, and the openers of what goes on.
        ends = sorted(b - 1 for a, b in outline.pairs if a < start and end < b <= line_end)
        opens = [a for a, b in outline.pairs if end <= a < line_end < b]
        rest = "".join(text[at] for at in sorted(ends + opens))
        rest += ":" * (language == "python" and text[:line_end].endswith(":"))
        typed = replace(whole, text=text[:start] + rest + text[line_end:])
        sites.append(MemberSite(whole, typed, start, name, is_library))
        names[name] += 1
        kinds[is_library] += 1
        if len(sites) >= count // 2 * 2:
            break
    return sorted(sites, key=lambda site: (site.whole.key, site.offset))
