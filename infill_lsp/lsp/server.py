"""The LSP methods. Each turns its message into a call on the parts around this file."""

import asyncio
import functools
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer

from infill_lsp.lsp.backend import Backend
from infill_lsp.lsp.configuration import SECTION, Configuration
from infill_lsp.lsp.counting import Counting
from infill_lsp.lsp.decoding import request_id_in, uri_in
from infill_lsp.lsp.documents import MAX_CHARACTERS, Documents, Spot, path_of
from infill_lsp.lsp.framing import MAX_MESSAGE_BYTES, TooLarge, read_frames
from infill_lsp.lsp.protocol import InfillProtocol
from infill_lsp.lsp.reporting import Reporter
from infill_lsp.lsp.requests import Requests
from infill_lsp.model.store.locate import list_models

_CONFIGURATION_SECONDS = 2
_TOO_LARGE_REMEDY = "The file gets no suggestions until it is smaller and opened again."


class InfillServer(LanguageServer):
    protocol: InfillProtocol

    def __init__(self) -> None:
        super().__init__("infill-lsp", version("infill-lsp"), protocol_cls=InfillProtocol)
        self._reporter = Reporter(self)
        self._configuration = Configuration(self._reporter)
        self._backend = Backend(self._reporter)
        self._documents = Documents(self._document_too_large)
        self._requests = Requests(self._backend, self._documents.open_files)
        self._counting = Counting()
        self._configuring: asyncio.Task[None] | None = None
        self._has_shut_down = False
        self._logged: set[str] = set()
        self._stop_event: threading.Event = threading.Event()
        self.protocol.fm.builtin_features[types.EXIT] = lambda _: self._stop_event.set()
        handlers: dict[str, Callable[..., Any]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.SHUTDOWN: self._shut_down,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._did_change_configuration,
            types.TEXT_DOCUMENT_DID_OPEN: self._did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._did_change,
            types.TEXT_DOCUMENT_DID_CLOSE: self._did_close,
            "infill/cursor": self._cursor,
            "infill/accepted": self._accepted,
            "infill/models": self._models,
        }
        for method, handler in handlers.items():
            self._handle(method, handler)
        self._handle(
            types.TEXT_DOCUMENT_INLINE_COMPLETION,
            self._inline_completion,
            types.InlineCompletionOptions(),
        )

    def serve(self, stdin: BinaryIO, stdout: BinaryIO) -> int:
        """Returns the exit status. Unlike `start_io`, this stops the engine however it ends."""
        self.protocol.set_writer(StdoutWriter(stdout))
        loop = asyncio.new_event_loop()
        # asyncio's own handler prints the exception, and so perhaps the user's code.
        loop.set_exception_handler(self._task_failed)
        with suppress(BrokenPipeError, KeyboardInterrupt):
            loop.run_until_complete(self._listen(stdin))
        self._counting.flush()
        loop.run_until_complete(self._backend.close())
        return 0 if self._has_shut_down else 1

    def report_server_error(self, error: Exception, source: object) -> None:
        self._log(error)

    def _task_failed(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        error = context.get("exception")
        # anyio raises this, to no effect, when a socket turns ready as its wait is cancelled.
        if error and not isinstance(error, asyncio.InvalidStateError):
            self._log(error)

    def _log(self, error: BaseException) -> None:
        # Only the type: the text of an error can quote the user's code.
        name = type(error).__name__
        # Only once: a pipe that the editor does not read would fill, and block us.
        if name not in self._logged:
            self._logged.add(name)
            print(f"infill-lsp: a message failed with {name}", file=sys.stderr)

    async def _listen(self, stdin: BinaryIO) -> None:
        frames, loop = read_frames(stdin), asyncio.get_running_loop()
        while not self._stop_event.is_set():
            frame = await loop.run_in_executor(self.thread_pool, next, frames, None)
            if frame is None:
                return
            try:
                if isinstance(frame, TooLarge):
                    self._message_too_large(frame.ends)
                else:
                    self.protocol.receive(frame)
            except BrokenPipeError:
                raise
            except Exception as error:
                self._log(error)

    def _message_too_large(self, ends: bytes) -> None:
        cause = f"A message from the editor is larger than {MAX_MESSAGE_BYTES >> 20} MB"
        self._reporter.say_once(f"{cause}. {_TOO_LARGE_REMEDY}")
        if (number := request_id_in(ends)) is not None:
            self.protocol.refuse(number, types.ErrorCodes.InvalidRequest, cause)
        else:
            # It was an edit that we have missed, so our text is no longer the editor's.
            self._close(uri_in(ends))

    def _document_too_large(self, uri: str) -> None:
        name = path.name if (path := path_of(uri)) else "A document"
        self._reporter.say_once(
            f"{name} has more than {MAX_CHARACTERS:,} characters. {_TOO_LARGE_REMEDY}"
        )

    def _handle(self, method: str, handler: Callable[..., Any], options: object = None) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.feature(method, options)(functools.partial(handler))

    def _initialize(self, params: types.InitializeParams) -> None:
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        self._documents.encoding = types.PositionEncodingKind(encoding).value
        self._configuration.set_options(params.initialization_options)
        if self._configuration.settings.popup_completion:
            self._handle(types.TEXT_DOCUMENT_COMPLETION, self._popup, types.CompletionOptions())

    def _initialized(self, params: types.InitializedParams) -> None:
        self._reconfigure(ask=True)

    def _did_change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        section = params.settings.get(SECTION) if isinstance(params.settings, dict) else None
        if section is not None:
            self._configuration.set_section(section)
        self._reconfigure(ask=section is None)

    def _reconfigure(self, *, ask: bool) -> None:
        if self._configuring:
            self._configuring.cancel()
        workspace = self.client_capabilities.workspace
        if ask and workspace and workspace.configuration:
            self._configuring = asyncio.create_task(self._ask_for_settings())
        else:
            self._apply_settings()

    async def _ask_for_settings(self) -> None:
        request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        answer = asyncio.ensure_future(self.workspace_configuration_async(request))
        # A slow editor must not hold up the load; its answer still counts when it comes.
        if not (await asyncio.wait([answer], timeout=_CONFIGURATION_SECONDS))[0]:
            self._apply_settings()
        with suppress(JsonRpcException):
            self._configuration.set_section(next(iter(await answer or ()), None))
        self._apply_settings()

    def _apply_settings(self) -> None:
        self._configuration.report_problems()
        self._backend.configure(self._configuration.settings)

    def _shut_down(self, params: None) -> None:
        self._has_shut_down = True
        self._requests.stop()
        self._counting.flush()

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._requests.changed(params.text_document.uri)
        self._documents.did_open(params.text_document)

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._requests.changed(params.text_document.uri)
        self._documents.did_change(params)

    def _did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._close(params.text_document.uri)

    def _close(self, uri: str) -> None:
        self._requests.changed(uri)
        self._documents.open.pop(uri, None)
        if self._backend.pipeline:
            self._backend.pipeline.forget(uri)

    def _spot(
        self,
        uri: str,
        position: types.Position,
        selection: types.SelectedCompletionInfo | None = None,
    ) -> Spot | None:
        uris = [*self.workspace.folders, self.workspace.root_uri or ""]
        roots: list[Path] = [root for root in map(path_of, uris) if root]
        return self._documents.spot(uri, position, roots, selection)

    async def _inline_completion(
        self, params: types.InlineCompletionParams
    ) -> list[types.InlineCompletionItem]:
        uri, context = params.text_document.uri, params.context
        spot = self._spot(uri, params.position, context.selected_completion_info)
        if spot is None:
            return []
        invoked = context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        task = self._requests.start(spot.cursor, invoked=invoked)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        if task.cancelled():
            return []
        outcome = task.result()
        best = outcome.completions[0].text if outcome.completions else ""
        self._counting.answered(spot.cursor.language, best)
        self.protocol.notify(
            "infill/outcome",
            {
                "waitMs": outcome.wait_ms,
                "evaluatedTokens": outcome.evaluated_tokens,
                "engineMs": outcome.engine_ms,
                "reason": outcome.reason,
            },
        )
        return [spot.inline_item(completion) for completion in outcome.completions]

    async def _popup(self, params: types.CompletionParams) -> types.CompletionList:
        items = []
        if spot := self._spot(params.text_document.uri, params.position):
            task = self._requests.start(spot.cursor, invoked=False)
            # After the time limit it runs on, so that asking again finds it in the cache.
            await asyncio.wait([task], timeout=self._configuration.settings.popup_timeout_ms / 1000)
            if task.done() and not task.cancelled():
                items = [spot.popup_item(completion) for completion in task.result().completions]
        return types.CompletionList(is_incomplete=True, items=items)

    def _cursor(self, params: Any) -> None:
        position = types.Position(params.position.line, params.position.character)
        uri = params.textDocument.uri

        def prepared(snippets: int) -> None:
            done = {"textDocument": {"uri": uri}, "snippets": snippets}
            self.protocol.notify("infill/prepared", done)

        if spot := self._spot(uri, position):
            self._requests.prepare(spot.cursor, prepared)

    def _accepted(self, params: Any) -> None:
        partial = getattr(params, "partial", False) is True
        self._counting.accepted(max(0, int(params.characters)), partial=partial)

    async def _models(self, params: object) -> list[dict[str, object]]:
        return [
            {"name": row.name, "description": row.description, "onDisk": row.path is not None}
            for row in await asyncio.to_thread(list_models)
        ]
