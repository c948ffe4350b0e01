"""Which failures are tried again, and what the user is told."""

import socket
import time
from email.utils import formatdate

import pytest

from protorun import CallError, UsageError
from support.calling import VERDICT, build, call, request
from support.services import Response, document, events, openai


def failure(service, response):
    service.send(response)
    with pytest.raises(CallError) as caught:
        call(build("openai", base_url=service.url), request(schema=VERDICT))
    assert len(service.seen) == 1
    return caught.value


@pytest.mark.parametrize(
    ("status", "error", "headers", "retryable", "hint"),
    [
        (400, {}, {}, False, "settings"),
        (400, {"code": "context_length_exceeded"}, {}, False, "longer context"),
        (400, {"detail": "Your credit balance is too low"}, {}, False, "credit"),
        (401, {}, {}, False, "api_key_env"),
        (402, {}, {}, False, "credit"),
        (402, {}, {"Retry-After": "1"}, True, "later"),
        (404, {}, {}, False, "model's name"),
        (307, {}, {"Location": "/elsewhere"}, False, "Redirects"),
        (408, {}, {}, True, "later"),
        (429, {"code": "rate_limit_exceeded"}, {}, True, "concurrency"),
        (429, {"code": "project_spend_limit_exceeded"}, {}, False, "credit"),
        (429, {"detail": "Quota exceeded, limit: 0"}, {}, False, "credit"),
        (429, {"detail": "GenerateRequestsPerMinute, limit: 10"}, {}, True, "concurrency"),
        (500, {}, {}, True, "later"),
        (500, {}, {"x-should-retry": "false"}, False, "settings"),
    ],
)
def test_a_status_is_retried_only_if_it_may_pass(service, status, error, headers, retryable, hint):
    found = failure(service, document({"error": {"message": "Why.", **error}}, status, headers))
    assert (found.message, found.retryable) == (f"HTTP {status}: Why.", retryable)
    assert hint in found.hint


@pytest.mark.parametrize(
    ("headers", "error", "wait"),
    [
        ({"Retry-After": "7"}, {}, 7),
        ({"Retry-After": "7", "retry-after-ms": "250"}, {}, 0.25),
        ({"Retry-After": "soon"}, {}, None),
        ({"Retry-After": "Mon, 01 Jan 99999 00:00:00 GMT"}, {}, None),
        ({"Retry-After": "nan"}, {}, None),
        ({}, {"details": [{"retryDelay": "12.5s"}]}, 12.5),
    ],
)
def test_the_wait_that_a_service_asks_for_is_read(service, headers, error, wait):
    assert failure(service, document({"error": error}, 429, headers)).retry_after == wait


def test_retry_after_may_be_a_date(service):
    date = formatdate(time.time() + 100, usegmt=True)
    assert 60 < failure(service, document({}, 503, {"Retry-After": date})).retry_after <= 100


@pytest.mark.parametrize(
    ("response", "words", "retryable"),
    [
        (Response(["<html><style>p{}</style><h1>Bad\n gateway</h1>"], "text/html", 502), ": Bad gateway", True),
        (Response([], "text/plain", 503), "HTTP 503.", True),
        (document([{"error": {"message": "In a list."}}], 400), ": In a list.", False),
        (document({"detail": "No such model."}, 404), ": No such model.", False),
        (document({"error": {"message": "Failed.", "metadata": {"raw": "Why."}}}, 502), "Failed. Why.", True),
        (document({"error": {"code": 401, "message": "Inside a 200."}}), ": Inside a 200.", False),
        (Response([openai("Half").pieces[0], *events({"error": "Late."}).pieces]), ": Late.", True),
        (events({"choices": [{"delta": {}, "finish_reason": "error"}]}), ": error.", True),
        (events({"choices": "nonsense"}), "format", True),
        (events("[1, 2]"), "format", True),
        (events({"choices": [{"delta": {"content": 5}}]}), "format", True),
    ],
)  # fmt: skip
def test_any_shape_of_error_gives_the_services_words(service, response, words, retryable):
    found = failure(service, response)
    assert words in found.message and found.retryable == retryable and found.hint


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(CallError, match=f"Cannot connect to {address}") as caught:
            call(build("ollama", base_url=address))
    assert "ollama serve" in caught.value.hint


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"base_url": "llm.example/v1"}, "`base_url` is not an address"),
        ({"base_url": "http://me:confidential@llm.example:port"}, "`base_url` is not an address"),
        ({"proxy": "me:confidential@proxy.example"}, "`proxy` is not an address"),
        ({"api_key": "confidential"}, "api_key"),
        ({"api_key_env": "sk-confidential"}, "not the key itself"),
        ({"api_key_env": "UNSET_KEY"}, "export UNSET_KEY"),
        ({"api_key_env": "TWO_LINES"}, "line break"),
        ({"headers_env": {"X-Token": "UNSET_TOKEN"}}, "export UNSET_TOKEN"),
        ({"headers": {"X-Team": "confidential\nequipe"}}, "one line of ASCII"),
        ({"ca_file": "ca.pem"}, "full path"),
        ({"ca_file": __file__}, "PEM"),
        ({"client_cert": __file__}, "PEM"),
        ({"client_key": __file__}, "client_cert"),
        ({"max_tokens": 0}, "minimum of 1"),
    ],
)
def test_a_bad_setting_is_caught_before_any_call_and_shows_no_secret(
    service, monkeypatch, settings, words
):
    monkeypatch.setenv("TWO_LINES", "confidential\nkey")
    with pytest.raises(UsageError, match=words) as caught:
        build("openai", **{"base_url": service.url, **settings}).check("m")
    assert "confidential" not in str(caught.value)


def test_a_gemini_model_cannot_change_the_address(service):
    with pytest.raises(UsageError, match="not the name of a Gemini model"):
        build("gemini", base_url=service.url).check("../files?x=")
