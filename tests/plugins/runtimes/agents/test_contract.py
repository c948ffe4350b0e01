import json

import pytest

from plugins.runtimes.agents.fakes import MODEL, Fake
from protorun.testing.contract import RuntimeContract


class ProgramContract(RuntimeContract):
    model = MODEL

    @pytest.fixture(autouse=True)
    def _fake(self, tmp_path):
        self.fake = Fake(self.name, tmp_path)

    def build(self, script):
        return self.fake.plan(script).runtime(env={"SERVICE_API_KEY": script.key})

    def received(self):
        return json.dumps(self.fake.calls)


class TestClaude(ProgramContract):
    name = "claude"


class TestCodex(ProgramContract):
    name = "codex"


class TestPi(ProgramContract):
    name = "pi"


class TestCommand(ProgramContract):
    name = "command"
    not_applicable = dict.fromkeys(("usage", "truncate", "refuse"), "A program prints only text.")
