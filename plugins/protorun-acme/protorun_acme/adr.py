from collections.abc import Mapping
from typing import Any

from protorun import Record, outline, printable


class DecisionRecord:
    """An architecture decision record in plain text. Any run can be written as one."""

    extensions = (".adr",)

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        votes = [one.result for one in record.verdicts if one.judge == "acme-veto"]
        status = "proposed"
        if votes and record.status == "completed":
            status = "accepted" if votes[-1]["approved"] else "rejected"
        sections = {
            "Context": [outline(record.inputs.get("brief", ""))],
            "Vetoed by": votes[-1]["vetoed_by"] if votes else [],
            "Concerns": [f"{entry.id} ({entry.seat}): {entry.text}" for entry in record.ledger],
            "Warnings": [warning.message for warning in record.warnings],
        }
        lines = [f"ADR {record.run}", f"Date: {record.started[:10]}", f"Status: {status}"]
        for heading, texts in sections.items():
            # Indented, so that no reply can pass for a heading or a status.
            body = [f"    {line}" for text in texts or ["none"] for line in text.splitlines()]
            lines += ["", heading, *body]
        return printable("\n".join(lines)) + "\n"
