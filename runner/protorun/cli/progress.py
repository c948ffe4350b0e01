"""Progress as plain lines on stderr."""

from __future__ import annotations

from protorun.cli.console import say
from protorun.journal.fold import Event
from protorun.journal.record import Record


class PlainProgress:
    def __init__(self, record: Record) -> None:
        self.titles = {step["id"]: step["title"] for step in record.plan}
        self._tenths: dict[str, int] = {}

    def __call__(self, event: Event) -> None:
        for line in self._lines(event):
            say(line)
        for told in event.get("notices", ()):
            if told["warning"] or told["kind"] in ("default", "dropped", "substituted"):
                where = f"{told['where']}: " if told["where"] else ""
                say(f"  {'Warning: ' if told['warning'] else ''}{where}{told['message']}")

    def _lines(self, event: Event) -> list[str]:
        match event["type"]:
            case "round.opened" if event["kind"] in ("ask", "judge"):
                title = self.titles[event["round"]]
                return [f"{event['id']}: {title}" if title else event["id"]]
            case "call.finished" if event.get("seconds") is not None:
                purpose = "" if event["purpose"] == "turn" else f" ({event['purpose']})"
                who = f"{event['seat'] or 'judge'}{purpose}"
                return [f"  {who}: {event['runtime']} replied in {event['seconds']:.1f} s"]
            case "call.retry":
                return [f"  {event['seat']}: {event['message']} Retry in {event['wait']:.0f} s."]
            case "call.progress":
                return self._preparation(event)
            case "reply.rejected":
                return [
                    f"  {event['call']} is not accepted:",
                    *(f"    {f}" for f in event["faults"]),
                ]
            case "turn.failed":
                return [f"  {event['seat']}: {event['reason']}"]
        return []

    def _preparation(self, event: Event) -> list[str]:
        message, done, total = event["message"], event["done"], event["total"]
        tenth = 10 * (done or 0) // total if total else 0
        if self._tenths.get(message) == tenth:
            return []
        self._tenths[message] = tenth
        size = f": {(done or 0) / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total else ""
        return [f"  {message}{size}"]
