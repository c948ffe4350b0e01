"""An OpenAI-format server on 127.0.0.1 that keeps every request it receives."""

import json
import threading
from dataclasses import dataclass, field

from support.examples import example_of
from support.serving import Handler, Server


@dataclass
class Received:
    number: int
    headers: dict
    body: dict

    @property
    def model(self):
        return self.body.get("model")

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass
class Raw:
    """A response sent exactly as given."""

    status: int
    body: str
    headers: dict = field(default_factory=dict)


@dataclass
class Held:
    """A reply whose second half is not sent until `release`, an Event, is set."""

    text: str
    release: threading.Event


def sse(*chunks, done=True):
    lines = [f"data: {json.dumps(chunk)}\n\n" for chunk in chunks]
    body = "".join(lines) + ("data: [DONE]\n\n" if done else "")
    return Raw(200, body, {"Content-Type": "text/event-stream"})


def streamed(text, finish="stop", model=None):
    half = len(text) // 2
    return sse(
        {"model": model, "choices": [{"delta": {"content": text[:half]}}]},
        {"choices": [{"delta": {"content": text[half:]}, "finish_reason": finish}]},
        {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}},
    )


def fitting_reply(request):
    marker = f"reply{request.number}"
    return example_of(request.schema, marker, items=3) if request.schema else marker


class Loopback(Server):
    """Set `respond` to a function from a Received to text, JSON data or a Raw."""

    def __init__(self):
        super().__init__(_Handler)
        self.requests = []
        self.respond = fitting_reply
        self.lock = threading.Lock()
        self.url += "/v1"


class _Handler(Handler):
    def do_POST(self):
        body = self.read_json()
        with self.server.lock:
            request = Received(len(self.server.requests) + 1, dict(self.headers), body)
            self.server.requests.append(request)
        answer = self.server.respond(request)
        if isinstance(answer, Held):
            data = streamed(answer.text, model=request.model).body.encode()
            first, gap, rest = data.partition(b"\n\n")
            headers = {"Content-Type": "text/event-stream", "Content-Length": len(data)}
            self.start_response(200, headers)
            self.wfile.write(first + gap)
            while not (answer.release.wait(0.02) or self.server.closing.is_set()):
                pass
            self.wfile.write(rest)
            return
        if not isinstance(answer, Raw):
            text = answer if isinstance(answer, str) else json.dumps(answer)
            answer = streamed(text, model=request.model)
        data = answer.body.encode()
        self.start_response(answer.status, {**answer.headers, "Content-Length": len(data)})
        self.wfile.write(data)
