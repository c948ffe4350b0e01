"""Blanking a runtime's secrets out of whole texts and out of streams."""

from collections.abc import Iterable

# A shorter "secret", such as the key `none` that local servers take, would blank ordinary words.
_SHORTEST_SECRET = 8


class Redactor:
    def __init__(self, secrets: Iterable[str | None]) -> None:
        long_enough = {secret for secret in secrets if secret and len(secret) >= _SHORTEST_SECRET}
        # Longest first, since one secret may hold another.
        self._secrets = sorted(long_enough, key=len, reverse=True)
        self.held = ""

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return text

    def feed(self, piece: str) -> str:
        """What of a stream can be shown by now. An end that may begin a secret is `held`."""
        text = self(self.held + piece)
        cut = len(text)
        for secret in self._secrets:
            start = text.find(secret[0], max(0, len(text) - len(secret)))
            while start >= 0 and not secret.startswith(text[start:]):
                start = text.find(secret[0], start + 1)
            if start >= 0:
                cut = min(cut, start)
        self.held = text[cut:]
        return text[:cut]
