"""What every agent CLI is given, and what it is not."""

from pathlib import Path

import pytest

from plugins.runtimes.agents.fakes import MODEL, RUNTIMES, plan_for
from protorun import CallError, UsageError
from protorun.testing.contract import Script


def test_each_call_has_an_empty_folder_that_is_removed(agent):
    agent.ask()
    assert agent.call["cwd_holds"] == []
    assert not Path(agent.call["cwd"]).parent.exists()


def test_prompts_stay_off_the_command_line_and_never_open_with_a_command(agent):
    agent.ask("/cost @/etc/hostname $skill", system="A private persona.")
    call = agent.call
    assert call["stdin"].endswith("/cost @/etc/hostname $skill") and call["stdin"][0].isalpha()
    assert call["files"]["system.txt"] == "A private persona."
    assert not any("$skill" in one or "private persona" in one for one in call["arguments"])


def test_a_seat_without_a_system_prompt_does_not_get_the_coding_agents(agent):
    agent.ask(system="")
    assert agent.call["files"]["system.txt"].strip()


def test_other_seats_keys_and_a_parent_clis_marks_are_withheld(agent, monkeypatch):
    withheld = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "ACME_KEY", "AWS_PROFILE"]
    withheld += ["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CODEX_SANDBOX", "CODEX_THREAD_ID"]
    own = {"CLAUDE_CODE_OAUTH_TOKEN": "claude", "CODEX_API_KEY": "codex", "PI_PACKAGE_DIR": "pi"}
    for name in [*withheld, *own, "https_proxy"]:
        monkeypatch.setenv(name, "dummy")
    agent.ask()
    given = {name for name, value in agent.call["env"].items() if value == "dummy"}
    assert given == {"https_proxy", *(name for name, cli in own.items() if cli == agent.name)}


def test_pass_env_hands_a_key_on_and_makes_it_a_secret(agent, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "dummy-acme-key")
    agent.ask(settings={"pass_env": ["ACME_*"]})
    assert agent.call["env"]["ACME_API_KEY"] == "dummy-acme-key"
    assert "dummy-acme-key" in agent.runtime(pass_env=["ACME_*"]).secrets


def test_the_model_and_the_effort_are_arguments(agent):
    agent.ask(settings={"effort": "high"})
    assert agent.option("-m" if agent.name == "codex" else "--model") == MODEL
    assert {"high", 'model_reasoning_effort="high"'} & set(agent.call["arguments"])


@pytest.mark.parametrize("name", ["claude", "codex", "pi"])
def test_a_missing_cli_names_its_install_command(name, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=r"not installed.*\n.*npm install -g @"):
        RUNTIMES[name]({}).check(None)


def test_a_model_cannot_pose_as_an_option(agent):
    with pytest.raises(UsageError, match="not a model's name"):
        agent.runtime().check("--tools=a/b")


def test_stderr_explains_a_call_with_no_output(agent):
    agent.plan(stdout="", stderr="\x1b[31mNo API key found.\x1b[0m", code=1)
    with pytest.raises(CallError, match=r"code 1: No API key found\.\nTo log in") as caught:
        agent.ask()
    assert not caught.value.retryable


def test_a_whole_reply_counts_whatever_the_exit_code(agent):
    assert agent.plan(Script(text="Whole."), code=1).ask().text == "Whole."


def test_the_last_line_needs_no_newline(agent):
    agent.plan(stdout=plan_for(agent.name, Script(text="Whole."))["stdout"].rstrip())
    assert agent.ask().text == "Whole."
