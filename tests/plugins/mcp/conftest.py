import threading

import pytest

from plugins.mcp.agent import Desk
from support.loopback import Loopback, fitting_reply


@pytest.fixture
def desk(tmp_path, server, cli):
    """It asks for `cli`, which marks the test as one that starts the command."""
    return Desk(tmp_path, server)


@pytest.fixture(scope="module")
def _shared(tmp_path_factory):
    with Loopback() as model:
        desk = Desk(tmp_path_factory.mktemp("shared"), model)
        desk.configure(
            seats={"b": "openai:second"},
            runtimes={"openai": {"retries": 0}, "acme": {"use": "openai", "model": "big"}},
        )
        # Started elsewhere, so that no path works merely by being relative to the process.
        with desk.agent(desk.folder, cwd=desk.top) as agent:
            yield desk, agent


@pytest.fixture
def shared(_shared, cli):
    """A desk and its agent. Starting a server takes seconds, so a module's tests share one."""
    desk, _ = _shared
    desk.model.requests.clear()
    desk.model.respond = fitting_reply
    return _shared


class Hold:
    """Keeps the model's calls under way, from the one of this number, until `release`."""

    def __init__(self):
        self.reached, self._released = threading.Event(), threading.Event()
        self.release = self._released.set

    def at(self, model, number):
        def respond(request):
            if request.number >= number:
                self.reached.set()
                self._released.wait(60)
            return fitting_reply(request)

        model.respond = respond


@pytest.fixture
def hold():
    yield (hold := Hold())
    hold.release()
