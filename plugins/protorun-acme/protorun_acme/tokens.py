"""Short-lived access tokens, by OAuth 2's client credentials grant."""

import asyncio
import time

import httpx

from protorun import CallError

# A token is renewed once this share of its life has passed, so that none expires on the way.
_USABLE_SHARE = 0.9


class Tokens:
    def __init__(self, client: httpx.AsyncClient, client_id: str, secret: str) -> None:
        self.client = client
        self.credentials = (client_id, secret)
        # Old ones too, since a call made with one may still be on its way.
        self.issued: list[str] = []
        self._renew_at = 0.0
        self._lock = asyncio.Lock()

    async def get(self, rejected: str | None = None) -> str:
        """Calls that need a new token at the same moment share one renewal."""
        async with self._lock:
            if not self.issued or self.issued[-1] == rejected or time.time() >= self._renew_at:
                await self._renew()
            return self.issued[-1]

    async def _renew(self) -> None:
        grant = {"grant_type": "client_credentials"}
        response = await self.client.post("/oauth/token", data=grant, auth=self.credentials)
        if not response.is_success:
            raise failure(response, "Check `client_id` and ACME_CLIENT_SECRET.")
        try:
            granted = response.json()
            token, life = str(granted["access_token"]), float(granted["expires_in"])
        except (ValueError, KeyError, TypeError):
            raise CallError("Acme's token cannot be read.", "Check `url`.") from None
        self.issued.append(token)
        self._renew_at = time.time() + life * _USABLE_SHARE


def failure(response: httpx.Response, hint: str) -> CallError:
    wait = response.headers.get("Retry-After", "")
    return CallError(
        f"Acme answered HTTP {response.status_code}: {response.text[:2000]}",
        hint,
        retryable=response.status_code == 429 or response.is_server_error,
        retry_after=float(wait) if wait.isdecimal() else None,
    )
