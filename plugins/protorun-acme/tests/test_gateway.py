import asyncio
import json

import httpx
import pytest
from protorun_acme.gateway import Gateway

from protorun import Message, Request
from protorun.testing import RuntimeContract

SETTINGS = {"url": "https://llm.acme.example", "client_id": "tests"}
FAILURES = {"overload": 503, "reject_key": 401, "exhaust_quota": 402}
STOPS = {"answer": "done", "truncate": "length", "refuse": "blocked"}


class FakeAcme:
    """The gateway. It honours only the last token that it issued."""

    def __init__(self, life=3600, script=None):
        self.life, self.script = life, script
        self.issued, self.rejected, self.bodies = 0, 0, []
        self.valid = None

    async def __call__(self, request):
        await asyncio.sleep(0)
        if request.url.path == "/oauth/token":
            self.issued += 1
            self.valid = f"access-token-{self.issued}"
            return httpx.Response(200, json={"access_token": self.valid, "expires_in": self.life})
        if request.headers["Authorization"] != f"Bearer {self.valid}":
            self.rejected += 1
            return httpx.Response(401, text="This token is not valid.")
        self.bodies.append(json.loads(request.content))
        if self.script is None:
            return httpx.Response(200, json={"text": "Yes.", "stop": "done"})
        return await follow(self.script)


async def follow(script):
    if script.action in FAILURES:
        return httpx.Response(FAILURES[script.action], text=script.text)
    if script.action == "cut":
        raise httpx.ReadError("The connection broke.")
    if script.action == "garble":
        return httpx.Response(200, text="<html>")
    if script.action == "hang":
        await asyncio.Event().wait()
    tokens = {"tokens_in": script.input_tokens, "tokens_out": script.output_tokens}
    return httpx.Response(200, json={"text": script.text, "stop": STOPS[script.action], **tokens})


class TestGateway(RuntimeContract):
    not_applicable = {"stream": "The gateway does not stream."}

    @pytest.fixture(autouse=True)
    def set_up(self, monkeypatch):
        self.monkeypatch = monkeypatch

    def build(self, script):
        self.monkeypatch.setenv("ACME_CLIENT_SECRET", script.key)
        self.acme = FakeAcme(script=script)
        return Gateway(SETTINGS, httpx.MockTransport(self.acme))

    def received(self):
        return json.dumps(self.acme.bodies)


async def ask(gateway, times=1):
    request = Request("big", "", [Message("user", "Well?")])
    replies = await asyncio.gather(*(gateway.complete(request) for _ in range(times)))
    assert [reply.text for reply in replies] == ["Yes."] * times


def test_calls_share_one_token_and_one_renewal_when_it_is_revoked():
    acme = FakeAcme()
    gateway = Gateway(SETTINGS, httpx.MockTransport(acme))

    async def scenario():
        await ask(gateway, 5)
        assert acme.issued == 1
        acme.valid = None
        await ask(gateway, 5)

    asyncio.run(scenario())
    assert (acme.issued, acme.rejected) == (2, 5)
    assert {"access-token-1", "access-token-2"} <= set(gateway.secrets)


def test_an_expired_token_is_renewed_before_it_is_sent():
    acme = FakeAcme(life=0)
    gateway = Gateway(SETTINGS, httpx.MockTransport(acme))

    async def scenario():
        await ask(gateway)
        await ask(gateway)

    asyncio.run(scenario())
    assert (acme.issued, acme.rejected) == (2, 0)
