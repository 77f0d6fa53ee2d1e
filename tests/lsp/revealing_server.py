"""The real server, with one more request: `test/text` gives its copy of a document."""

from infill_lsp.lsp import main, server


class RevealingServer(server.InfillServer):
    def __init__(self):
        super().__init__()
        self._handle("test/text", self._text)

    def _text(self, params):
        lines = self._documents.open[params.uri].lines
        text = self._session.documents[params.uri].snapshot.text
        return [text, lines.offset_at(*params.position), lines.size]


if __name__ == "__main__":
    server.InfillServer = RevealingServer
    main.main()
