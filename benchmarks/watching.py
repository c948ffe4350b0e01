"""How quickly `protorun serve` answers while many dual-llm debates stream and are watched.

Each watcher does what the page's script does. A visitor opens the list of runs every second.
"""

import argparse
import asyncio
import json
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
ROUND_BY_FIELD = {
    "intent": "frame",
    "angles": "position",
    "bypasses": "cross_read",
    "rules": "synthesis",
    "decisive": "edit",
}
# About 80 tokens a second.
CHARACTERS, EVERY_SECONDS = 16, 0.05
POLL_SECONDS = 0.5


def reply_to(body):
    fields = body["response_format"]["json_schema"]["schema"]["properties"]
    if name := next((name for field, name in ROUND_BY_FIELD.items() if field in fields), None):
        seat = "editor" if name == "edit" else body["model"]
        return (EXAMPLES / "payroll/replies" / f"{name}.{seat}.json").read_text(encoding="utf-8")
    items = re.findall(r"(?m)^(\d+)\. ", body["messages"][-1]["content"].split("The items:")[1])
    test = {"swapped": "No.", "depends_on": "a detail", "still_holds": False, "off_topic": False}
    return json.dumps({"tests": [{"item": int(number), **test} for number in items]})


class Model(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        text = reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        began = time.monotonic()
        for number, start in enumerate(range(0, len(text), CHARACTERS)):
            time.sleep(max(0, began + number * EVERY_SECONDS - time.monotonic()))
            self.send({"delta": {"content": text[start : start + CHARACTERS]}})
        self.send({"delta": {}, "finish_reason": "stop"})
        self.wfile.write(b"data: [DONE]\n\n")

    def send(self, choice):
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def log_message(self, *arguments):
        pass


class Visitors:
    def __init__(self, client):
        self.client, self.times = client, defaultdict(list)

    async def timed(self, kind, path, form=None):
        began = time.monotonic()
        response = await self.client.request("POST" if form else "GET", path, data=form)
        self.times[kind].append(time.monotonic() - began)
        assert response.status_code == 200, response.text
        return response

    async def debate(self, number):
        await asyncio.sleep(number * POLL_SECONDS)
        brief = (EXAMPLES / "briefs/en-payroll-job-queue.md").read_text(encoding="utf-8")
        form = {"protocol": "dual-llm", "input.brief": brief, "nonce": number, "yes": "yes"}
        form |= {"runtime.*": "openai", "model.*": "a", "runtime.b": "openai", "model.b": "b"}
        began, version = time.monotonic(), None
        run = (await self.timed("Starting", "runs", form)).json()["go"].rpartition("/")[2]
        while True:
            now = (await self.timed("The seats' text", f"runs/{run}/now")).json()
            if now["version"] != version:
                version, page = now["version"], await self.timed("A run's page", f"runs/{run}")
            if not now["busy"]:
                break
            await asyncio.sleep(POLL_SECONDS)
        assert 'id="next"' in page.text, "The debate did not finish."
        self.times["A whole debate"].append(time.monotonic() - began)

    async def browse(self):
        while True:
            await self.timed("The list of runs", "runs")
            await asyncio.sleep(1)


async def visit(link, debates):
    origin = {"Origin": link.rsplit("/", 2)[0]}
    async with httpx.AsyncClient(base_url=link, headers=origin, timeout=120) as client:
        await client.get("")
        visitors = Visitors(client)
        browsing = asyncio.create_task(visitors.browse())
        await asyncio.gather(*map(visitors.debate, range(debates)))
        browsing.cancel()
        return visitors.times


def measure(model, debates):
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        config.write_text(f"runtimes: {{openai: {{concurrency: {2 * debates}}}}}\n")
        environment = {
            "HOME": folder,
            "PROTORUN_CONFIG": str(config),
            "OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1",
            "OPENAI_API_KEY": "dummy",
        }
        command = [sys.executable, "-m", "protorun", "serve", "--port", "0", "--no-browser"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=environment, text=True, **pipes) as server:
            try:
                return asyncio.run(visit(server.stdout.readline().strip(), debates))
            finally:
                server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("debates", type=int, nargs="*", default=[1, 20])
    ThreadingHTTPServer.request_queue_size = 256
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        print("| Debates | Wait for | Samples | Median | 95th percentile | Slowest |")
        print("|---|---|---|---|---|---|")
        for debates in parser.parse_args().debates:
            for kind, times in sorted(measure(model, debates).items()):
                figures = (
                    statistics.median(times),
                    sorted(times)[len(times) * 95 // 100],
                    max(times),
                )
                cells = [debates, kind, len(times), *(f"{one:.3f} s" for one in figures)]
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
