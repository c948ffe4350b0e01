import re

from protorun import Runner
from support.command_line import REPOSITORY
from support.services import document, openai

KEY = "dummy-key-0123456789"


def test_it_says_what_is_set_up_and_what_each_lacks_without_a_call(cli, service, configure):
    gateway = {"use": "openai", "base_url": service.url, "api_key_env": "ACME_KEY"}
    configure(
        "acme:big",
        acme=gateway,
        keyless={**gateway, "api_key_env": "OTHER_KEY"},
        misspelt={"use": "opnai"},
    )
    cli.env["ACME_KEY"] = KEY
    text = cli("doctor", "--store", "postgresql://me:dummy-password@db.invalid/runs").out
    assert f"uses openai; model big; {service.url}, with the key in ACME_KEY" in text
    assert "export OTHER_KEY" in text and "Did you mean `openai`?" in text
    assert "builtin-runtimes" in text and "config.yaml" in text
    assert "dummy" not in text and not service.seen


def test_a_broken_plugin_or_default_is_a_problem(cli, configure, tmp_path):
    configure("anthropic:big")
    (tmp_path / "broken.py").write_text("import no_such_package")
    (tmp_path / "lazy.py").write_text(
        "from protorun import hookimpl\n"
        "@hookimpl\n"
        "def protorun_judges():\n"
        "    return {'late': 'no_such_module:Judge'}\n"
    )
    found = cli("doctor", "--json", "--plugin", "broken.py", "--plugin", "lazy.py", expect=1).json
    broken, lazy, default = found["problems"]
    assert "no_such_package" in broken and "`late`" in lazy and "ANTHROPIC_API_KEY" in default
    set_up = {runtime["name"]: runtime["set_up"] for runtime in found["runtimes"]}
    assert set_up["manual"] and not set_up["anthropic"]
    assert found["plugins"][-1]["provides"] == {"judges": ["late"]}
    listed = cli("plugins", "--json", "--plugin", "broken.py", "--plugin", "lazy.py").json
    assert found["plugins"] == listed


def test_an_agent_cli_that_is_only_installed_is_not_called_ready(cli, configure, tmp_path):
    program = tmp_path / "logged-out"
    program.write_text("#!/bin/sh\necho 'Not logged in' >&2; exit 1\n")
    program.chmod(0o700)
    configure(mine={"use": "claude", "command": [str(program)]})
    (line,) = [line for line in cli("doctor").out.split("\n") if line.startswith("  mine ")]
    said = f"mine set up uses claude; found {program}; its login was not checked"
    assert " ".join(line.split()) == said


def test_a_probe_is_one_call_whether_it_works_or_not(cli, service, configure):
    configure(acme={"use": "openai", "base_url": service.url, "api_key_env": "ACME_KEY"})
    cli.env["ACME_KEY"] = KEY
    service.send(openai('{"answer": "yes"}'), document({"error": f"Busy, {KEY}."}, 503))
    worked = cli("doctor", "--probe", "acme:big").out
    assert "acme:big answered" in worked and "120" in worked and "Warning" not in worked
    assert "HTTP 503: Busy, [redacted]." in cli("doctor", "--probe", "acme:big", expect=1).out
    assert len(service.seen) == 2 and not cli.home.exists()


def test_a_person_cannot_be_probed(cli):
    assert "nothing to probe" in cli("doctor", "--probe", "manual", expect=2).err


def test_the_documented_configurations_are_accepted(tmp_path):
    page = (REPOSITORY / "docs" / "runtimes.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "config.yaml").write_text(example)
        pool = Runner(config=tmp_path / "config.yaml")._workspace.pool
        assert [pool.channel(name) for name in pool.config.runtimes]
