"""The shape of all that each template is given. See overview.py and prompts/views.py."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from protorun.errors import suggest
from protorun.language import model
from protorun.language.checks.context import Checking
from protorun.language.checks.outcomes import ROLE, Outcomes
from protorun.language.checks.shapes import (
    ANY,
    NUMBER,
    TEXT,
    Flaw,
    Shape,
    absent,
    changed,
    from_schema,
    from_values,
    list_of,
    object_of,
    union,
    with_keys,
)
from protorun.language.checks.timeline import Moment, Timeline
from protorun.language.checks.topics import Topics
from protorun.language.schemas.validate import bundled_schema


@dataclass(frozen=True)
class Scope:
    names: Mapping[str, Shape]
    # What the conditions that lead to the template are about.
    guard: Topics = frozenset()
    # What a test of a name may tell, besides what the timeline knows.
    topics: Mapping[str, Topics] = field(default_factory=dict)
    # A seat's prompt, as opposed to what the runner or the user reads.
    is_prompt: bool = False
    # False where a fault may have cost it a name.
    is_complete: bool = True

    def guarded(self, topics: Topics) -> Scope:
        return replace(self, guard=self.guard | topics)

    def with_name(self, name: str, shape: Shape, topics: Topics = frozenset()) -> Scope:
        names, told = {**self.names, name: shape}, {**self.topics, name: topics | {name}}
        return replace(self, names=names, topics=told)


@cache
def _recorded(part: str) -> Shape:
    """A part of the record, as its published schema describes it."""
    schema = bundled_schema("record.schema")
    return from_schema(schema["properties"][part], f"an item of the record's `{part}`", schema)


def _recorded_item(part: str, what: str) -> Shape:
    return changed(_recorded(part).forms[0].rest or ANY, what=what)


class Scopes:
    def __init__(self, checking: Checking, timeline: Timeline, outcomes: Outcomes) -> None:
        self.checking, self.protocol = checking, checking.protocol
        self.timeline, self.outcomes = timeline, outcomes
        self._inputs = {
            name: from_schema(spec.schema, f"the input `{name}`")
            for name, spec in self.protocol.inputs.items()
        }
        self._passes: dict[str, dict[str, Shape]] = {}

    def of_inputs(self, hidden: Mapping[str, Shape] | None = None) -> Scope:
        keys, rest = {**self._inputs, **(hidden or {})}, self._if_lost("inputs")
        inputs = object_of("`inputs`", keys, rest=rest, unknown="Unknown input `{}`.")
        return Scope({"inputs": inputs})

    def _if_lost(self, *path: str) -> Shape | None:
        return ANY if self.checking.is_lost(*path) else None

    def of_seats(self, names: Iterable[str]) -> Scope:
        """What those seats and groups know in every round."""
        seats = [(name, spec) for name in names if (spec := self.protocol.spec_of(name))]
        hidden = {}
        for name, declared in self.protocol.inputs.items():
            readers = declared.private_to or ()
            # Misspelt readers are reported where they stand.
            if readers and all(map(self.protocol.spec_of, readers)):
                barred = [seat for seat in seats if self._is_barred(*seat, readers)]
                if barred:
                    flaw = _private(
                        name, readers, barred[0][0], self.timeline.about(barred[0][1].when)
                    )
                    hidden[name] = self._inputs[name].flawed(flaw)
        known = {"id": TEXT, "name": TEXT, "group": TEXT, "index": NUMBER}
        seat = object_of("`seat`", {**known, "vars": self._vars([spec for _, spec in seats])})
        return self.of_inputs(hidden).with_name("seat", seat)

    def _is_barred(self, name: str, spec: model.SeatSpec, readers: tuple[str, ...]) -> bool:
        if {name, spec.id} & set(readers):
            return False
        members = spec.members if name == spec.id else [name]
        if members is None or (spec.roles is not None and name == spec.id):
            return not any(self.protocol.spec_of(reader) is spec for reader in readers)
        return not set(members) <= set(readers)

    def _vars(self, seats: list[model.SeatSpec]) -> Shape:
        if not seats or self.checking.is_damaged("seats"):
            return ANY
        everyone = self.protocol.seats.values()
        keys = dict(from_values([seat.vars for seat in everyone], "`seat.vars`").forms[0].keys)
        for name in keys:
            if lacking := next((seat for seat in seats if name not in seat.vars), None):
                message = f"The seat `{lacking.id}` has no `{name}` among its `vars`."
                hint = f"Give it one, or guard this with `{{% if seat.vars.{name} is defined %}}`."
                flaw = absent(name, message, hint, "seat", *self.timeline.about(lacking.when))
                keys[name] = keys[name].flawed(flaw)
        return object_of("`seat.vars`", keys)

    def of_prompt(self, round_: model.AskRound) -> Scope:
        path = self.checking.paths[round_.id]
        scope = self.of_seats(round_.seats).with_name("iteration", NUMBER)
        scope = scope.with_name("tools", list_of(TEXT, "`tools`"))  # A view may take this name.
        for view in round_.views:
            damaged = self.checking.is_damaged(*path, "sees", view.name)
            if view.name not in model.PROMPT_NAMES:
                shape = ANY if damaged else self._view(round_, view)
                scope = scope.with_name(view.name, shape, self._view_topics(round_, view))
        is_complete = not self.checking.is_lost(*path, "sees")
        guard = self.timeline.inside(round_)
        return replace(scope, guard=guard, is_prompt=True, is_complete=is_complete)

    def _view(self, reader: model.AskRound, view: model.View) -> Shape:
        moment, doubt = self.timeline.start_of(reader), None
        # Of several rounds that may each be skipped, one may be bound to run.
        source = self.protocol.by_id.get(view.sources[0]) if len(view.sources) == 1 else None
        if source and not (source is reader and reader.in_turn):
            _, doubt = self._timing(source, moment, view.name)
        if doubt:
            doubt = replace(doubt, message=f"{doubt.message} The view `{view.name}` is then empty.")
        return list_of(self.outcomes.element_of(view), f"the view `{view.name}`", if_empty=doubt)

    def _view_topics(self, reader: model.AskRound, view: model.View) -> Topics:
        topics: set[str] = set()
        for name in view.sources:
            source = self.protocol.by_id.get(name)
            topics |= self.timeline.topics_of(*(("rounds", name) if source else (name, None)))
            others = isinstance(source, model.AskRound) and source.seats != reader.seats
            if "self" in view.by and others:
                topics.add("seat")
        return frozenset(topics)

    def of_overview(self, moment: Moment, guard: Topics = frozenset()) -> Scope:
        rounds = {name: self._round(one, moment) for name, one in self.protocol.by_id.items()}
        verdicts = {name: self._verdict(one, moment) for name, one in self.protocol.by_id.items()}
        rest = None if self.checking.knows_every_round else ANY
        names = {
            **self._constant_names,
            "rounds": object_of("`rounds`", rounds, rest=rest, unknown="Unknown round `{}`."),
            "verdicts": object_of(
                "`verdicts`", verdicts, rest=rest, unknown="Unknown judge round `{}`."
            ),
        }
        return Scope(names, guard)

    @cached_property
    def _constant_names(self) -> dict[str, Shape]:
        entry = _recorded_item("ledger", "a ledger entry")
        entries = union(
            changed(with_keys(entry, item=item), ledger_kind=kind or None)
            for kind, item in self.outcomes.ledger_items()
        )
        labels = self.protocol.labels
        # Labels that are declared and empty are an include that failed.
        failed = "labels" in self.checking.source.value and not labels
        lost = failed or self.checking.is_damaged("labels")
        run = {"id": TEXT, "protocol": TEXT, "started": TEXT, "subject": TEXT}
        run["revises"] = ANY
        run["attachments"] = list_of(TEXT, "`run.attachments`")
        run |= {part: _recorded(part) for part in ("usage", "warnings", "notices", "tool_uses")}
        return {
            **dict.fromkeys(model.OVERVIEW_NAMES, ANY),
            **self.of_inputs().names,
            "iteration": NUMBER,
            "ledger": list_of(entries, "`ledger`"),
            "notes": list_of(_recorded_item("notes", "a note"), "`notes`"),
            "seats": self._by_seat(
                "`seats`", self.protocol.seats, _recorded_item("seats", "a seat")
            ),
            "roles": list_of(ROLE, "`roles`"),
            "labels": ANY if lost else from_values(labels.values() or [{}], "`labels`"),
            "language": TEXT,
            "run": object_of("`run`", run),
        }

    def _by_seat(self, what: str, names: Iterable[str], value: Shape) -> Shape:
        ids: list[str] = []
        for name in names:
            spec = self.protocol.spec_of(name)
            members = None if spec is None else spec.members if name == spec.id else [name]
            # A step may bring seats of its own.
            if spec is None or members is None or spec.roles is not None or self.protocol.steps:
                return object_of(what, {}, rest=value)
            ids += members
        rest = value if not ids or self.checking.is_damaged("seats") else None
        unknown = f"There is no seat `{{}}` in {what}."
        return object_of(what, dict.fromkeys(ids, value), rest=rest, unknown=unknown)

    def answer_at(self, gate: model.GateRound) -> Shape:
        answer = self.outcomes.of(gate)
        if answer is ANY:
            return ANY
        recorded = _recorded_item("gates", f"the answer at `{gate.id}`")
        return with_keys(recorded, **answer.forms[0].keys)

    def _pass(self, round_: model.Round) -> dict[str, Shape]:
        """The keys of a pass that ran."""
        if round_.id in self._passes:
            return self._passes[round_.id]
        keys = {"id": TEXT, "iteration": NUMBER, "turns": ANY, "by_seat": ANY}
        keys["absences"] = _recorded("absences")
        if isinstance(round_, model.AskRound):
            keys["output"] = output = self.outcomes.of(round_)
            turn = with_keys(_recorded_item("turns", f"a turn of `{round_.id}`"), output=output)
            turn = changed(turn, body=output)
            keys["turns"] = list_of(turn, f"`rounds.{round_.id}.turns`")
            keys["by_seat"] = self._by_seat(f"the round `{round_.id}`", round_.seats, turn)
        elif isinstance(round_, model.JudgeRound):
            keys["verdict"] = self.outcomes.of(round_)
        elif isinstance(round_, model.GateRound):
            keys |= self.answer_at(round_).forms[0].keys
        elif isinstance(round_, model.RunRound):
            keys["outputs"] = outputs = self.outcomes.of(round_)
            run = with_keys(_recorded_item("steps", f"a run of `{round_.id}`"), outputs=outputs)
            keys["runs"] = list_of(run, f"`rounds.{round_.id}.runs`")
        elif isinstance(round_, model.RepeatRound):
            ended_by = from_schema({"enum": ["until", "max"]}, "`ended_by`")
            keys |= {"iterations": NUMBER, "ended_by": ended_by}
        return self._passes.setdefault(round_.id, keys)

    def _round(self, round_: model.Round, moment: Moment) -> Shape:
        path = self.checking.paths[round_.id]
        if not round_.kind or self.checking.is_damaged(*path, "gate"):
            return ANY
        what, keys = f"the {round_.kind} round `{round_.id}`", self._pass(round_)
        history = list_of(object_of(f"a pass of `{round_.id}`", keys), "`history`")
        too_early, doubt = self._timing(round_, moment, f"rounds.{round_.id}")
        if doubt:
            keys = {name: _doubtful(name, shape, doubt) for name, shape in keys.items()}
        keys = {**keys, "title": TEXT, "history": history}
        return object_of(what, keys, round=round_.id).flawed(too_early)

    def _verdict(self, round_: model.Round, moment: Moment) -> Shape:
        if not round_.kind or self.checking.is_lost(*self.checking.paths[round_.id]):
            return ANY
        if not isinstance(round_, model.JudgeRound):
            judges = [name for name, one in self.protocol.by_id.items() if one.kind == "judge"]
            message = f"`{round_.id}` is no judge round, so it has no verdict."
            hint = suggest(round_.id, judges) if judges else f"Read `rounds.{round_.id}`."
            return Shape().flawed(absent(round_.id, message, hint))
        too_early, doubt = self._timing(round_, moment, f"verdicts.{round_.id}")
        forms = []
        for form in self.outcomes.of(round_).forms:
            keys = {name: shape.flawed(doubt) for name, shape in form.keys.items()}
            rest = ANY if form.type == "any" else form.rest
            rest = rest and rest.flawed(doubt)
            forms.append(replace(form, type="object", keys=keys, rest=rest, round=round_.id))
        return Shape(tuple(forms)).flawed(too_early)

    def _timing(
        self, round_: model.Round, moment: Moment, guard: str
    ) -> tuple[Flaw | None, Flaw | None]:
        """Why the round cannot have happened, or else why it may not have."""
        if self.timeline.can_have_happened(round_, moment):
            return None, self.timeline.doubt(round_, moment, guard)
        message = f"`{round_.id}` cannot have happened yet {moment.name}."
        return Flaw(message, "Read an earlier round, or reorder the rounds.", tentative=True), None


def _doubtful(name: str, shape: Shape, doubt: Flaw) -> Shape:
    """A key of a round that may not have run. Its collections are then there, but empty."""
    if name == "turns":
        return changed(shape, if_empty=doubt)
    if name == "by_seat":
        form = shape.forms[0]
        keys = {seat: turn.flawed(doubt) for seat, turn in form.keys.items()}
        return changed(shape, keys=keys, rest=form.rest and form.rest.flawed(doubt))
    return shape if name == "absences" else shape.flawed(doubt)


def _private(name: str, readers: tuple[str, ...], seat: str, seated_if: Topics) -> Flaw:
    message = f"The input `{name}` is private to {', '.join(readers)}, so `{seat}` cannot read it."
    hint = (
        f"Add the seat to `private_to`, or guard this with `{{% if inputs.{name} is defined %}}`."
    )
    return absent(name, message, hint, "seat", *seated_if)
