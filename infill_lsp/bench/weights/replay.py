"""Types commits again with no clock, and yields what is known at every key."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from itertools import groupby

from infill_lsp.bench.commits.offline import TypingSite
from infill_lsp.decision.estimator import Estimator
from infill_lsp.engines.protocol import Sampling
from infill_lsp.predictor.predictor import Predictor, Statistics
from infill_lsp.prompt.builder import Prompt, build_prompt
from infill_lsp.prompt.layout import Surroundings
from infill_lsp.session.model import Model
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.suggest.mixing import Mixer
from infill_lsp.suggest.reader import Reader
from infill_lsp.suggest.steering import steered
from infill_lsp.syntax.document import DocumentSyntax
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

# A reply is read to the end of a long line at most.
_MOST_TOKENS = 40
# A reply may run on into the text below the site, of which this much is compared with it.
_CHARACTERS_BELOW = 200


@dataclass(frozen=True)
class Key:
    """The moment before a key, when `at` characters of the site are typed."""

    site: TypingSite
    at: int
    context: CursorContext
    statistics: Statistics

    @property
    def future(self) -> str:
        """The text that will follow the cursor once the site is typed."""
        return self.site.site.wanted[self.at :] + self.site.site.below[:_CHARACTERS_BELOW]


def keys(sites: Iterable[TypingSite]) -> Iterator[Key]:
    for _, of_commit in groupby(sites, key=lambda site: site.commit.id):
        workspace = Workspace()
        predictor = Predictor(workspace)
        for site in of_commit:
            predictor.build(site.cursor())
            syntax = DocumentSyntax()
            for at, snapshot in _snapshots(site):
                workspace.update(snapshot)
                cursor = snapshot.cursor(len(site.site.above) + at)
                context = CursorContext(cursor, False, syntax)
                yield Key(site, at, context, predictor.at(cursor, cursor.offset))


async def prompts(model: Model, sites: Iterable[TypingSite]) -> AsyncIterator[tuple[Key, Prompt]]:
    """Within a site, all prompts begin at the same line, so the engine has little to evaluate."""
    last_site, start = None, None
    for key in keys(sites):
        if key.site is not last_site:
            last_site, start = key.site, None
        around = Surroundings(key.site.commit.file)
        prompt, _ = await build_prompt(key.context.cursor, model.form, around, start=start)
        start = prompt.window.start
        yield key, prompt


async def reply(model: Model, key: Key, prompt: Prompt, estimator: Estimator) -> Reader:
    mixer, healed = Mixer(key.context, estimator, key.statistics), prompt.constraint
    reader = Reader(mixer, model.form, model.settings, healed)
    stream = steered(
        model.engine, model.encoder, prompt.tokens, _MOST_TOKENS, healed, Sampling(), mixer.prefer
    )
    async with aclosing(stream):
        async for step in stream:
            if reader.take(step):
                break
    return reader


def _snapshots(site: TypingSite) -> Iterator[tuple[int, Snapshot]]:
    """The document before each key, with the history of the edits that led to it."""
    snapshot = Snapshot.of(site.commit.cursor(site.root, site.commit.text, 0))
    for edit in site.edits:
        snapshot = snapshot.edited(edit)
    plan = site.site
    for at in range(plan.stop):
        if plan.keys(at, at + 1):
            yield at, snapshot
        if not len(plan.part) <= at < len(plan.part + plan.right):
            offset = len(plan.above) + at
            snapshot = snapshot.edited(TextEdit(offset, offset, plan.wanted[at]))
