"""The `command` runtime, and the process handling that it shares with the agent CLIs."""

import asyncio
import json
import signal
import subprocess

import pytest

from plugins.runtimes.agents.fakes import MODEL, eventually
from protorun import CallError, UsageError
from protorun_plugins.runtimes import programs
from protorun_plugins.runtimes.command import Command

ONE_SEAT = "seats: {a: {}}\nrounds: [{id: only, ask: [a], prompt: Hello.}]"


def run_arguments(command, stage, tmp_path, **settings):
    config = tmp_path / "config.yaml"
    acme = {"use": "command", "command": command.command, "retries": 0, **settings}
    config.write_text(json.dumps({"default": "acme", "runtimes": {"acme": acme}}))
    return ["--config", str(config), "run", str(stage.write(ONE_SEAT)), "--json"]


def test_a_configured_program_plays_a_seat(command, cli, stage, tmp_path):
    record = cli(*run_arguments(command, stage, tmp_path)).json
    assert record["turns"][0]["output"] == "The answer is yes."
    assert record["usage"]["input_tokens"] is None


def test_the_model_is_one_argument_and_no_shell_reads_it(command):
    command.ask(model="a b; $(c)", settings={"command": [*command.command, "--model={model}"]})
    assert command.call["arguments"] == ["--model=a b; $(c)"]
    assert command.call["env"]["PROTORUN_MODEL"] == "a b; $(c)"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "no program to run"),
        ({"command": ["no-such-program --quiet"]}, "was not found"),
        ({"command": ["cat", "{model}"]}, "no model is named"),
    ],
)
def test_a_bad_set_up_is_caught_before_a_call(settings, words):
    with pytest.raises(UsageError, match=words):
        Command(settings).check(None)


def test_a_file_that_is_no_program_is_explained(command, tmp_path):
    (path := tmp_path / "text").write_text("No first line names an interpreter.")
    path.chmod(0o755)
    with pytest.raises(CallError, match="could not be started"):
        command.ask(settings={"command": [str(path)]})


def test_silence_is_no_reply(command):
    with pytest.raises(CallError, match="code 0 and said nothing"):
        command.plan(stdout="\n", stderr="").ask()


def test_large_input_and_output_do_not_block_each_other(command):
    prompt = "多" * 500_000
    assert command.ask(prompt, system="", settings={"command": ["cat"]}).text == prompt
    assert command.plan(deaf=True, stderr="x" * 500_000).ask(prompt, model=MODEL).finish == "stop"


def test_endless_output_is_stopped(command, monkeypatch):
    monkeypatch.setattr(programs, "_MOST_OUTPUT", 2**20)
    with pytest.raises(CallError, match="more than 1 MiB"):
        command.ask(settings={"command": ["yes"]})


def test_a_child_that_holds_the_pipes_neither_delays_nor_outlives_the_call(command):
    assert command.plan(child=True).ask().text == "The answer is yes."
    assert command.has_ended()


@pytest.mark.parametrize("cancellations", [1, 2])
def test_cancelling_ends_a_group_that_ignores_sigterm(command, monkeypatch, cancellations):
    monkeypatch.setattr(programs, "_GRACE_SECONDS", 0.3)
    runtime = command.plan(hang=True, child=True, stubborn=True).runtime()

    async def cancel():
        call = asyncio.ensure_future(runtime.complete(command.request()))
        await asyncio.to_thread(eventually, lambda: command.calls)
        for _ in range(cancellations):
            call.cancel()
            await asyncio.sleep(0.02)
        await asyncio.wait([call])

    asyncio.run(cancel())
    assert command.has_ended()


def test_a_time_out_ends_the_group(command, cli, stage, tmp_path):
    command.plan(hang=True, child=True)
    assert "within 2 s" in cli(*run_arguments(command, stage, tmp_path, timeout=2), expect=1).err
    assert command.has_ended()


def test_ctrl_c_ends_the_group(command, cli, stage, tmp_path):
    command.plan(hang=True, child=True)
    arguments = [cli.program, *run_arguments(command, stage, tmp_path)]
    with subprocess.Popen(
        arguments,
        env=cli.env,
        stdin=subprocess.DEVNULL,
    ) as process:
        assert eventually(lambda: command.calls)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert command.has_ended()


def test_a_key_that_the_program_prints_reaches_no_record(command, cli, stage, tmp_path):
    cli.env["ACME_TOKEN"] = "dummy-acme-token"
    command.plan(stderr="Rejected: dummy-acme-token", code=1)
    result = cli(*run_arguments(command, stage, tmp_path), expect=1)
    journals = "".join(path.read_text() for path in cli.home.rglob("*.jsonl"))
    assert "Rejected: [redacted]" in result.err
    assert "dummy-acme-token" not in result.out + result.err + journals


def test_a_password_that_is_an_ordinary_word_is_not_blanked_from_replies(command):
    runtime = command.runtime(env={"DB_PASSWORD": "postgres", "ACME_KEY": "dummy-1234"})
    assert runtime.secrets == ["dummy-1234"]
