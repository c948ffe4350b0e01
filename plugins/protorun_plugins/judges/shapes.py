"""JSON Schemas for the settings and results that the judges share."""

from typing import Any

Schema = dict[str, Any]


def described(kind: str | list[str] | None, description: str, **more: Any) -> Schema:
    return {**({"type": kind} if kind else {}), "description": description, **more}


def record_of(properties: Schema, *required: str) -> Schema:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return {**schema, "required": list(required)} if required else schema


def list_of(description: str, **properties: Any) -> Schema:
    return described("array", description, items=record_of(properties))


def path_to(what: str) -> Schema:
    """`validate` checks a setting of this format against the counted rounds' output."""
    return described("string", f"A dotted path to {what}", format="output-path")


FIELD = {"field": path_to("the vote. Default: the whole reply.")}
CHOICE_SETTINGS = {
    **FIELD,
    "options": described("array", "What may be voted for. Empty or left out: anything."),
    "translate": described("boolean", "Read anonymous labels as their seats. Default: true."),
    "self_votes": described("boolean", "Count a seat's vote for itself. Default: true."),
}
SHARE = described(
    ["number", "string"],
    "A share of those asked, such as 0.75 or 2/3.",
    exclusiveMinimum=0,
    maximum=1,
    pattern=r"^[1-9][0-9]{0,5}/[1-9][0-9]{0,5}$",
)

_TEXT, _COUNT = {"type": "string"}, {"type": "integer"}
_SHARED_RESULTS = {
    "winner": described(None, "What won, with its JSON type; null if nothing did."),
    "decided": described("boolean", "There is a winner, be it 0 or false."),
    "tie": described("boolean", "Several choices lead."),
    "leaders": described("array", "The choices that lead."),
    "unanimous": described("boolean", "Two or more seats were asked, and all back the winner."),
    "answered": described("integer", "How many ballots were counted."),
    "asked": described("integer", "How many ballots were asked for."),
    "tally": list_of(
        "Every choice, best first.",
        choice={},
        votes=_COUNT,
        score={"type": "number"},
        seats={"type": "array", "items": _TEXT},
    ),
    "ballots": list_of("The valid ballots.", turn=_TEXT, seat=_TEXT, vote={}),
    "invalid": list_of("The ballots that were not counted.", turn=_TEXT, seat=_TEXT, reason=_TEXT),
}
_HISTORY = {
    "changes": list_of(
        "Each time that a seat changed its vote.",
        seat=_TEXT,
        round=_TEXT,
        iteration=_COUNT,
        before={},
        after={},
    ),
    "stable": described("boolean", "All who were asked voted as they did in the pass before."),
}


def result_schema(**own: Any) -> Schema:
    """The keys that every judge gives, and its own."""
    count = {**_SHARED_RESULTS, **own}
    first = {**record_of(count), "description": "The same count of the earliest pass."}
    question = {**count, "first": first, **_HISTORY}
    return record_of(
        {
            **question,
            "items": list_of("Under `for_each`, a result for each item.", item={}, **question),
            "warnings": described("array", "What the reader must be told.", items=_TEXT),
        }
    )
