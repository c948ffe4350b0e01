from collections import Counter
from collections.abc import Mapping
from typing import Any

from protorun import Context, Poll, outline, select


class Majority:
    """The most frequent value of `field` wins. A tie has no winner."""

    settings_schema = {
        "type": "object",
        "required": ["field"],
        "properties": {"field": {"type": "string"}},
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.field: str = settings["field"]

    def judge(self, poll: Poll, context: Context) -> dict[str, Any]:
        votes = [value for turn in poll.turns for _, value in select(turn.output, self.field)]
        counts = Counter(map(outline, votes))
        leaders = sorted(vote for vote in counts if counts[vote] == max(counts.values()))
        return {
            "winner": leaders[0] if len(leaders) == 1 else None,
            "tie": len(leaders) > 1,
            "counts": dict(sorted(counts.items())),
            "unanimous": len(counts) == 1 and len(votes) == poll.asked > 1,
            "answered": len(votes),
            "asked": poll.asked,
        }
