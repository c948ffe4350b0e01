import pytest

from plugins.serve.material import BRIEF, MODEL, install
from support.web import Served

pytestmark = pytest.mark.slow


def test_a_debate_begun_on_the_page_is_finished_at_a_terminal_and_read_there(cli, server, address):
    install(cli.use(server))
    with Served(cli, "--port", "0", "--no-browser", "--store", address) as served:
        served.until_stopped(run := served.start("pair", {"input.brief": BRIEF, **MODEL}))
        assert "Go on?" in served.http.get(f"runs/{run}").text
        cli("answer", run, "go", "--store", address)
        served.post(f"runs/{run}/decide", {"text": "We rent."})
        page = served.http.get(f"runs/{run}").text
        assert "reply3" in page and "We rent." in page
        assert run in served.http.get("runs", params={"search": "lending"}).text
