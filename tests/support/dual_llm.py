"""Model-written replies for a whole dual-llm run, in which every guard has something to find."""

import re
from copy import deepcopy

from support.examples import example_of

BRIEF = (
    "Our library must replace its lending system. The budget is 9,000 euros a year. "
    "Borrowing histories must not leave the country. The library must not close for the move."
)
PLATITUDE = "The library must keep its stakeholders aligned."
SHARP = [
    "Barcodes on old cards may not scan on new readers.",
    "Loans made during the export night will exist in neither system.",
    "The hosted vendor's backups may sit abroad.",
]


def frame(constraints, prohibitions, room):
    lists = dict.fromkeys(("success_criteria", "failure_criteria", "assumptions", "questions"), ())
    return {
        **lists,
        "intent": "Replace the lending system.",
        "goal": "Keep lending.",
        "constraints": constraints,
        "prohibitions": prohibitions,
        "room_to_improvise": room,
        "branches": [{"decision": "Hosting", "depends_on": []}],
        "depth": "low",
    }


def position(choice, angles=SHARP):
    shape = {"move": "inversion", "tag": "to_verify", "potential": "Test it.", "lightning": False}
    return {
        "summary": "A plan.",
        "choices": [{"choice": choice, "why": "It is the least work."}],
        "success_criteria": [],
        "risks": [],
        "angles": [{**shape, "angle": angle} for angle in angles],
    }


def contradiction(question, first, second, conflict="Only one can be chosen."):
    sides = {
        name: {"source": source, "quote": quote, "claim": quote}
        for name, (source, quote) in (("first", first), ("second", second))
    }
    return {
        **sides,
        "type": "logical",
        "conflict": conflict,
        "impact": "Cost.",
        "question": question,
    }


def synthesis(objections, rules):
    def accounts(said):
        return [
            {"id": id_, "status": s, "reason": f"As it is {s}.", "same_as": []}
            for id_, s in said.items()
        ]

    names = "agreements complementary_angles fragile_angles unvalidated_assumptions verifications"
    return {
        **{name: [] for name in names.split()},
        "user_decisions": ["Choose the host."],
        "recommendation": "Go ahead.",
        "objections": accounts(objections),
        "rules": accounts(rules),
    }


RENT, RUN = ("a", "Rent the hosted service abroad"), ("b", "Run it on the council's server")
KEPT = dict.fromkeys(["K1", "K2", "K3", "P1", "P2"], "kept")
REPLIES = {
    "frame.a": frame(
        ["The budget is 9,000 euros a year"],
        [
            "Borrowing histories must not leave the country",
            "The library must not close for the move",
        ],
        "low",
    ),
    "frame.b": frame(
        ["The budget is about 9,000 euros a year", "The library must not close for the move"],
        [],
        "high",
    ),
    "position.a": position(RENT[1], [PLATITUDE, *SHARP]),
    "position.b": position(RUN[1]),
    "cross_read.a": {
        "summary": "B hosts it.",
        "contradictions": [
            contradiction("Rent or run?", RENT, RUN),
            contradiction(
                "Is the budget firm?", ("brief", "money is no object"), ("b", RENT[1]), "Price."
            ),
        ],
        "bypasses": [],
    },
    "cross_read.b": {
        "summary": "A rents it.",
        "contradictions": [contradiction("Run or rent?", RUN, RENT)],
        "bypasses": [
            {
                "kind": "broken_prohibition",
                "source": "a",
                "quote": RENT[1],
                "rule": "Histories must not leave",
                "rule_id": "P1",
                "how": "The host is abroad.",
            }
        ],
    },
    "synthesis.a": synthesis(
        {"C1": "open", "C2": "resolved", "C3": "open", "B1": "resolved"}, KEPT
    ),
    "synthesis.b": synthesis(
        {"C1": "open", "C2": "resolved", "C3": "open"}, {**KEPT, "K3": "relaxed", "P2": "relaxed"}
    ),
}


def replacement_test(request):
    """Stands in for a model that finds whatever mentions stakeholders true of anything."""
    items = re.findall(r"^(\d+)\. (.*)$", request.as_text().split("The items:")[1], re.MULTILINE)
    tests = [
        {
            "item": int(number),
            "swapped": text.replace("library", "choir"),
            "depends_on": "a detail",
            "still_holds": "stakeholders" in text,
            "off_topic": False,
        }
        for number, text in items
    ]
    return {"tests": tests}


def playing(changes=None):
    """A `respond` function for the stage. `changes` are replies by call id or turn id."""
    replies = {**deepcopy(REPLIES), **(changes or {})}

    def respond(request):
        if request.purpose == "validator":
            return replies.get("anti-slop") or replacement_test(request)
        keys = [key for key in (request.id, request.id.split("/")[0]) if key in replies]
        return replies[keys[0]] if keys else example_of(request.schema)

    return respond
