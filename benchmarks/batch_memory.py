"""Peak memory of `protorun batch` over many nine-call debates, against a loopback server.

The batch runs twice. The second time everything is finished, so it must make no call.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LIMIT_MB = 300
CALLS_PER_DEBATE = 9
REPLY = json.dumps({"reasoning": "One step follows from another. " * 20, "answer": "yes"})
CHUNKS = (
    {"choices": [{"delta": {"content": REPLY}, "finish_reason": "stop"}]},
    {"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 150}},
)
STREAM = "".join(f"data: {line}\n\n" for line in [*map(json.dumps, CHUNKS), "[DONE]"]).encode()


class Server(ThreadingHTTPServer):
    request_queue_size = 256
    calls = 0
    lock = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.lock:
            self.server.calls += 1
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(STREAM)))
        self.end_headers()
        self.wfile.write(STREAM)

    def log_message(self, *arguments):
        pass


def measure(folder, server, debates, jobs):
    command = [
        *(sys.executable, "-m", "protorun", "batch", "du-debate", "rows.jsonl"),
        *("--input", "rounds=3", "--runtime", "openai:m", "--batch-id", "memory"),
        *("--jobs", str(jobs), "--max-calls", str(debates * CALLS_PER_DEBATE), "-o", "out.jsonl"),
    ]
    environment = {
        "HOME": str(folder),
        "PROTORUN_HOME": str(folder / "store"),
        "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
        "OPENAI_API_KEY": "dummy-key",
    }
    server.calls, started = 0, time.monotonic()
    process = subprocess.Popen(command, cwd=folder, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"The batch ended with exit code {process.returncode}.")
    with (folder / "out.jsonl").open() as lines:
        completed = sum(json.loads(line)["status"] == "completed" for line in lines)
    return {
        "completed": completed,
        "calls": server.calls,
        # macOS counts in bytes, and Linux in KiB.
        "peak_mb": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, 1),
        "seconds": round(time.monotonic() - started, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("debates", type=int, nargs="?", default=10_000)
    parser.add_argument("--jobs", type=int, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder = Path(name)
        with (folder / "rows.jsonl").open("w") as rows:
            for number in range(options.debates):
                row = {"brief": f"Is claim {number} true? " * 20, "options": ["yes", "no"]}
                print(json.dumps(row), file=rows)
        for title, calls in (("first", options.debates * CALLS_PER_DEBATE), ("again", 0)):
            result = measure(folder, server, options.debates, options.jobs)
            print(title, json.dumps(result), flush=True)
            if (result["completed"], result["calls"]) != (options.debates, calls):
                sys.exit(f"Expected {options.debates} debates and {calls} calls.")
            if result["peak_mb"] >= LIMIT_MB:
                sys.exit(f"The peak is not under {LIMIT_MB} MB.")


if __name__ == "__main__":
    main()
