"""Real installs, used from outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from support.command_line import REPOSITORY

pytestmark = pytest.mark.slow

SOURCES = ("runner", "plugins", "protocols", "roles", "schemas", "pyproject.toml", "README.md")


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_runs_the_bundled_protocol(kind, cli, server, download_env, tmp_path_factory):
    if kind == "git" and not shutil.which("git"):
        pytest.skip("git is not installed")
    work = tmp_path_factory.mktemp(kind)

    def call(*command):
        done = subprocess.run(
            command, cwd=work, env={**cli.env, **download_env}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    for name in SOURCES:
        copy = shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy
        (work / "source").mkdir(exist_ok=True)
        copy(REPOSITORY / name, work / "source" / name)
    if kind == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", "./source")
        target = next((work / "dist").glob("*.whl"))
    else:
        git = ("git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@localhost")
        for step in (("init",), ("add", "."), ("commit", "-m", "Copy")):
            call(*git, *step)
        target = f"git+{(work / 'source').as_uri()}"
    call(sys.executable, "-m", "venv", "--without-pip", "venv")
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        "venv/bin/python",
        "install",
        "--no-compile",
        target,
    )
    shutil.rmtree(work / "source")
    cli.use(server).program = str(work / "venv" / "bin" / "protorun")

    # The key in the environment selects nothing, and the embedded model is an extra.
    remedy = cli("run", "dual-llm", "--brief", "Move?", expect=2).err
    assert 'pip install ".[local]"' in remedy
    assert "--runtime manual" in remedy
    assert not server.requests
    report = cli("run", "dual-llm", "--runtime", "openai:m").out
    assert "## Answer" in report
