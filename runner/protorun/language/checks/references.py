"""Every seat, round, view, ledger kind and plugin that a protocol names must exist."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from protorun.errors import UsageError, suggest
from protorun.language import model
from protorun.language.checks.context import Checking
from protorun.language.schemas import note_fault, schema_faults
from protorun.language.templates import is_computed
from protorun.text.paths import Path, lookup


def check_references(checking: Checking) -> None:
    protocol = checking.protocol
    for name, spec in protocol.inputs.items():
        path = ("inputs", name, "private_to")
        _known(checking, path, spec.private_to or (), "seat", _seat_names(protocol))
    for name in protocol.seats.keys() & model.RELATIONS:
        message = f"`{name}` has its own meaning in views, so it cannot name a seat."
        checking.source.fault(("seats", name), message, "Choose another.", key=True)
    for where, round_ in checking.rounds():
        if isinstance(round_, model.AskRound):
            _check_ask(checking, where, round_)
        elif isinstance(round_, model.JudgeRound):
            asks = [other.id for other in protocol.by_id.values() if other.kind == "ask"]
            _check_sources(checking, (*where, "judge", "from"), round_, round_.sources, asks)
            _check_plugin(checking, (*where, "judge"), "judge", round_.use, round_.settings)
        elif isinstance(round_, model.GateRound):
            _check_gate(checking, (*where, "gate"), round_)
        elif isinstance(round_, model.CastRound):
            groups = [name for name, seat in protocol.seats.items() if seat.roles is not None]
            _known(checking, (*where, "cast", "group"), [round_.group], "group of roles", groups)


def _known(
    checking: Checking, path: Path, names: Iterable[str], what: str, known: Collection[str]
) -> None:
    for index, name in enumerate(names):
        if name not in known:
            checking.source.fault((*path, index), f"Unknown {what} `{name}`.", suggest(name, known))


def _seat_names(protocol: model.Protocol) -> set[str]:
    names = set(protocol.seats)
    for seat in protocol.seats.values():
        names.update(seat.roles or ())
        if isinstance(seat.replicas, int):
            names.update(f"{seat.id}-{number}" for number in range(1, seat.replicas + 1))
    return names


def _ledger_kinds(protocol: model.Protocol) -> set[str]:
    asks = (round_ for round_ in protocol.by_id.values() if isinstance(round_, model.AskRound))
    return {feed.kind for round_ in asks for feed in round_.feeds}


def _check_ask(checking: Checking, path: Path, round_: model.AskRound) -> None:
    protocol = checking.protocol
    seats = _seat_names(protocol)
    _known(checking, (*path, "ask"), round_.seats, "seat", seats)
    viewable = [other.id for other in protocol.by_id.values() if other.kind != "repeat"]
    for view in round_.views:
        where = (*path, "sees", view.name)
        if view.name in model.PROMPT_NAMES:
            message = f"`{view.name}` is already a name in prompts."
            checking.source.fault(where, message, "Give the view another name.", key=True)
        known = [*viewable, *model.SPECIAL_SOURCES]
        _check_sources(checking, (*where, "from"), round_, view.sources, known)
        _known(checking, (*where, "by"), view.by, "seat", {*seats, *model.RELATIONS})
        _known(checking, (*where, "kind"), view.kinds or (), "ledger kind", _ledger_kinds(protocol))
    for index, check in enumerate(round_.checks):
        _check_plugin(checking, (*path, "validate", index), "validator", check.use, check.settings)
    ledger_views = [view.name for view in round_.views if view.sources == ("ledger",)]
    for index, accounting in enumerate(round_.accounts):
        where = (*path, "accounts", index, "for")
        _known(checking, where, [accounting.view], "view of the ledger", ledger_views)


def _check_sources(
    checking: Checking,
    path: Path,
    reader: model.Round,
    sources: tuple[str, ...],
    known: Collection[str],
) -> None:
    _known(checking, path, sources, "round", known)
    order = list(checking.protocol.by_id)
    for index, name in enumerate(sources):
        source = checking.protocol.by_id.get(name)
        if source is None or order.index(name) < order.index(reader.id):
            continue
        same_loop = bool(reader.loops) and source.loops[:1] == reader.loops[:1]
        in_turn = source is reader and isinstance(reader, model.AskRound) and reader.in_turn
        if not same_loop and not in_turn:
            message = f"`{name}` cannot have happened yet when `{reader.id}` runs."
            hint = "Read an earlier round, or let the seats speak with `order: in-turn`."
            checking.source.fault((*path, index), message, hint)


def _check_gate(checking: Checking, path: Path, gate: model.GateRound) -> None:
    names = [choice.name for choice in gate.choices]
    for key, value in (("default", gate.default), ("free_text", gate.free_text)):
        if value is not None and not is_computed(value):
            _known(checking, (*path, key), [value], "choice", names)
    for choice in gate.choices:
        where = (*path, "choices", choice.name, "about")
        _known(checking, where, choice.about, "ledger kind", _ledger_kinds(checking.protocol))


def _check_plugin(
    checking: Checking, path: Path, kind: str, name: str, settings: Mapping[str, Any]
) -> None:
    try:
        schema = checking.plugins.settings_schema(kind, name)
    except UsageError as error:
        checking.source.fault((*path, "use"), error.message, error.hint)
        return
    for fault in schema_faults(settings, schema) if schema else ():
        # A computed setting is checked when the run starts, once its value is known.
        if fault.about_key or not fault.path or not is_computed(lookup(settings, fault.path)):
            note_fault(checking.source, path, fault)
