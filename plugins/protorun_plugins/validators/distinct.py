from collections.abc import Iterator, Mapping
from typing import Any

from protorun import Context, Draft, Fault, select, similarity
from protorun_plugins.validators.material import NAMES_SCHEMA, as_names, contents, joined

_LONGEST_EXCERPT = 80


class Distinct:
    """Faults a value that nearly repeats an earlier one, in the reply or in the views named."""

    settings_schema = {
        "type": "object",
        "properties": {
            "similarity": {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
            "in": NAMES_SCHEMA,
        },
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.limit: float = settings.get("similarity", 0.7)
        self.views = as_names(settings.get("in", ()))

    def validate(self, draft: Draft, context: Context) -> Iterator[Fault]:
        if not draft.items:
            return
        at = ".".join(step for step in draft.items[0].path if isinstance(step, str))
        earlier = [
            joined(value)
            for name in self.views
            for *_, content in contents(draft, name)
            for _, value in select(content, at) or select(content, "")
        ]
        for item in draft.items:
            text = joined(item.value)
            twin = next((one for one in earlier if similarity(text, one) >= self.limit), None)
            if twin is None:
                earlier.append(text)
            else:
                excerpt = twin[:_LONGEST_EXCERPT] + "…" * (len(twin) > _LONGEST_EXCERPT)
                yield Fault(f"This nearly repeats “{excerpt}”", item.path, status="repeated")
