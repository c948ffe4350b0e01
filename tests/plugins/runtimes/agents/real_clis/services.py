"""A loopback server that answers in Anthropic's Messages and OpenAI's Responses formats."""

import base64
import json
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.loopback import Raw


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        """Newer OpenAI models get their tools inside `input`, so the whole body is searched."""
        return [tool for node in _objects(self.body) for tool in node.get("tools") or ()]


def _objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects(inner)


def _strings(body):
    return [one for node in _objects(body) for one in node.values() if isinstance(one, str)]


def _unpacked(data):
    """codex compresses what it sends on a ChatGPT login. Node has zstd, and Python has not."""
    code = "process.stdout.write(zlib.zstdDecompressSync(fs.readFileSync(0)))"
    node = f"{os.environ['PROTORUN_TEST_CLIS']}/node"
    return subprocess.run([node, "-e", code], input=data, capture_output=True, check=True).stdout


def token(name, lifetime):
    """An unsigned JWT, shaped like the ones in a ChatGPT login."""
    account = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"}
    claims = {"sub": name, "exp": int(time.time() + lifetime), "email": "user@example.com"}
    parts = [{"alg": "none"}, {**claims, "https://api.openai.com/auth": account}, "signature"]
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
    return ".".join(part.decode().rstrip("=") for part in encoded)


def failure(status, words, **headers):
    body = {"type": "error", "error": {"type": "api_error", "message": words}}
    return Raw(status, json.dumps(body), {"Content-Type": "application/json", **headers})


def answer(call, text="", *, whole=True, reading=None):
    """A streamed reply. With `reading`, a call of the CLI's tool for reading that file."""
    make = _responses if call.path.endswith("/responses") else _messages
    events = make(call.body["model"], text, whole, reading)
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Raw(200, body, {"Content-Type": "text/event-stream"})


def _messages(model, text, whole, reading):
    usage = {"input_tokens": 120, "output_tokens": 1}
    message = {"id": f"msg_{time.time_ns()}", "type": "message", "role": "assistant"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    reason = "end_turn" if whole else "max_tokens"
    if reading:
        name, field = ("Read", "file_path") if model.startswith("claude") else ("read", "path")
        block = {"type": "tool_use", "id": "toolu_1", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({field: reading})}
        reason = "tool_use"
    message |= {"model": model, "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 30}},
        {"type": "message_stop"},
    ]


def _responses(model, text, whole, reading):
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    if reading:
        item = {"type": "function_call", "call_id": "call_1", "name": "exec_command"}
        item["arguments"] = json.dumps({"cmd": f"cat {reading}"})
    usage = {"input_tokens": 120, "output_tokens": 30, "total_tokens": 150}
    response = {"id": "resp_1", "model": model, "usage": usage}
    if not whole:
        response["incomplete_details"] = {"reason": "max_output_tokens"}
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed" if whole else "response.incomplete", "response": response},
    ]


class Services(ThreadingHTTPServer):
    """Set `respond` to a function from a Call to a Raw. Token renewals go to `renewals`."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.renewals = [], []
        self.respond = lambda call: answer(call, "A plain answer.")
        self.renewed = token("renewed", 86_400)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle(self, path, headers, data):
        if path.endswith("/oauth/token"):
            self.renewals.append(data.decode())
            tokens = dict.fromkeys(("id_token", "access_token"), self.renewed)
            return Raw(200, json.dumps({**tokens, "refresh_token": "second-refresh-token"}))
        if not path.endswith(("/messages", "/responses")):
            return Raw(404, "{}")
        if headers.get("content-encoding") == "zstd":
            data = _unpacked(data)
        call = Call(path, headers, json.loads(data))
        self.calls.append(call)
        return self.respond(call)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.handle(self.path.partition("?")[0], headers, data)
        self.send_response(raw.status)
        for name, value in raw.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(raw.body.encode())

    def do_GET(self):
        # This status makes codex give up on WebSockets at once.
        self.send_error(426 if self.headers.get("Upgrade") else 404)

    def log_message(self, *arguments):
        pass
