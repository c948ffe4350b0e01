from collections.abc import Mapping
from typing import Any

from protorun import AwaitingPerson, Reply, Request


class Manual:
    """A person carries each prompt to a chat window and brings the reply back."""

    by_hand = True
    settings_schema = {"type": "object", "additionalProperties": False}

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    async def complete(self, request: Request) -> Reply:
        raise AwaitingPerson
