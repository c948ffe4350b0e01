"""A real llama.cpp server on the 135M model. Run as a program, it serves until stdin closes."""

import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class LlamaServer:
    # Without a path: add /v1 for OpenAI's format.
    url: str
    key: str
    model_path: str


@contextmanager
def running(env):
    command = [sys.executable, __file__]
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            line = child.stdout.readline()
            assert line, "The 135M model could not be downloaded or loaded."
            yield LlamaServer(**json.loads(line))
        finally:
            child.kill()


if __name__ == "__main__":
    from protorun_plugins.runtimes.local.engine import Engine
    from protorun_plugins.runtimes.local.models import DEMONSTRATION_MODEL, fetch_model

    model = fetch_model(DEMONSTRATION_MODEL, lambda *progress: None)
    engine = Engine(model, {"context": 2048})
    address = {"url": engine.server.listening_address, "key": engine.key}
    print(json.dumps({**address, "model_path": str(model.path)}), flush=True)
    sys.stdin.read()
