"""A person at an editor, for the tests of next edits."""

from infill_lsp.next_edit.service import NextEdits
from infill_lsp.session.session import Session
from infill_lsp.settings import Settings
from infill_lsp.text.edits import TextEdit, edit_between
from infill_lsp.text.snapshot import Snapshot


class Person:
    def __init__(self, root, files, session=None, **options):
        """The first file is open, and the others are on disk."""
        self.root, self.session = root, session or Session(Settings(work_ahead="always"))
        self.next_edits = NextEdits(self.session, **options)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, "utf-8")
        self.open(next(iter(files)))

    def open(self, name):
        path = self.root / name
        self.key, self.offset = path.as_uri(), 0
        if self.key not in self.session.documents:
            self.session.open(Snapshot(path.read_text("utf-8"), self.key, path, self.root))

    @property
    def text(self):
        return self.session.documents[self.key].snapshot.text

    def text_of(self, name):
        self.open(name)
        return self.text

    def edit(self, edit, **how):
        self.session.edit(self.key, edit, **how)
        self.offset = edit.new_end

    def change(self, old, new):
        """Selects what differs in the first `old`, and types over it key by key."""
        start, edit = self.text.index(old), edit_between(old, new)
        self.edit(TextEdit(start + edit.start, start + edit.end, edit.text[:1]))
        self.type(edit.text[1:])

    def type(self, keys):
        for key in keys:
            erased = key == "\b"
            self.edit(TextEdit(self.offset - erased, self.offset, "" if erased else key))

    async def ask(self):
        if proposal := await self.next_edits.ask(self.key, self.offset):
            self.next_edits.shown(proposal)
        return proposal

    async def offered_line(self):
        proposal = await self.ask()
        return proposal and proposal.lines[1].strip()

    async def tab(self):
        if proposal := await self.ask():
            self.open(proposal.document.path)
            self.edit(proposal.edit)
            self.next_edits.accepted(proposal)
        return proposal

    async def tab_to_the_end(self):
        for count in range(200):
            if not await self.tab():
                return count
        raise AssertionError("The offers never end")
