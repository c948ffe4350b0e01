"""The protocol as the engine sees it. docs/language.md describes every field."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, cast

from protorun.errors import Problem, UsageError, suggest
from protorun.ids import WITHIN, PassId, RoundKind
from protorun.language.computed import is_computed
from protorun.text.words import terms

Schema = Mapping[str, Any]

# What a view can read besides rounds.
SPECIAL_SOURCES = ("ledger", "notes", "roles")
# What `by` accepts besides seats and groups.
RELATIONS = ("self", "others", "all", "neighbours", "predecessor")
# Where a verdict tells who cast which ballot. `ballots` does so by its order alone.
VOTER_KEYS = ("seat", "seats", "turn", "ballots", "changes", "warnings")
# What a seat's prompt sees besides its views.
PROMPT_NAMES = ("inputs", "seat", "iteration", "item")
# The tools that work on attachments. With one, a seat can do with a map of those.
FILE_TOOLS = ("search", "read")
# In `settled_by`, it makes entries enter with this status, and so settled.
NOTED = "noted"
# What conditions, gates, casts and reports see.
OVERVIEW_NAMES = (
    *("inputs", "iteration", "rounds", "verdicts", "ledger", "notes"),
    *("seats", "roles", "labels", "language", "run"),
)


@dataclass(frozen=True)
class Input:
    name: str
    schema: Schema
    private_to: tuple[str, ...] | None = None
    # What stands in for a required input where the user attaches files and does not give it.
    default_if_attached: str | None = None

    @property
    def required(self) -> bool:
        return "default" not in self.schema


@dataclass(frozen=True)
class Role:
    id: str
    name: str
    text: str
    viewpoint: str = ""
    pick_when: str = ""
    opponents: tuple[str, ...] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    runtime: str | None = None
    model: str | None = None
    castable: bool = True
    # The runtime that the file named without being entitled to.
    ignored_runtime: str | None = None
    viewpoints: Mapping[str, str] = field(default_factory=dict)
    fallback: str | None = None

    def is_called(self, name: str) -> bool:
        return terms(name) in map(terms, (self.id, self.name, *self.names.values()))


@dataclass(frozen=True)
class SeatSpec:
    """One seat or, with `replicas` or `roles`, a group of them."""

    id: str
    name: str | None = None
    role: str | None = None
    system: str = ""
    vars: Mapping[str, Any] = field(default_factory=dict)
    when: str | None = None
    replicas: int | str | None = None
    roles: tuple[str, ...] | None = None
    same_model_as: str | None = None
    # The expression that gives its first roles. `roles` is then empty.
    computed_roles: str | None = None

    @cached_property
    def members(self) -> tuple[str, ...] | None:
        """The ids of the seats that it starts with, or None where their number is computed."""
        if self.roles is not None:
            return None if self.computed_roles else self.roles
        if isinstance(self.replicas, int):
            return tuple(f"{self.id}-{number}" for number in range(1, self.replicas + 1))
        return None if self.replicas else (self.id,)


@dataclass(frozen=True)
class View:
    name: str
    sources: tuple[str, ...]
    by: tuple[str, ...] = ("all",)
    iterations: str = "all"
    last: int | None = None
    fields: tuple[str, ...] | None = None
    kinds: tuple[str, ...] | None = None
    anonymous: bool = False
    aliases: tuple[str, ...] = ()
    shuffle: bool | str = False
    annotations: bool = True
    distinct: bool = False
    answered: bool | None = None
    statuses: tuple[str, ...] | None = None
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    use: str
    at: str
    on_fail: tuple[str, ...]
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class LedgerFeed:
    kind: str
    at: str
    prefix: str
    text: tuple[str, ...]
    link_by: tuple[str, ...] | None
    # It changes no reply, so a fork may reuse a round that had another.
    settled_by: tuple[str, ...] | None = field(compare=False)
    # The input whose items enter, in place of the replies'.
    input: str | None = None

    @property
    def first_status(self) -> str:
        return NOTED if NOTED in (self.settled_by or ()) else "open"


@dataclass(frozen=True)
class Accounting:
    view: str
    at: str
    on_fail: tuple[str, ...]
    decides: bool = True
    # Statuses that hold if the entry's author gives them, and if all the other seats do.
    from_author: tuple[str, ...] = ()
    from_others: tuple[str, ...] = ()
    # Statuses that hold if a seat gives them whom the entry names as a `source`.
    from_source: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    name: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    when: str | None = None
    text: Literal["none", "optional", "required"] = "optional"
    fields: Mapping[str, Schema] = field(default_factory=dict)
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class Round:
    # Empty where the kind is at fault, which only the checks ever see.
    kind: ClassVar[RoundKind] = cast(RoundKind, "")
    _: KW_ONLY
    id: str
    title: str = ""
    when: str | None = None
    optional: bool = False
    # The ids of the loops around this round, outermost first.
    loops: tuple[str, ...] = ()


@dataclass(frozen=True)
class AskRound(Round):
    kind = "ask"
    _: KW_ONLY
    seats: tuple[str, ...]
    prompt: str
    in_turn: bool = False
    views: tuple[View, ...] = ()
    output: Schema | None = None
    checks: tuple[Check, ...] = ()
    repairs: int = 2
    quorum: int | None = None
    for_each: str | None = None
    both_orders: bool = False
    feeds: tuple[LedgerFeed, ...] = ()
    accounts: tuple[Accounting, ...] = ()
    attachments: bool = True
    # Their names, or an expression that gives them.
    tools: tuple[str, ...] | str = ()
    tool_steps: int = 8

    @cached_property
    def wants_fields(self) -> bool:
        return '"wanted": [' in json.dumps(self.output)

    @cached_property
    def computes_output(self) -> bool:
        return is_computed(self.output) or '"when": "' in json.dumps(self.output)


@dataclass(frozen=True)
class JudgeRound(Round):
    kind = "judge"
    _: KW_ONLY
    use: str
    sources: tuple[str, ...]
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class GateRound(Round):
    kind = "gate"
    _: KW_ONLY
    prompt: str
    choices: tuple[Choice, ...]
    default: str | None = None
    free_text: str | None = None
    share: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class CastRound(Round):
    kind = "cast"
    _: KW_ONLY
    group: str
    add: Any = ()
    remove: Any = ()
    guests: bool = False
    min: int = 0


@dataclass(frozen=True)
class RepeatRound(Round):
    kind = "repeat"
    _: KW_ONLY
    max: int | str
    until: str | None
    rounds: tuple[Round, ...]


@dataclass(frozen=True)
class RunRound(Round):
    """A step: another protocol, run once or for each item."""

    kind = "run"
    _: KW_ONLY
    protocol: "Protocol"
    inputs: Mapping[str, Any]
    # By a seat or group of that protocol, the caller's seats that it takes.
    seats: Mapping[str, tuple[str, ...]]
    for_each: str | None = None
    attachments: bool = True

    def takes(self, *names: str) -> tuple[str, ...]:
        """The caller's names to look for, for a seat with this id and group."""
        return next((self.seats[name] for name in names if name in self.seats), names)

    @cached_property
    def inner_seats(self) -> tuple[str, ...]:
        """The seats and groups of its protocol, and of all that this runs."""
        names = (name for one in self.protocol.with_steps() for name in one.seats)
        return tuple(dict.fromkeys(names))

    def inner_rounds(self) -> Iterator[Round]:
        """Under the ids, and within the loops, that they have in the caller's record."""
        around = (*self.loops, self.id) if self.for_each else self.loops
        for one in self.protocol.every_round.values():
            name, *loops = (f"{self.id}{WITHIN}{name}" for name in (one.id, *one.loops))
            yield replace(one, id=name, loops=(*around, *loops))


@dataclass(frozen=True)
class Protocol:
    """A loaded protocol. `snapshot` is the self-contained form that a run stores."""

    name: str
    title: str
    description: str
    inputs: Mapping[str, Input]
    seats: Mapping[str, SeatSpec]
    rounds: tuple[Round, ...]
    system: str
    preamble: str
    outputs: Mapping[str, str]
    report: str | None
    labels: Mapping[str, Mapping[str, Any]]
    roles: Mapping[str, Role]
    includes: Mapping[str, str]
    snapshot: Mapping[str, Any] = field(repr=False)
    fail_when: str | None = None
    # What loading it found, which no run stores.
    files: tuple[Path, ...] = field(default=(), compare=False)
    faulty_roles: tuple[Problem, ...] = field(default=(), compare=False)
    waste: tuple[Problem, ...] = field(default=(), compare=False)

    @cached_property
    def by_id(self) -> Mapping[str, Round]:
        """Every round, nested ones too, in the order written."""
        return {round_.id: round_ for round_ in _flatten(self.rounds)}

    @cached_property
    def steps(self) -> tuple[RunRound, ...]:
        return tuple(one for one in self.by_id.values() if isinstance(one, RunRound))

    @cached_property
    def every_round(self) -> Mapping[str, Round]:
        """With those of its steps."""
        found: dict[str, Round] = {}
        for one in self.by_id.values():
            inner = one.inner_rounds() if isinstance(one, RunRound) else ()
            found |= {round_.id: round_ for round_ in (one, *inner)}
        return found

    def asked_in(self, round_id: str) -> tuple[str, ...]:
        """The seats and groups that one of its own rounds asks."""
        round_ = self.by_id.get(round_id)
        return tuple(round_.seats) if isinstance(round_, AskRound) else ()

    def with_steps(self) -> Iterator["Protocol"]:
        """Itself, and each protocol that it runs at any depth."""
        yield self
        for step in self.steps:
            yield from step.protocol.with_steps()

    @cached_property
    def has_tools(self) -> bool:
        return any(isinstance(one, AskRound) and one.tools for one in self.every_round.values())

    @cached_property
    def plugins_used(self) -> frozenset[str]:
        """The names of its judges and validators."""
        rounds = self.every_round.values()
        judges = (one.use for one in rounds if isinstance(one, JudgeRound))
        checks = (check for one in rounds if isinstance(one, AskRound) for check in one.checks)
        return frozenset([*judges, *(check.use for check in checks)])

    @cached_property
    def settled_by(self) -> Mapping[str, tuple[str, ...]]:
        """The statuses that settle each kind of ledger entry, where the protocol says."""
        feeds = (
            feed for one in self.by_id.values() if isinstance(one, AskRound) for feed in one.feeds
        )
        inner = {k: v for step in self.steps for k, v in step.protocol.settled_by.items()}
        return inner | {feed.kind: feed.settled_by for feed in feeds if feed.settled_by is not None}

    @cached_property
    def fed_inputs(self) -> Mapping[str, str]:
        """By kind of ledger entry, the input whose items are of that kind."""
        asks = (one for one in self.by_id.values() if isinstance(one, AskRound))
        return {feed.kind: feed.input for one in asks for feed in one.feeds if feed.input}

    @cached_property
    def free_roles(self) -> list[str]:
        """The ids of the roles that an input may seat."""
        return [one.id for one in self.roles.values() if one.castable and one.id not in self.seats]

    def pass_named(self, text: str) -> PassId:
        """`ROUND[:ITERATION]...`, checked. Iterations that are left out stay out."""
        name = text.partition(":")[0]
        if name not in (rounds := self.every_round):
            raise UsageError(f"`{self.name}` has no round `{name}`.", suggest(name, rounds))
        depth = len(rounds[name].loops)
        with suppress(ValueError):
            if len((named := PassId.parse(text)).loop_path) <= depth:
                return named
        hint = f"Count iterations from 1, as in {name}{':2' * depth}."
        hint = hint if depth else f"`{name}` is in no loop, so it takes no iteration."
        raise UsageError(f"`{text}` names no pass.", hint)

    def role_id(self, name: str) -> str:
        """The id of the one role that is called so, in any language. Otherwise the name itself."""
        called = [role.id for role in self.roles.values() if role.is_called(name)]
        return called[0] if len(called) == 1 and name not in (*self.roles, *self.seats) else name

    def spec_of(self, name: str) -> SeatSpec | None:
        """The seat or group of that name, else a group that may have a member of that name."""
        if name in self.seats:
            return self.seats[name]
        group, _, number = name.rpartition("-")
        for seat in self.seats.values():
            numbered = group == seat.id and number.isdecimal() and not number.startswith("0")
            if (numbered and seat.replicas) if seat.members is None else name in seat.members:
                return seat
        groups = [seat for seat in self.seats.values() if seat.computed_roles]
        if groups and name in self.free_roles:
            return groups[0]
        casts = (one for one in self.by_id.values() if isinstance(one, CastRound))
        return next((self.seats.get(one.group) for one in casts if name in self.roles), None)


def _flatten(rounds: tuple[Round, ...]) -> Iterator[Round]:
    for round_ in rounds:
        yield round_
        if isinstance(round_, RepeatRound):
            yield from _flatten(round_.rounds)
