"""The whole run as conditions, gates and reports see it. No seat is ever given this."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from protorun.journal.record import Record, RoundPass


class _Lazy(Mapping[str, Any]):
    """Works each value out when it is read, so a condition costs the same in any iteration."""

    def __init__(self, makers: Mapping[str, Callable[[], Any]], truth: bool = True) -> None:
        self._makers = makers
        self._truth = truth

    def __getitem__(self, key: str) -> Any:
        return self._makers[key]()

    def __contains__(self, key: object) -> bool:
        return key in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __bool__(self) -> bool:
        return self._truth


def overview(record: Record, iteration: int = 1) -> dict[str, Any]:
    def by_round(make: Callable[[list[RoundPass], str], Any], kind: str | None) -> _Lazy:
        def maker(step: Mapping[str, Any]) -> Callable[[], Any]:
            return lambda: make(record.passes[step["id"]], step["title"] or step["id"])

        steps = (step for step in record.plan if kind in (None, step["kind"]))
        return _Lazy({step["id"]: maker(step) for step in steps})

    return {
        "inputs": record.inputs,
        "iteration": iteration,
        "rounds": by_round(_round, None),
        "verdicts": by_round(lambda passes, _: _verdict(passes), "judge"),
        "ledger": record.ledger,
        "notes": record.notes,
        "seats": {seat.id: seat for seat in record.seats},
        "roles": record.roles,
        "labels": record.labels,
        "language": record.language,
        "run": {
            "id": record.run,
            "protocol": record.protocol,
            "started": record.started,
            "subject": record.subject,
            "revises": record.revises,
            "attachments": [one.name for one in record.attachments],
            "tool_uses": record.tool_uses,
            "usage": record.usage,
            "warnings": record.warnings,
            "notices": record.notices,
        },
    }


def _latest(passes: list[RoundPass]) -> RoundPass | None:
    """The last pass that is over, unless it was skipped."""
    last = next((done for done in reversed(passes) if done.status != "open"), None)
    return last if last and last.status == "closed" else None


def _verdict(passes: list[RoundPass]) -> Mapping[str, Any]:
    last = _latest(passes)
    return last.verdict.result if last and last.verdict else {}


def _round(passes: list[RoundPass], title: str) -> _Lazy:
    """The latest pass of a round: false if there is none, yet always safe to loop over."""
    last = _latest(passes)
    return _Lazy(
        {
            "title": _constant(title),
            "turns": list,
            "absences": list,
            "by_seat": dict,
            **(_pass_fields(last) if last else {}),
            "history": lambda: [_Lazy(_pass_fields(p)) for p in passes if p.status == "closed"],
        },
        truth=last is not None,
    )


def _pass_fields(done: RoundPass) -> dict[str, Callable[[], Any]]:
    values: dict[str, Any] = {
        "id": done.id,
        "iteration": done.iteration,
        "turns": done.turns,
        "absences": done.absences,
        "by_seat": {turn.seat: turn for turn in done.turns},
    }
    if done.turns:
        values["output"] = done.turns[0].output
    if done.verdict:
        values["verdict"] = done.verdict.result
    if done.gate:
        values.update(done.gate.to_dict())
    if done.kind == "run":
        values.update(runs=done.runs, outputs=done.runs[0].outputs if done.runs else {})
    if done.kind == "repeat":
        values.update(iterations=done.iterations, ended_by=done.reason)
    return {name: _constant(value) for name, value in values.items()}


def _constant(value: Any) -> Callable[[], Any]:
    return lambda: value
