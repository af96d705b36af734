"""The connections under the OpenAI client: aiohttp's, with a way to leave a stream unread."""

import asyncio
from collections.abc import AsyncIterator
from functools import cache, cached_property, partial
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10)  # the model client watches for silence


class Transport(httpx2.AsyncBaseTransport):
    """`await response.extensions["pause"](seconds)` lets chunks gather in the kernel's buffer.

    Merely sleeping would not do. aiohttp would still wake for each chunk, and would drop those
    that it held if the connection then broke.
    """

    def __init__(self) -> None:
        self._tls = httpx2.create_ssl_context()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made on first use, since it needs the running loop."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=5, ssl=self._tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=_TIMEOUT,
            auto_decompress=False,
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            response = await self._session.request(
                request.method,
                str(request.url),
                headers=request.headers.multi_items(),
                data=await request.aread(),
                allow_redirects=False,
                proxy=_proxy_for(request.url.scheme, request.url.host),
            )
        except aiohttp.ClientError as error:
            raise httpx2.ConnectError(type(error).__name__) from error
        return httpx2.Response(
            response.status,
            headers=response.raw_headers,
            stream=_Body(response),
            extensions={"pause": partial(_pause, response)},
        )

    async def aclose(self) -> None:
        await self._session.close()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while received := await self._response.content.readany():
                yield received
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(type(error).__name__) from error

    async def aclose(self) -> None:
        self._response.release()  # a connection with more to come is closed, not kept


async def _pause(response: aiohttp.ClientResponse, seconds: float) -> None:
    socket = response.connection and response.connection.transport
    if socket and not socket.is_closing():
        socket.pause_reading()
        try:
            await asyncio.sleep(seconds)
        finally:
            if not socket.is_closing():
                socket.resume_reading()


@cache
def _proxy_for(scheme: str, host: str) -> str | None:
    """From the environment. The embedded model's address never goes by a proxy."""
    proxies = {} if host == "127.0.0.1" or proxy_bypass(host) else getproxies()
    return proxies.get(scheme) or proxies.get("all")
