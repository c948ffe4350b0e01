import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from protorun import Annotation, LedgerEntry, Record, Turn, printable
from protorun_plugins.exporters.visible import visible

COLUMNS = (
    *("type", "id", "round", "iteration", "seat", "kind", "status", "text", "data", "item"),
    *("turn", "linked", "accounts", "rulings", "annotations"),
    *("runtime", "model", "repairs", "input_tokens", "output_tokens", "cost", "run"),
)
# Without it, Excel reads the file in a legacy encoding.
_BYTE_ORDER_MARK = "\ufeff"
# A spreadsheet that expects semicolons ignores our quoting, and so starts a cell after each
# semicolon, tab and line end as well.
_FORMULA_START = re.compile(
    r'(?:^|(?<=[;\t\n]))(?=(?:[^\S\t\n]|["\ufeff])*[=+\-@＝＋－＠])|^(?=[\t\n])'
)

Row = dict[str, Any]


class Csv:
    """A row for each turn, ledger entry, later question and decision."""

    extensions = (".csv",)

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        sheet = io.StringIO()
        writer = csv.DictWriter(sheet, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for row in _rows(record):
            writer.writerow(
                {name: _cell(value) for name, value in {**row, "run": record.run}.items()}
            )
        return _BYTE_ORDER_MARK + sheet.getvalue()


def _cell(value: Any) -> Any:
    return _FORMULA_START.sub("'", printable(value)) if isinstance(value, str) else value


def _rows(record: Record) -> Iterator[Row]:
    for done in record.rounds:
        yield from (_turn_row(turn, done.about) for turn in done.turns)
        for absence in done.absences:
            said = {"status": "absent", "text": absence.reason}
            yield {
                "type": "turn",
                "id": absence.turn,
                **_fields(absence, "round iteration seat"),
                **said,
            }
    yield from map(_entry_row, record.ledger)
    for asked in record.follow_ups:
        said = {name: asked[name] for name in ("answer", "disagreements")}
        yield {
            "type": "question",
            "id": asked.run,
            "text": asked.question,
            "data": _json(said),
            **_fields(asked, "seat status"),
            **_fields(asked.usage, "input_tokens output_tokens cost"),
        }
    for one in record.decisions:
        status = "accepted" if one is record.decisions[-1] else "superseded"
        yield {"type": "decision", "id": one.decided, "status": status, "text": one.text}


def _turn_row(turn: Turn, step_item: str) -> Row:
    is_text, item = isinstance(turn.output, str), step_item if turn.item is None else turn.item
    return {
        "type": "turn",
        **_fields(turn, "id round iteration seat runtime model repairs"),
        **_fields(turn.usage, "input_tokens output_tokens cost"),
        "status": "flagged"
        if any(note.kind == "flag" for note in turn.annotations)
        else "accepted",
        "text": turn.output if is_text else None,
        "data": None if is_text else _json(turn.output),
        "item": item if isinstance(item, str) else _json(item),
        "annotations": _annotations([*turn.annotations, *turn.dropped]),
    }


def _entry_row(entry: LedgerEntry) -> Row:
    return {
        "type": "ledger",
        **_fields(entry, "id round iteration seat kind status text turn"),
        "data": None if isinstance(entry.item, str) else _json(entry.item),
        "linked": " ".join(entry.linked),
        "accounts": "\n".join(
            f"{said.seat}: {said.status}. {said.reason}".rstrip() for said in entry.accounts
        ),
        "rulings": "\n".join(ruling["answer"] for ruling in entry.rulings),
        "annotations": _annotations(entry.annotations),
    }


def _fields(part: Any, names: str) -> Row:
    return {name: part[name] for name in names.split()}


def _json(value: Any) -> str:
    return visible(json.dumps(value, ensure_ascii=False))


def _annotations(notes: Iterable[Annotation]) -> str:
    return "\n".join(
        f"{note.path or note.validator}: {note.status}. {note.message}".rstrip() for note in notes
    )
