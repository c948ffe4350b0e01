"""`fail_when`: whether a run's result lets a merge go ahead, and which entries stop it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from protorun.api.material.material import LEFT_OUT
from protorun.errors import UsageError
from protorun.journal.overview import overview
from protorun.journal.record import LedgerEntry, Record
from protorun.language.model import Protocol
from protorun.language.templates.render import TemplateError
from protorun.plugin.registry import Registry
from protorun.text.escape import one_line

# The warnings which say that a seat did not read all that it was meant to.
_UNREAD = (LEFT_OUT, "unseen")
_MOST_ENTRIES_TRIED = 500


@dataclass(frozen=True)
class Breach:
    """Why a run does not pass: its condition `holds`, or there are `gaps`, or both."""

    condition: str
    holds: bool
    # The ledger entries that make it hold.
    entries: list[LedgerEntry]
    # A sentence for each reason why the run could not judge all that it was given.
    gaps: list[str]

    def __str__(self) -> str:
        lines = [f"The run fails on: {one_line(self.condition)}"] if self.holds else []
        waiting = {one.id: one for one in self.entries}
        while waiting:
            first = waiting.pop(next(iter(waiting)))
            twins = [waiting.pop(name).id for name in first.linked if name in waiting]
            lines.append(
                f"  {', '.join([first.id, *twins])} ({first.status}) {one_line(first.text)}"
            )
        lines += ["The run cannot pass, since it is incomplete:"] if self.gaps else []
        return "\n".join([*lines, *(f"  {one_line(gap)}" for gap in self.gaps)])


def check_condition(protocol: Protocol, condition: str, registry: Registry) -> None:
    """The checks that `validate` makes of a protocol's own `fail_when`."""
    from protorun.language.checks import Checking
    from protorun.language.checks.sites import condition_faults
    from protorun.language.loading.yaml import Source, parse_yaml

    written = parse_yaml(json.dumps({"fail_when": condition}, ensure_ascii=False), "fail_when")
    source = Source(protocol.snapshot["document"], written.root)
    for fault in condition_faults(Checking(protocol, source, {}, registry, ()), condition):
        raise UsageError(f"The condition `{condition}` is faulty. {fault.message}", fault.hint)


def find_breach(
    protocol: Protocol, record: Record, given: str | None, registry: Registry
) -> Breach | None:
    if given is not None:
        given = str(given).lower() if isinstance(given, bool) else str(given)
        check_condition(protocol, given, registry)
    condition = protocol.fail_when if given is None else given
    if condition is None or condition.strip().lower() == "false":
        return None
    if record.status != "completed":
        return Breach(condition, False, [], [f"Its status is {record.status}."])
    gaps = [
        f"{one.where}: {one.message}" if one.where else one.message
        for one in record.warnings
        if one.kind in _UNREAD
    ]
    templates, scope = registry.templates(protocol.includes), overview(record)

    def value(ledger: list[LedgerEntry]) -> object:
        return templates.evaluate(condition, {**scope, "ledger": ledger}, "`fail_when`")

    try:
        found = value(record.ledger)
    except TemplateError as error:
        return Breach(condition, False, [], [*gaps, error.message])
    if not found:
        return Breach(condition, False, [], gaps) if gaps else None
    return Breach(condition, True, _causes(record.ledger, found, value), gaps)


def _causes(
    ledger: list[LedgerEntry], found: object, value: Callable[[list[LedgerEntry]], object]
) -> list[LedgerEntry]:
    """Each entry that is enough by itself or, failing that, a set that is enough together."""

    def holds(entries: list[LedgerEntry]) -> bool:
        with suppress(TemplateError):
            return bool(value(entries))
        return False

    if len(ledger) > _MOST_ENTRIES_TRIED or holds([]):
        return (
            [one for one in found if isinstance(one, LedgerEntry)]
            if isinstance(found, list)
            else []
        )
    if alone := [one for one in ledger if holds([one])]:
        return alone
    needed = ledger
    for entry in ledger:
        if holds(others := [one for one in needed if one is not entry]):
            needed = others
    return needed
