import re
from collections.abc import Iterator, Mapping
from typing import Any

from protorun import Context, Draft, Fault, Mark, outline

_POLICY = re.compile(r"\bPOL-\d+\b")


class Policies:
    """A reply may cite only the policies that its seat was given, in the input `source`."""

    settings_schema = {
        "type": "object",
        "required": ["source"],
        "properties": {"source": {"type": "string"}},
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.source: str = settings["source"]

    def validate(self, draft: Draft, context: Context) -> Iterator[Fault | Mark]:
        known = set(_POLICY.findall(outline(draft.inputs.get(self.source, ""))))
        for item in draft.items:
            cited = set(_POLICY.findall(outline(item.value)))
            if unknown := ", ".join(sorted(cited - known)):
                message = f"There is no policy {unknown}. Cite only those that you were given."
                yield Fault(message, item.path, status="unknown policy")
            elif cited:
                yield Mark("policy found", item.path, data=sorted(cited))
