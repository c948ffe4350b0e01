import json
from collections.abc import Mapping
from typing import Any

from protorun import Record, UsageError


class Answer:
    """The output `answer` alone, as the protocol gave it."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        answer = record.outputs.get("answer")
        if record.status != "completed":
            message = f"Run {record.run} has no answer yet; its status is {record.status}."
            raise UsageError(message, code="needs_resume", run=record.run)
        if answer is None:
            hint = "When it began, its protocol had no `answer` under `outputs`. Read the report."
            raise UsageError(
                f"Run {record.run} has no answer.", hint, code="no_output", run=record.run
            )
        text = (
            answer if isinstance(answer, str) else json.dumps(answer, indent=2, ensure_ascii=False)
        )
        return text.rstrip("\n") + "\n"
