"""Who is let in, and what a request can reach."""

import json
import socket
import stat
import time

import httpx
import pytest

from plugins.serve.material import BRIEF, MODEL, PAIR, install, runs, stored
from support.web import Served

FORM = {"protocol": "single-answer", "input.brief": BRIEF, **MODEL}


def test_only_the_holder_of_the_link_is_let_in_and_only_from_the_page_itself(served, cli, server):
    assert served.link.startswith("http://127.0.0.1:")
    wrong = served.link[:-3] + "/"
    for address in (served.origin, wrong, f"{served.origin}/runs", f"{wrong}static/site.js"):
        assert served.http.get(address).status_code == 403
    for host in ("rebound.example", f"127.0.0.1.example:{served.port}", ""):
        assert served.http.get("", headers={"Host": host}).status_code == 403
    assert served.http.get(
        "", headers={"Host": "localhost:9", "Origin": "http://localhost:9"}
    ).is_success
    for origin in ("null", "https://other.example", "http://127.0.0.1:1"):
        assert served.http.post("runs", data=FORM, headers={"Origin": origin}).status_code == 403
    assert httpx.post(f"{served.link}runs", data=FORM, trust_env=False).status_code == 403
    assert runs(cli) == [] and server.requests == []


def test_every_answer_carries_a_policy_that_allows_nothing_inline_or_foreign(served):
    for address in ("", "runs", "runs/none", "static/site.js", served.origin):
        policy = served.http.get(address).headers["Content-Security-Policy"]
        sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
        assert sources == {"'self'", "'none'"} and "frame-ancestors 'none'" in policy


def test_a_request_that_is_too_large_or_of_no_stated_size_is_refused(served, cli):
    with socket.create_connection(("127.0.0.1", served.port)) as connection:
        path, host = httpx.URL(served.link).path, served.origin.removeprefix("http://")
        head = f"Host: {host}\r\nOrigin: {served.origin}\r\nContent-Length: 64000001"
        connection.sendall(f"POST {path}runs HTTP/1.1\r\n{head}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert served.http.post("runs", content=iter([b"protocol=x"])).status_code == 411
    many = [("files", (f"{n}.txt", b"text")) for n in range(201)]
    assert "200" in served.post("runs", FORM, many)["error"] and runs(cli) == []


def test_no_path_that_a_request_names_is_read(served, cli, server):
    (cli.folder / "pair.yaml").write_text(json.dumps(PAIR))
    (secret := cli.folder / "secret.txt").write_text("CANARY")
    for name in (cli.folder / "pair.yaml", "pair.yaml", "./pair.yaml", "ask"):
        assert served.http.get("", params={"protocol": str(name)}).status_code == 404
        assert "no protocol" in served.post("runs", {**FORM, "protocol": str(name)})["error"]
    for path in ("static/..%2F..%2Fsite.py", "static/words.yaml", "runs/..%2F..", "runs/last"):
        assert served.http.get(path).status_code == 404
    names = [str(secret), "../../secret.txt", "a=secret.txt", "*", "..", "~", "-", "文" * 300]
    files = [("files", (name, f"upload {n}".encode())) for n, name in enumerate(names)]
    run = served.start("single-answer", {**FORM, "input.brief": f"@{secret}"}, files)
    served.until_stopped(run)
    attached = stored(cli, run)["attachments"]
    assert sorted(one["text"] for one in attached) == [f"upload {n}" for n in range(len(names))]
    assert not any(one.get("private_to") for one in attached)
    assert "CANARY" not in server.requests[0].text and secret.read_text() == "CANARY"


def test_a_plugins_export_is_saved_and_never_shown(served):
    served.until_stopped(run := served.start("single-answer", FORM))
    page = served.http.get(f"runs/{run}/export/html")
    assert page.headers["Content-Disposition"] == f'attachment; filename="{run}.html"'
    assert BRIEF in page.text and served.link.split("/")[3] not in page.text
    assert served.http.get(f"runs/{run}/export/nothing").status_code == 400


def test_the_browser_is_given_a_link_that_works_once(cli):
    opened = cli.folder / "opened"
    (browser := cli.folder / "browser").write_text(
        f'#!/bin/sh\necho "$1" > {opened}.new\nmv {opened}.new {opened}\n'
    )
    browser.chmod(stat.S_IRWXU)
    cli.env["BROWSER"] = str(browser)
    with Served(cli, "--port", "0") as served:
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        once = opened.read_text().strip()
        assert served.http.get(once).headers["Location"] == httpx.URL(served.link).path
        assert served.http.get(once).status_code == 403


def test_a_port_that_is_taken_is_a_clear_error(served, cli):
    refused = cli("serve", "--port", served.port, "--no-browser", expect=2)
    assert f"Cannot listen on port {served.port}" in refused.err and refused.out == ""


@pytest.mark.parametrize(
    ("change", "said", "field"),
    [
        ({"input.brief": " "}, "`brief` is missing", "input.brief"),
        ({"max_cost": "nan"}, "Limit on cost: give a number", None),
        ({"max_calls": "-1"}, "Limit on calls: give a number", None),
        ({"runtime.*": "anthropic"}, "needs a key", None),
        ({"model.*": "gpt-4", "input.brief": "word " * 100_000}, "the model takes 8,192", None),
    ],
)
def test_a_form_that_cannot_start_says_why_and_leaves_no_run(served, cli, change, said, field):
    install(cli)
    answer = served.post("runs", {**FORM, "protocol": PAIR["name"], **change})
    assert said in answer["error"] and answer["field"] == field and runs(cli) == []


def test_the_store_can_be_named_after_the_command(cli):
    with Served(cli, "--port", "0", "--no-browser", "--store", "elsewhere") as served:
        run = served.start("single-answer", {**FORM, "runtime.*": "manual"})
    assert cli("runs", "--store", "elsewhere", "-q").out.split() == [run] and runs(cli) == []
