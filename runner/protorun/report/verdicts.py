"""A verdict in the generic report. One that has the counting judges' keys reads as a vote."""

from collections.abc import Iterator, Mapping
from typing import Any

from protorun.language.templates.filters import bullets
from protorun.text.escape import markdown_line
from protorun.text.outline import outline

Result = Mapping[str, Any]

# Said in the sentence and the table, or among the run's warnings.
_TOLD = {
    *("winner", "decided", "tie", "leaders", "unanimous", "answered", "asked", "tally", "ballots"),
    *("invalid", "first", "changes", "stable", "items", "item", "warnings"),
}


def verdict(result: Result, words: Mapping[str, str]) -> list[str]:
    try:
        return list(filter(None, _vote(result, words)))
    except (KeyError, TypeError, AttributeError):
        # A plugin's verdict may have any shape.
        return [bullets(result)]


def _vote(result: Result, words: Mapping[str, str]) -> Iterator[str]:
    items = result.get("items", ())
    if result["decided"]:
        said = words["unanimous" if result["unanimous"] else "winner"]
        said = said.format(_text(result["winner"]))
    elif result["tie"]:
        said = words["tie"].format(_text(result["leaders"]))
    else:
        said = "" if items else words["no_winner"]
    yield f"{said} {words['answered'].format(result['answered'], result['asked'])}".strip()
    yield bullets({key: result[key] for key in result if key not in _TOLD and not items})
    if result["tally"]:
        yield _table(result, words)
    if result["changes"] and not items:
        yield words["changed"]
        yield "\n".join(
            f"- {_text(one['seat'])} ({_text(one['round'])}, {one['iteration']}): "
            f"{_text(one['before'])} → {_text(one['after'])}"
            for one in result["changes"]
        )
    for item in items:
        yield f"### {_text(item['item'])}"
        yield from _vote(item, words)


def _table(result: Result, words: Mapping[str, str]) -> str:
    counts = {words["votes"]: result}
    if result["first"]["ballots"] != result["ballots"]:
        counts = {words["first_vote"]: result["first"], words["this_vote"]: result}
    columns = [{repr(row["choice"]): row for row in count["tally"]} for count in counts.values()]
    choices = {key: row["choice"] for rows in reversed(columns) for key, row in rows.items()}
    lines = [[words["choice"], *counts], ["---"] * (len(counts) + 1)]
    for key, choice in choices.items():
        lines.append([_text(choice), *(_cell(rows.get(key), words) for rows in columns)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cell(row: Result | None, words: Mapping[str, str]) -> str:
    if row is None:
        return "–"
    seats = f" ({_text(row['seats'])})" if row["seats"] else ""
    score = f" · {words['score']} {row['score']:g}" if row["score"] != row["votes"] else ""
    return f"{row['votes']}{seats}{score}"


def _text(value: Any) -> str:
    parts = value if isinstance(value, list) and value else [value]
    return markdown_line(", ".join(map(outline, parts)))
