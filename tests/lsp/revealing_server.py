"""The real server, with one more request: `test/text` gives its copy of a document."""

from infill_lsp.lsp import main, server


class RevealingServer(server.InfillServer):
    def __init__(self):
        super().__init__()
        self._handle("test/text", self._text)

    def _text(self, params):
        document = self._documents.open[params.uri].document
        return [*document.text_and_offset(*params.position), document.size]


if __name__ == "__main__":
    server.InfillServer = RevealingServer
    main.main()
