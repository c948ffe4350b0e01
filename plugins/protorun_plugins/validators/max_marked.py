from collections.abc import Iterator, Mapping
from typing import Any

from protorun import Context, Draft, Fault


class MaxMarked:
    """Bounds how many of the selected values are true, or equal `mark` where that is set."""

    settings_schema = {
        "type": "object",
        "required": ["max"],
        "properties": {"max": {"type": "integer", "minimum": 0}, "mark": {}},
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.most: int = settings["max"]
        self.mark = settings.get("mark", True)

    def validate(self, draft: Draft, context: Context) -> Iterator[Fault]:
        marked = [item for item in draft.items if item.value == self.mark]
        for item in marked[self.most :]:
            message = f"{len(marked)} items carry this mark; at most {self.most} may."
            yield Fault(message, item.path, status="over the limit")
