import json

import pytest


@pytest.fixture
def agents(cli, server, tmp_path):
    """The command line, with claude, codex and pi redefined as the loopback server."""
    runtime = {"use": "openai", "base_url": server.url, "retries": 0}
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"runtimes": dict.fromkeys(["claude", "codex", "pi"], runtime)}))
    cli.env["PROTORUN_CONFIG"] = str(config)
    return cli.use(server)
