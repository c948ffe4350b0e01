"""Blanking a runtime's secrets out of whole texts, of JSON data and of streams."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

# A shorter "secret", such as the key `none` that local servers take, would blank ordinary words.
_SHORTEST_SECRET = 8


@lru_cache(maxsize=64)
def _spellings(secret: str) -> re.Pattern[str]:
    """The secret, with any of its characters escaped as in JSON or in an address."""
    spelt = (
        rf"(?:\\{{0,3}}{re.escape(one)}|\\{{1,2}}u(?i:{ord(one):04x})|%(?i:{ord(one):02x}))"
        for one in secret
    )
    return re.compile("".join(spelt))


class Redactor:
    def __init__(self, secrets: Iterable[str | None]) -> None:
        long_enough = {secret for secret in secrets if secret and len(secret) >= _SHORTEST_SECRET}
        # Longest first, since one secret may hold another.
        self._secrets = sorted(long_enough, key=len, reverse=True)
        self.held = ""

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
            if any(escape in text for escape in ("\\/", "\\u", "%")):
                text = _spellings(secret).sub("[redacted]", text)
        return text

    def within(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {self.within(key): self.within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [*map(self.within, value)]
        return self(value) if isinstance(value, str) else value

    def feed(self, piece: str) -> str:
        """What of a stream can be shown by now. An end that may begin a secret is `held`."""
        text = self(self.held + piece)
        cut = len(text)
        for secret in self._secrets:
            start = text.find(secret[0], max(0, len(text) - 2 * len(secret)))
            while start >= 0 and not secret.startswith(text[start:].replace("\\", "")):
                start = text.find(secret[0], start + 1)
            if start >= 0:
                cut = min(cut, start)
        self.held = text[cut:]
        return text[:cut]
