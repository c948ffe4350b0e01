"""Whatever is sent twice, or from a stale page, takes effect once."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from plugins.serve.material import BRIEF, MODEL, install, runs, stored
from support.loopback import Held

FORM = {"protocol": "pair", "input.brief": BRIEF, "nonce": "1", **MODEL}


def twice(served, path, fields):
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(lambda _: served.post(path, fields), range(2)))


def test_a_start_an_answer_a_question_and_a_decision(served, cli, server):
    install(cli)
    first, second = twice(served, "runs", FORM)
    assert first == second
    served.until_stopped(run := first["go"].rpartition("/")[2])
    assert len(runs(cli)) == 1 and len(server.requests) == 2

    answers = twice(served, f"runs/{run}/answer", {"to": "check", "choice": "go"})
    assert sorted(map(list, answers)) == [["error", "field"], ["go"]]
    served.until_stopped(run)

    for question, seen in (("Why?", 0), ("And then?", 1), ("Why?", 0)):
        asked, again = twice(served, f"runs/{run}/ask", {"text": question, "seen": seen})
        assert asked == again
        served.until_stopped(asked["go"].rpartition("/")[2])
    for decision, seen in (("Rent.", 0), ("Host.", 1), ("Rent.", 0)):
        twice(served, f"runs/{run}/decide", {"text": decision, "seen": seen})
    record = stored(cli, run)
    assert [one["question"] for one in record["follow_ups"]] == ["Why?", "And then?"]
    assert [one["text"] for one in record["decisions"]] == ["Rent.", "Host."]
    assert len(server.requests) == 5

    revised = twice(served, f"runs/{run}/revise", {"input.brief": "Buy one?", "nonce": "2"})
    assert revised[0] == revised[1] and len(runs(cli)) == 2


def test_a_form_that_was_edited_after_it_was_sent_starts_another_debate(served, cli):
    install(cli)
    assert served.start("pair", FORM) != served.start("pair", {**FORM, "input.brief": "Buy one?"})


def test_a_second_click_on_resume_does_not_lift_the_new_limit(served, cli, server):
    install(cli)
    run = served.start("pair", {**FORM, "max_calls": 1, "yes": "yes"})
    seen = served.until_stopped(run)["version"]
    served.post(f"runs/{run}/resume", {"seen": seen, "max_calls": 2})
    served.until_stopped(run)
    served.post(f"runs/{run}/resume", {"seen": seen})
    served.until_stopped(run)
    assert (stored(cli)["error_code"], len(server.requests)) == ("max_calls", 2)


def test_a_reply_sent_twice_does_not_answer_the_correction(served, cli):
    run = served.start("single-answer", {"input.brief": BRIEF, "runtime.*": "manual"})
    served.until_stopped(run)
    request = stored(cli)["pending"][0]["id"]
    twice(served, f"runs/{run}/reply", {"to": request, "text": "No JSON here."})
    served.until_stopped(run)
    record = stored(cli)
    assert len(record["calls"]) == 1 and record["pending"][0]["id"].endswith("/2")


def test_a_reply_that_was_waiting_its_turn_does_not_undo_a_stop(served, cli, server):
    install(cli)
    server.respond = lambda request: Held("Never finished.", threading.Event())
    run = served.start("pair", {**FORM, "runtime.a": "manual"})
    while not server.requests:
        time.sleep(0.05)
    body = urlencode({"to": "first.a/1", "text": "By hand."})
    kind = {"Content-Type": "application/x-www-form-urlencoded", "Origin": served.origin}
    with closing(HTTPConnection("127.0.0.1", served.port)) as connection:
        connection.request("POST", f"{urlsplit(served.link).path}runs/{run}/reply", body, kind)
        served.http.get(f"runs/{run}")  # By now the reply is waiting.
        served.post(f"runs/{run}/stop")
        assert connection.getresponse().status == 200
    record = stored(cli)
    assert record["status"] != "running" and len(server.requests) == 1
    assert "By hand." in [call["text"] for call in record["calls"]]


def test_a_run_that_takes_a_deleted_ones_name_is_not_mistaken_for_it(served, cli):
    install(cli)
    named = ("run", "pair", "--brief", BRIEF, "--runtime", "openai:m", "--run-id", "v1")
    cli(*named, "--yes")
    served.http.get("runs/v1")
    cli("rm", "v1")
    cli(*named, "--yes", "--max-calls", 1, expect=1)
    seen = re.search(r'name="seen" value="(\w+)"', served.http.get("runs/v1").text)[1]
    served.post("runs/v1/resume", {"seen": seen})
    served.until_stopped("v1")
    assert stored(cli)["status"] == "completed" and served.until_stopped("v1")["version"] != seen
