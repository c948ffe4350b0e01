from collections.abc import Mapping
from typing import Any

from protorun import Context, Poll


class Veto:
    """Approves when most of those asked do, and every seat that holds a veto is among them."""

    settings_schema = {
        "type": "object",
        "required": ["field", "holders"],
        "properties": {
            "field": {"description": "The field that is true for approval.", "type": "string"},
            "holders": {"type": "array", "items": {"type": "string"}},
        },
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.field: str = settings["field"]
        self.holders: list[str] = settings["holders"]

    def judge(self, poll: Poll, context: Context) -> dict[str, Any]:
        in_favour = [turn.seat for turn in poll.turns if turn.output[self.field] is True]
        vetoed_by = [seat for seat in self.holders if seat not in in_favour]
        return {
            "approved": not vetoed_by and len(in_favour) > poll.asked / 2,
            "in_favour": in_favour,
            "vetoed_by": vetoed_by,
        }
