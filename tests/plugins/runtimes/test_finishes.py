"""Only a known normal finish is a whole reply, and a whole reply is never paid for again."""

import pytest

from protorun import CallError
from support.calling import build, call, request
from support.services import Response, events, openai

START = {"choices": [{"delta": {"content": "It is safe unless"}}]}


def ending(**choice):
    return {"choices": [{"delta": {}, **choice}]}


def finish(service, name, response, heard=None):
    service.send(response)
    return call(build(name, base_url=service.url), request(heard=heard)).finish


@pytest.mark.parametrize(
    "piece",
    [
        'data: {"object": "error", "message": "Out of memory."}',
        'data: {"type": "error", "message": "Out of memory."}',
        'data: {"code": 500, "message": "Out of memory."}',
        'data: {"detail": "Out of memory."}',
        '{"error": {"message": "Out of memory."}}',
        "event: error\ndata: Out of memory.",
        'error: {"code": 500, "message": "Out of memory."}',
    ],
)
def test_an_error_at_the_end_of_a_stream_is_no_reply(service, piece):
    pieces = [*events(START).pieces, f"{piece}\n\n", "data: [DONE]\n\n"]
    with pytest.raises(CallError, match="broke off its reply: Out of memory"):
        finish(service, "openai", Response(pieces))


@pytest.mark.parametrize(
    ("endings", "expected"),
    [
        ([{"finish_reason": "eos"}], "stop"),
        ([{"finish_reason": "STOP", "native_finish_reason": "anything"}], "stop"),
        ([{"finish_reason": "max_tokens"}], "truncated"),
        ([{"finish_reason": "sensitive"}], "refused"),
        ([{"finish_reason": "tool_calls"}], "truncated"),
        ([{"finish_reason": "stop", "native_finish_reason": "MAX_TOKENS"}], "truncated"),
        ([{"finish_reason": "length"}, {"finish_reason": "stop"}], "truncated"),
    ],
)
def test_finish_reasons(service, endings, expected):
    response = events(START, *(ending(**one) for one in endings), "[DONE]")
    assert finish(service, "openai", response) == expected


@pytest.mark.parametrize(
    ("name", "response"),
    [
        ("openai", events(START, ending(finish_reason="new"), "[DONE]")),
        ("anthropic", events({"type": "message_delta", "delta": {"stop_reason": "new"}})),
        ("ollama", Response(['{"done": true, "done_reason": "new"}\n'], "application/x-ndjson")),
    ],
)
def test_an_unknown_reason_is_named(service, name, response):
    heard = []
    assert finish(service, name, response, heard) == "truncated"
    assert ["`new`" in event["message"] for event in heard if event["type"] == "warning"] == [True]


@pytest.mark.parametrize(
    ("place", "piece"), [(1, "ping"), (3, "ping"), (5, "ping"), (4, "<bye>"), (5, "1")]
)
def test_a_stray_line_does_not_spoil_a_whole_reply(service, place, piece):
    response = openai("Keep cron.")
    response.pieces.insert(place, f"data: {piece}\n\n")
    service.send(response)
    reply = call(build("openai", base_url=service.url))
    assert (reply.text, reply.finish, reply.input_tokens) == ("Keep cron.", "stop", 120)
