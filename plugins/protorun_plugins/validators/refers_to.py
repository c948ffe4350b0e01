from collections.abc import Iterator, Mapping
from typing import Any

from protorun import Context, Draft, Fault, UsageError

_MOST_IDS_TOLD = 30


class RefersTo:
    """Each selected value must be the id of something in a view, such as an earlier turn."""

    settings_schema = {
        "type": "object",
        "required": ["view"],
        "properties": {"view": {"type": "string", "format": "view"}},
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.view: str = settings["view"]

    def validate(self, draft: Draft, context: Context) -> Iterator[Fault]:
        if self.view not in draft.views:
            message = f"`refers-to` names the view `{self.view}`, which `{draft.round}` lacks."
            raise UsageError(message, "Name a view from the round's `sees`.")
        ids = [element["id"] for element in draft.views[self.view] if "id" in element]
        for item in draft.items:
            given = item.value.strip() if isinstance(item.value, str) else item.value
            if not ids and given:
                message = "There is nothing to refer to yet, so this must be empty."
                yield Fault(message, item.path, status="unknown reference")
            elif ids and given not in ids:
                message = f"This must be one of these ids: {', '.join(ids[-_MOST_IDS_TOLD:])}."
                yield Fault(message, item.path, status="unknown reference")
