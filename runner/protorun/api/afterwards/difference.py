"""How two runs differ. No model is called."""

import difflib
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from protorun.api.afterwards.debates import model_of, spoken_turns
from protorun.engine.links import LINK_SIMILARITY
from protorun.journal.attachment import Attachment
from protorun.journal.record import LedgerEntry, Record, Usage
from protorun.report.gist import gist
from protorun.report.sections import usage_line
from protorun.text.escape import one_line, printable
from protorun.text.outline import outline
from protorun.text.words import overlap, terms

# For each name, what the first run and the second have under it, or None.
Changes = dict[str, list[Any]]


@dataclass(frozen=True)
class Difference:
    """Each list holds the first run's value and then the second's. Only what differs is kept."""

    runs: list[str]
    # The `protocol`, `status`, `answer` and `decision`.
    outcomes: Changes
    inputs: Changes
    attachments: Changes
    models: Changes
    # Ledger entries, each as {id, kind, text, status}: those of one run alone beside None, and
    # those that both raised and that ended differently.
    objections: list[list[dict[str, str] | None]]
    usage: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        about = {name: pair for name, pair in self.outcomes.items() if name != "answer"}
        answers = {name: pair for name, pair in self.outcomes.items() if name == "answer"}
        parts = {
            "Runs": [*_signed(self.runs), *_changed(about)],
            "Inputs": [*_changed(self.inputs), *_changed(self.attachments)],
            "Models": [*_changed(self.models)],
            "Answers": [line for pair in answers.values() for line in _lines(pair)],
            "Objections": [line for pair in self.objections for line in _objection(pair)],
            "Cost": [*_signed([usage_line(Usage(**one)) for one in self.usage])],
        }
        blocks = ("\n".join([title, *(lines or ["  The same."])]) for title, lines in parts.items())
        return printable("\n\n".join(blocks))


def difference(first: Record, second: Record) -> Difference:
    def changes(of: Any) -> Changes:
        one, other = of(first), of(second)
        pairs = {name: [one.get(name), other.get(name)] for name in {**one, **other}}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}

    return Difference(
        runs=[first.run, second.run],
        outcomes=changes(_outcomes),
        inputs=changes(lambda record: record.inputs),
        attachments=changes(lambda record: dict(map(_content, record.attachments))),
        models=changes(_models),
        objections=[*_unmatched(first.ledger, second.ledger)],
        usage=[first.usage.to_dict(), second.usage.to_dict()],
    )


def _outcomes(record: Record) -> dict[str, Any]:
    return {
        "protocol": record.protocol,
        "status": record.status,
        "answer": gist(record).answer if record.status == "completed" else None,
        "decision": record.decisions[-1].text if record.decisions else None,
    }


def _content(file: Attachment) -> tuple[str, str]:
    text = f"An image ({zlib.crc32(file.text.encode()):08x})" if file.kind == "image" else file.text
    return file.name + "".join(f" (for {seat})" for seat in file.private_to), text


def _models(record: Record) -> dict[str, str]:
    played: dict[str, dict[str, None]] = {}
    for turn in spoken_turns(record):
        played.setdefault(turn.seat, {})[model_of(turn)] = None
    return {seat: ", ".join(models) for seat, models in played.items()}


def _unmatched(first: list[LedgerEntry], second: list[LedgerEntry]) -> Iterator[list[Any]]:
    """Two runs number their entries apart, so entries are matched by their words."""
    words = {id(entry): set(terms(entry.text)) for entry in (*first, *second)}
    left = list(second)

    def brief(entry: LedgerEntry) -> dict[str, str]:
        return {name: entry[name] for name in ("id", "kind", "text", "status")}

    for entry in first:
        scores = [overlap(words[id(entry)], words[id(other)]) for other in left]
        is_matched = max(scores, default=0) >= LINK_SIMILARITY
        twin = left.pop(scores.index(max(scores))) if is_matched else None
        if twin is None or twin.status != entry.status:
            yield [brief(entry), twin and brief(twin)]
    yield from ([None, brief(entry)] for entry in left)


def _signed(pair: list[Any]) -> Iterator[str]:
    return (f"{sign} {one}" for sign, one in zip("-+", pair, strict=True) if one is not None)


def _changed(changes: Mapping[str, list[Any]]) -> Iterator[str]:
    for name, pair in changes.items():
        yield f"  {one_line(name)}:"
        yield from _lines(pair)


def _lines(pair: list[Any]) -> Iterator[str]:
    one, other = ([] if value is None else outline(value).splitlines() for value in pair)
    for line in [*difflib.unified_diff(one, other, n=0, lineterm="")][2:]:
        if not line.startswith("@@"):
            yield f"{line[0]} {line[1:]}".rstrip()


def _objection(pair: list[Any]) -> Iterator[str]:
    return _signed(
        [
            one and f"{one['id']} ({one['kind']}, {one['status']}) {one_line(one['text'])}"
            for one in pair
        ]
    )
