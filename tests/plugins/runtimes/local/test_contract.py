"""The runtime contract, for the two runtimes that need no account."""

import pytest

from protorun.testing import RuntimeContract
from protorun_plugins.runtimes.local.models import DEMONSTRATION_MODEL
from protorun_plugins.runtimes.local.runtime import Local
from protorun_plugins.runtimes.manual import Manual


@pytest.mark.slow
class TestLocal(RuntimeContract):
    model = DEMONSTRATION_MODEL
    patience = 300
    not_applicable = {
        "script": "The model is real.",
        "received": "The model is real.",
        "key": "It takes no credential.",
    }

    @pytest.fixture(autouse=True)
    def cached_model(self, llama_server, download_env, monkeypatch):
        monkeypatch.setenv("XDG_CACHE_HOME", download_env["XDG_CACHE_HOME"])

    def build(self, script):
        return Local({"context_tokens": 512})


class TestManual(RuntimeContract):
    not_applicable = dict.fromkeys(("script", "received", "key"), "A person carries its calls.")

    def build(self, script):
        return Manual({})
