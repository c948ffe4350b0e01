from collections.abc import Iterator, Mapping
from typing import Any

from protorun import Context, Draft, Fault, count_words, outline


class Words:
    """Bounds the words in each selected text. Two Chinese characters count as one word."""

    settings_schema = {
        "type": "object",
        "properties": {
            "min": {"type": "integer", "minimum": 0},
            "max": {"type": "integer", "minimum": 1},
        },
        "minProperties": 1,
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.least: int = settings.get("min", 0)
        self.most: int | None = settings.get("max")

    def validate(self, draft: Draft, context: Context) -> Iterator[Fault]:
        for item in draft.items:
            count = count_words(outline(item.value))
            if self.most is not None and count > self.most:
                message = f"This has {count} words; the limit is {self.most}."
                yield Fault(message, item.path, status="too long")
            elif count < self.least:
                message = f"This has {count} words; it needs at least {self.least}."
                yield Fault(message, item.path, status="too short")
