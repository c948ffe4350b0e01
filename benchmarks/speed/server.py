"""A loopback server in OpenAI's streaming format, which costs far less than any of its clients."""

import asyncio
import json
import re
import threading
import time
from functools import cache

from replies import reply_to

# About four tokens, as a hosted service sends them.
_CHARACTERS_PER_EVENT = 16
_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


@cache
def _response(schema_json: str, model: str) -> bytes:
    text = json.dumps(reply_to(json.loads(schema_json), model), ensure_ascii=False)
    starts = range(0, len(text), _CHARACTERS_PER_EVENT)
    deltas = [{"role": "assistant"}]
    deltas += [{"content": text[at : at + _CHARACTERS_PER_EVENT]} for at in starts]
    events = [{"choices": [{"index": 0, "delta": one, "finish_reason": None}]} for one in deltas]
    events.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
    usage = {"prompt_tokens": 500, "completion_tokens": 100, "total_tokens": 600}
    events.append({"choices": [], "usage": usage})
    about = {"id": "bench", "object": "chat.completion.chunk", "created": 0, "model": model}
    data = [*(json.dumps({**about, **event}) for event in events), "[DONE]"]
    frames = [*(f"data: {one}\n\n".encode() for one in data), b""]
    return _HEAD + b"".join(b"%x\r\n%s\r\n" % (len(frame), frame) for frame in frames)


class Server:
    """Answers each request whole, `latency` seconds after it came, and keeps it with its time."""

    def __init__(self) -> None:
        self.latency = 0.0
        self.requests: list[tuple[float, dict]] = []
        loop = asyncio.new_event_loop()
        starting = asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        port = loop.run_until_complete(starting).sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                body = json.loads(await reader.readexactly(int(_LENGTH.search(head)[1])))
                self.requests.append((time.perf_counter(), body))
                if self.latency:
                    await asyncio.sleep(self.latency)
                schema = body["response_format"]["json_schema"]["schema"]
                writer.write(_response(json.dumps(schema), body["model"]))
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()
