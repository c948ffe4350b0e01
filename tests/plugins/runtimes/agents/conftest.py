import pytest

from plugins.runtimes.agents.fakes import Fake


@pytest.fixture(params=["claude", "codex", "pi"])
def agent(request, tmp_path):
    return Fake(request.param, tmp_path)


@pytest.fixture
def claude(tmp_path):
    return Fake("claude", tmp_path)


@pytest.fixture
def codex(tmp_path):
    return Fake("codex", tmp_path)


@pytest.fixture
def pi(tmp_path):
    return Fake("pi", tmp_path)


@pytest.fixture
def command(tmp_path):
    return Fake("command", tmp_path)


@pytest.fixture
def at_home(tmp_path):
    """Writes a file in the user's home folder."""

    def write(name, text):
        path = tmp_path / "home" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write
