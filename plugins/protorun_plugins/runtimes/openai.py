"""Any endpoint that speaks OpenAI's chat completions format."""

import json
import os
from collections.abc import Mapping
from typing import Any, Literal

import httpx
from httpx_sse import EventSource

from protorun import CallError, Reply, Request, UsageError
from protorun_plugins.runtimes.portable_schema import portable_schema

_OPENAI = "https://api.openai.com/v1"
_FINISHES: dict[str, Literal["truncated", "refused"]] = {
    "length": "truncated",
    "content_filter": "refused",
}


class OpenAI:
    settings_schema = {
        "type": "object",
        "properties": {
            "base_url": {"type": "string", "pattern": "^https?://"},
            "api_key_env": {"type": "string"},
        },
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        address = settings.get("base_url") or os.environ.get("OPENAI_BASE_URL") or _OPENAI
        self.base_url: str = address.rstrip("/")
        # OpenAI's key never goes to an address that only the configuration names.
        usual = None if "base_url" in settings and self.base_url != _OPENAI else "OPENAI_API_KEY"
        self.key_variable: str | None = settings.get("api_key_env", usual)
        self.needs_key = "api_key_env" in settings or self.base_url == _OPENAI
        self.key = os.environ.get(self.key_variable or "", "").strip()
        self.secrets = (self.key,)
        self._client: httpx.AsyncClient | None = None

    def check(self, model: str | None) -> None:
        if self.needs_key and not self.key:
            hint = f"Set it: export {self.key_variable}=..."
            raise UsageError(
                f"{self.base_url} needs a key, and {self.key_variable} is empty.", hint
            )
        if self.base_url == _OPENAI and not model:
            raise UsageError("No model is named for OpenAI.", "Use --runtime openai:MODEL.")

    async def complete(self, request: Request) -> Reply:
        if self._client is None:
            headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
            self._client = httpx.AsyncClient(
                headers=headers, timeout=httpx.Timeout(None, connect=20)
            )
        url = f"{self.base_url}/chat/completions"
        try:
            async with self._client.stream("POST", url, json=_body(request)) as response:
                if not response.is_success:
                    await response.aread()
                    raise _refusal(response)
                return await _read_stream(response, request)
        except (httpx.HTTPError, ValueError) as error:
            message = f"No whole answer from {self.base_url}: {error or type(error).__name__}."
            raise CallError(message, "Check the address and the server.", retryable=True) from None

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()


def _body(request: Request) -> dict[str, Any]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    body: dict[str, Any] = {
        "model": request.model or "default",
        "messages": [*system, *request.messages],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.schema and (schema := portable_schema(request.schema)):
        strict = {"name": "reply", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": strict}
    return body


def _refusal(response: httpx.Response) -> CallError:
    status, words = response.status_code, response.text[:500]
    passing = (status in (408, 409, 429) or status >= 500) and "insufficient_quota" not in words
    wait = response.headers.get("retry-after", "")
    return CallError(
        f"HTTP {status}: {words}",
        "Check the key." if status in (401, 403) else "Check the model's name and the account.",
        retryable=passing,
        retry_after=float(wait) if wait.isdigit() else None,
    )


async def _read_stream(response: httpx.Response, request: Request) -> Reply:
    pieces: list[str] = []
    usage: dict[str, Any] = {}
    finish = model = None
    refused = False
    async for event in EventSource(response).aiter_sse():
        if event.data in ("", "[DONE]"):
            continue
        chunk = json.loads(event.data)
        if chunk.get("error"):
            raise CallError(f"The stream broke off: {chunk['error']}", retryable=True)
        usage, model = chunk.get("usage") or usage, chunk.get("model") or model
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or {}
            pieces.append(delta.get("content") or delta.get("refusal") or "")
            request.stream(pieces[-1])
            refused |= bool(delta.get("refusal"))
            finish = choice.get("finish_reason") or finish
    if finish is None:
        raise CallError("The stream ended before the reply did.", retryable=True)
    return Reply(
        "".join(pieces),
        "refused" if refused else _FINISHES.get(finish, "stop"),
        model,
        usage.get("prompt_tokens"),
        usage.get("completion_tokens"),
        (usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
    )
