"""The JSON objects in a response: server-sent events, JSON lines, or one whole document."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import Any

import httpx
from httpx_sse import EventSource

from protorun import CallError
from protorun_plugins.runtimes.http.failures import Refusal

# Far beyond any model's output, so only a server gone wrong reaches it.
_MOST_BYTES = 256 * 2**20
_MOST_ERROR_BYTES = 2**16


class _Watched(httpx.AsyncByteStream):
    """Any bytes show that the server is alive, its comments and hidden reasoning included."""

    def __init__(self, stream: Any, alive: Callable[[], None]) -> None:
        self._stream, self._alive = stream, alive

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for data in self._stream:
            if (size := size + len(data)) > _MOST_BYTES:
                raise CallError("The reply does not end.", "Set `max_tokens` for the runtime.")
            self._alive()
            yield data

    async def aclose(self) -> None:
        await self._stream.aclose()


async def chunks(
    response: httpx.Response, alive: Callable[[], None]
) -> AsyncGenerator[dict[str, Any], None]:
    """Raises Refusal for an error from the service, and ValueError for what is not JSON."""
    alive()
    response.stream = _Watched(response.stream, alive)
    response.encoding = "utf-8"
    if not response.is_success:
        raise Refusal(response.status_code, await _start_of(response), response.headers)
    async with aclosing(_documents(response)) as documents:
        async for document in documents:
            if not document.strip():
                continue
            try:
                found = json.loads(document)
            except ValueError:
                kind = response.headers.get("content-type", "no content type")
                raise ValueError(f"it is not JSON ({kind})") from None
            for chunk in found if isinstance(found, list) else [found]:
                if chunk.get("error"):
                    raise Refusal.within(chunk)
                yield chunk


async def _start_of(response: httpx.Response) -> str:
    body = b""
    async for data in response.aiter_bytes():
        if len(body := body + data) > _MOST_ERROR_BYTES:
            break
    return body[:_MOST_ERROR_BYTES].decode(errors="replace")


async def _documents(response: httpx.Response) -> AsyncGenerator[str | bytes, None]:
    kind = response.headers.get("content-type", "")
    if "text/event-stream" in kind:
        async with aclosing(EventSource(response).aiter_sse()) as events:
            async for event in events:
                yield '{"ended": true}' if event.data.strip() == "[DONE]" else event.data
    elif "ndjson" in kind:
        # Not `aiter_lines`, which also splits at U+2028 inside a string.
        rest = b""
        async for data in response.aiter_bytes():
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                yield line
        yield rest
    else:
        # A gateway that buffers may send a whole reply, or a stream under the wrong type.
        whole = await response.aread()
        try:
            json.loads(whole)
        except ValueError:
            for line in whole.split(b"\n"):
                if not line.startswith((b":", b"event:", b"id:", b"data: [DONE]")):
                    yield line.removeprefix(b"data:")
        else:
            yield whole
