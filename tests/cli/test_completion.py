import shlex
import shutil
import subprocess

import pytest
from click.shell_completion import ShellComplete

from protorun.cli.app import App
from protorun.cli.main import cli as root

GATED = """
inputs: {tone: {type: string, default: dry}}
seats: {a: {}}
rounds: [{id: sign_off, gate: {choices: [accept, reject]}, prompt: Well?}]
"""


def offers(line):
    *words, typed = shlex.split(line + "\0")
    completer = ShellComplete(root, {"obj": App()}, "protorun", "_PROTORUN_COMPLETE")
    found = completer.get_completions(words, typed.rstrip("\0"))
    return [item.value if item.type == "plain" else f"<{item.type}>" for item in found]


@pytest.fixture(autouse=True)
def waiting_run(stage, monkeypatch):
    monkeypatch.chdir(stage.folder)
    stage.run(GATED, run_id="monday")
    (stage.folder / "config.yaml").write_text("runtimes: {zeta: {use: manual}}")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("vali", ["validate"]),
        ("run --run-", ["--run-id"]),
        ("run dual-", ["dual-llm"]),
        ("validate trial.yaml dual-", ["dual-llm"]),
        ("run ./some/fol", ["<file>"]),
        ("run dual-llm --brief ", ["<file>"]),
        ("run trial.yaml --input t", ["tone="]),
        ("run dual-llm --runtime manu", ["manual"]),
        ("--config config.yaml resume last --runtime a=ze", ["a=zeta"]),
        ("show ", ["last", "monday"]),
        ("export monday --format markd", ["markdown"]),
        ("answer mon ", ["accept", "reject"]),
        ("answer last accept --to ", ["sign_off"]),
        ("answer no-such-run ", []),
        ("--config missing.yaml show ", []),
        ("new pl", ["plugin"]),
    ],
)
def test_tab_offers(line, expected):
    assert offers(line) == expected


def test_protocol_files_here_are_offered_beside_installed_names():
    assert {"dual-llm", "trial.yaml"} <= set(offers("run "))


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
def test_the_script_works_in_bash(cli):
    script = """
        eval "$(protorun completion bash)"
        COMP_WORDS=(protorun show mo) COMP_CWORD=2
        _protorun_completion protorun
        # As bash splits `--runtime b=openai:m --runtime a=manu`.
        COMP_WORDS=(protorun run x --runtime b = openai : m --runtime a = manu) COMP_CWORD=12
        _protorun_completion protorun
        echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(["bash", "-c", script], env=cli.env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("monday manual\n", "")
