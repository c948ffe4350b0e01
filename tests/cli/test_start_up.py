"""What a command imports is most of its time, so the heavy packages stay out until needed."""

import pytest

PROTOCOL = """
protorun: 1
name: short
seats: {a: {}}
rounds:
  - {id: say, ask: a, prompt: Well?, output: {type: object, properties: {word: {type: string}}}}
"""


@pytest.fixture
def imports(cli):
    def packages(*words):
        cli.env["PYTHONPROFILEIMPORTTIME"] = "1"
        lines = cli(*words).err.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}

    return packages


def test_the_help_reads_yaml_only_to_find_plugins(cli, imports):
    config = cli.folder / "config.yaml"
    config.write_text("default: manual\n")
    found = imports("--config", "config.yaml", "--help")
    assert "click" in found and not found & {"yaml", "jinja2", "asyncio", "httpx", "rich"}
    (cli.folder / "mine.py").write_text(
        "import click, protorun\n"
        "@protorun.hookimpl\n"
        "def protorun_commands(): return {'wave': click.Command('wave', help='Wave a hand.')}\n"
    )
    config.write_text("plugins: [mine.py]\n", encoding="utf-16")
    assert "Wave a hand." in cli("--config", "config.yaml", "--help").out


def test_a_run_with_sound_replies_and_no_terminal_stays_light(cli, server, imports):
    cli.use(server)
    (cli.folder / "short.yaml").write_text(PROTOCOL)
    found = imports("run", "short.yaml", "--runtime", "openai:m")
    assert len(server.requests) == 1 and "httpx" in found
    assert not found & {"prompt_toolkit", "rich", "markdown_it", "numpy", "psycopg"}
