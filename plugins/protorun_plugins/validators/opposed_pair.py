from collections.abc import Iterator, Mapping
from typing import Any

from protorun import Context, Draft, Fault, UsageError


class OpposedPair:
    """Among the selected role ids, one must name another among its `opponents`."""

    settings_schema = {
        "type": "object",
        "required": ["view"],
        "properties": {
            "view": {"type": "string", "format": "view", "description": "A view of `roles`."}
        },
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.view: str = settings["view"]

    def validate(self, draft: Draft, context: Context) -> Iterator[Fault]:
        if self.view not in draft.views:
            message = f"`opposed-pair` reads the view `{self.view}`, which `{draft.round}` lacks."
            raise UsageError(message, f"Add it under `sees`: {self.view}: {{from: roles}}")
        chosen = [item.value for item in draft.items]
        roles = [role for role in draft.views[self.view] if role.get("id") in chosen]
        if not any(other in chosen for role in roles for other in role.get("opponents", ())):
            names = ", ".join(map(str, chosen))
            message = f"No two of {names} are opponents. At least one pair must be."
            yield Fault(message, status="no opposed pair")
