"""What the stand-in model answers. All of it is model-written."""

import json
from itertools import cycle, islice
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BRIEF = REPOSITORY / "examples" / "briefs" / "en-payroll-job-queue.md"

_SHORT = {
    "answer": "yes",
    "claim": "Keep the queue in the database until a measured night shows that it cannot cope.",
    "reasons": [
        "A job and the payment that it makes can then be committed in one transaction.",
        "The team already knows how to back up, restore and watch that database at night.",
        "A second system adds a way to pay someone twice, and the brief forbids exactly that.",
    ],
}
_PAYROLL = {
    path.stem: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted((REPOSITORY / "examples" / "payroll" / "replies").glob("*.json"))
}


def reply_to(schema: dict, seat: str) -> dict:
    """The reply that has the schema's keys: the payroll example's, else a short one."""
    fields = schema["properties"]
    if "tests" in fields:
        numbers = fields["tests"]["items"]["properties"]["item"]["enum"]
        passed = {"swapped": "The choir is paid twice.", "depends_on": "the bank's cut-off"}
        flags = {"still_holds": False, "off_topic": False}
        return {"tests": [{"item": number, **passed, **flags} for number in numbers]}
    own = (reply for name, reply in _PAYROLL.items() if name.endswith((f".{seat}", ".editor")))
    return next((reply for reply in own if reply.keys() == fields.keys()), _SHORT)


class Table:
    """A round table's replies: the payroll example's words, cut to the lengths asked for."""

    def __init__(self, speech: int, in_short: int) -> None:
        self._speech, self._in_short, self._speeches = speech, in_short, 0
        choices = (choice for seat in "ab" for choice in _PAYROLL[f"position.{seat}"]["choices"])
        self._source = cycle(" ".join(f"{one['choice']} {one['why']}" for one in choices).split())

    def _words(self, count: int) -> str:
        return " ".join(islice(self._source, count))

    def __call__(self, schema: dict, seat: str) -> dict:
        fields, words = schema["properties"], self._words
        if "speech" in fields:
            self._speeches += 1
            return {
                "action": "rebut",
                "responds_to": fields["responds_to"]["enum"][0],
                "speech": words(self._speech),
                "in_short": words(self._in_short),
                "open_questions": [] if self._speeches % 4 else [words(18)],
            }
        if "rift" in fields:
            points = [{"label": words(3), "position": position} for position in (1, 5, 9)]
            poles = {"left": words(3), "right": words(3)}
            return {
                "rift": words(35),
                "assumptions": [words(25) for _ in range(3)],
                "diagram": {"kind": "spectrum", **poles, "points": points},
                "next_question": words(20),
                "deeper_question": words(20),
            }
        ids = fields["points"]["items"]["properties"]["id"]["enum"]
        points = [{"id": one, "status": "open", "reason": words(15)} for one in ids]
        return {"points": points, "conclusions": [words(40)], "actions": [words(20)]}
