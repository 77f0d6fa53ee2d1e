"""HTTP/1.1 for httpx, made for requests that are cancelled at every keystroke.

httpx's own transport leaks a connection when a request is cancelled at the wrong moment, and hangs
once it has lost a hundred. Here a cancellation closes the socket at once, without awaiting.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

import h11
import httpx

_READ_BYTES = 1 << 16
_DEFAULT_PORTS = {"http": 80, "https": 443}


class _Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.http = h11.Connection(h11.CLIENT)
        self._reader = reader
        self._writer = writer

    def send(self, request: httpx.Request) -> None:
        head = h11.Request(
            method=request.method, target=request.url.raw_path, headers=request.headers.raw
        )
        events = (head, h11.Data(request.content), h11.EndOfMessage())
        self._writer.write(b"".join(self.http.send(event) or b"" for event in events))

    async def receive(self, seconds: float | None) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            async with asyncio.timeout(seconds):
                self.http.receive_data(await self._reader.read(_READ_BYTES))
        return event

    def close(self) -> None:
        self._writer.transport.abort()

    @contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, TimeoutError):
                raise httpx.ReadTimeout("no answer") from None
            if isinstance(error, OSError | h11.ProtocolError):
                raise httpx.ReadError(type(error).__name__) from None
            raise


class Transport(httpx.AsyncBaseTransport):
    """For one server. It keeps one connection open between requests, if the server lets it."""

    def __init__(self, *, socket: str | None = None, tls: ssl.SSLContext | None = None) -> None:
        self._socket = socket
        self._tls = tls
        self._idle: _Connection | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        idle, self._idle = self._idle, None
        if idle:
            # The server may have dropped it. None of our requests is harmed by being sent twice.
            with suppress(httpx.ReadError):
                return await self._exchange(idle, request)
        return await self._exchange(await self._connect(request), request)

    async def aclose(self) -> None:
        if self._idle:
            self._idle.close()
        self._idle = None

    def release(self, connection: _Connection) -> None:
        is_done = connection.http.our_state is connection.http.their_state is h11.DONE
        if is_done and self._idle is None:
            connection.http.start_next_cycle()
            self._idle = connection
        else:
            connection.close()

    async def _connect(self, request: httpx.Request) -> _Connection:
        url = request.url
        try:
            async with asyncio.timeout(request.extensions["timeout"]["connect"]):
                if self._socket:
                    return _Connection(*await asyncio.open_unix_connection(self._socket))
                host, port = url.raw_host.decode(), url.port or _DEFAULT_PORTS[url.scheme]
                tls = (self._tls or True) if url.scheme == "https" else None
                return _Connection(*await asyncio.open_connection(host, port, ssl=tls))
        except TimeoutError:
            raise httpx.ConnectTimeout("no answer") from None
        except OSError as error:
            raise httpx.ConnectError(str(error)) from None

    async def _exchange(self, connection: _Connection, request: httpx.Request) -> httpx.Response:
        seconds = request.extensions["timeout"]["read"]
        with connection.closed_on_failure():
            connection.send(request)
            while isinstance(head := await connection.receive(seconds), h11.InformationalResponse):
                pass
            if not isinstance(head, h11.Response):
                raise ConnectionError
        body = _Body(self, connection, seconds)
        return httpx.Response(head.status_code, headers=head.headers.raw_items(), stream=body)


class _Body(httpx.AsyncByteStream):
    def __init__(
        self, transport: Transport, connection: _Connection, seconds: float | None
    ) -> None:
        self._transport = transport
        self._connection = connection
        self._seconds = seconds

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while True:
            with self._connection.closed_on_failure():
                event = await self._connection.receive(self._seconds)
            if not isinstance(event, h11.Data):
                return
            yield bytes(event.data)

    async def aclose(self) -> None:
        self._transport.release(self._connection)
