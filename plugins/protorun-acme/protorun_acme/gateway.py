"""The runtime. The runner adds retries, time-outs, budgets and a limit on calls at once."""

import os
from collections.abc import Mapping
from typing import Any, Literal

import httpx

from protorun import CallError, Reply, Request, UsageError
from protorun_acme.tokens import Tokens, failure

_FINISHES: dict[str, Literal["stop", "truncated", "refused"]] = {
    "done": "stop",
    "length": "truncated",
    "blocked": "refused",
}


class Gateway:
    defaults = {"model": "standard", "concurrency": 4}
    settings_schema = {
        "type": "object",
        "required": ["url", "client_id"],
        "properties": {
            "url": {"type": "string", "pattern": "^https?://"},
            "client_id": {"type": "string"},
        },
        "additionalProperties": False,
    }

    def __init__(
        self, settings: Mapping[str, Any], transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self.secret = os.environ.get("ACME_CLIENT_SECRET", "")
        self.client = httpx.AsyncClient(base_url=settings["url"], transport=transport, timeout=None)
        self.tokens = Tokens(self.client, settings["client_id"], self.secret)

    @property
    def secrets(self) -> list[str]:
        return [self.secret, *self.tokens.issued]

    def check(self, model: str | None) -> None:
        if not self.secret:
            raise UsageError("The runtime `acme` cannot sign in.", "Set ACME_CLIENT_SECRET.")

    async def complete(self, request: Request) -> Reply:
        try:
            token = await self.tokens.get()
            response = await self._generate(request, token)
            if response.status_code == 401:
                # A token can be revoked before it expires.
                response = await self._generate(request, await self.tokens.get(rejected=token))
        except httpx.TransportError as error:
            message = f"The connection to Acme failed: {error!r}"
            raise CallError(message, "Check `url`.", retryable=True) from None
        if not response.is_success:
            raise failure(response, "Check the client's rights and quota.")
        try:
            answer = response.json()
            return Reply(
                answer["text"],
                _FINISHES[answer["stop"]],
                input_tokens=answer.get("tokens_in"),
                output_tokens=answer.get("tokens_out"),
            )
        except (ValueError, KeyError, TypeError):
            raise CallError("Acme's answer cannot be read.", "Check `url`.") from None

    async def _generate(self, request: Request, token: str) -> httpx.Response:
        body = {"model": request.model, "system": request.system, "messages": request.messages}
        headers = {"Authorization": f"Bearer {token}"}
        return await self.client.post("/v1/generate", json=body, headers=headers)

    async def aclose(self) -> None:
        await self.client.aclose()
