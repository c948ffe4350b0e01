"""The record of a run: all that `show`, exporters and live views ever read.

schemas/record.schema.json describes its JSON form, field by field.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypedDict

from protorun.ids import PassId, RoundKind
from protorun.journal.afterwards import Decision, Question
from protorun.journal.attachment import Attachment
from protorun.journal.part import Part
from protorun.journal.tool_use import ToolUse
from protorun.text.prose import title_of

# The version of the JSON form. The journal has its own.
RECORD_FORMAT = 1

# Links between parts of the record, left out of its JSON form.
_LINK = {"link": True}

RunStatus = Literal["queued", "running", "waiting", "completed", "failed", "interrupted"]


@dataclass
class Usage(Part):
    """A figure is None once any call's share of it is unknown. Input includes cached tokens."""

    calls: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cached_tokens: int | None = 0
    cost: float | None = 0

    def add(self, other: Usage) -> None:
        for name in ("calls", "input_tokens", "output_tokens", "cached_tokens", "cost"):
            mine, theirs = getattr(self, name), getattr(other, name)
            setattr(self, name, None if mine is None or theirs is None else mine + theirs)
        if self.cost:
            # Otherwise the last digits would depend on the order in which calls finished.
            self.cost = round(self.cost, 12)


@dataclass
class Seat(Part):
    id: str
    name: str
    group: str
    role: str | None = None
    index: int = 1
    present: bool = True
    runtime: str | None = None
    use: str | None = None
    model: str | None = None
    usage: Usage = field(default_factory=Usage)
    # The user's words for a guest, who has no role.
    description: str | None = None


@dataclass
class SentCall(Part):
    """What a model was asked. `purpose` is `turn`, `repair`, `validator` or `judge`."""

    id: str
    purpose: str
    turn: str | None
    seat: str | None
    runtime: str
    model: str | None
    system: str
    messages: list[dict[str, str]]


@dataclass
class Call(SentCall):
    """One exchange with a model."""

    text: str
    finish: str = "stop"
    seconds: float | None = None
    retries: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    # Why the reply was not accepted.
    faults: list[str] = field(default_factory=list)
    # Made by the run that this one was forked from, and counted in that run's usage only.
    reused: bool = False
    # The native tool calls in the reply, each as {name, arguments, id}.
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    # What its service wants sent back with the turn's next call.
    native: Any = field(default=None, repr=False, metadata=_LINK)


@dataclass
class Position(Part):
    """Characters `start` to `end` of the text at `path` in a turn's output, or in the inputs.

    With `attachment`, an index into the record's, they are characters of that file's text.
    """

    turn: str | None
    path: str
    start: int
    end: int
    attachment: int | None = None


@dataclass
class Annotation(Part):
    """What a validator found. For a quote, `position` is where its words were said."""

    validator: str
    kind: Literal["mark", "flag", "dropped"]
    path: str
    status: str
    message: str = ""
    data: Any = None
    position: Position | None = None


@dataclass
class Turn(Part):
    id: str
    round: str
    iteration: int
    seat: str
    runtime: str
    model: str | None
    output: Any
    item: Any = None
    # For anonymous views: the seat behind each label that this turn was shown.
    aliases: dict[str, str] = field(default_factory=dict)
    annotations: list[Annotation] = field(default_factory=list)
    dropped: list[Annotation] = field(default_factory=list)
    repairs: int = 0
    usage: Usage = field(default_factory=Usage)
    # The tools that it was offered, if any.
    tools: list[str] | None = None


@dataclass
class Absence(Part):
    turn: str
    round: str
    iteration: int
    seat: str
    reason: str


@dataclass
class Verdict(Part):
    id: str
    round: str
    iteration: int
    judge: str
    counted: str | None
    result: dict[str, Any]


@dataclass
class StepRun(Part):
    """One run of a step's protocol. `outputs` is empty until it has ended."""

    id: str
    round: str
    iteration: int
    protocol: str
    item: Any = None
    outputs: dict[str, Any] = field(default_factory=dict)
    caveats: list[str] = field(default_factory=list)


@dataclass
class GateAnswer(Part):
    id: str
    round: str
    iteration: int
    choice: str
    text: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    by_default: bool = False
    # The ledger entries that were answered, each as {id, kind, text, answer}.
    entries: list[dict[str, Any]] = field(default_factory=list)
    shared: dict[str, Any] = field(default_factory=dict)


@dataclass
class Account(Part):
    """What one seat said of a ledger entry. The status is `omitted` where it said nothing."""

    round: str
    iteration: int
    seat: str
    status: str
    reason: str = ""


@dataclass
class LedgerEntry(Part):
    id: str
    kind: str
    round: str
    iteration: int
    seat: str
    turn: str
    path: str
    text: str
    item: Any
    annotations: list[Annotation] = field(default_factory=list)
    linked: list[str] = field(default_factory=list)
    status: str = "open"
    accounts: list[Account] = field(default_factory=list)
    # People's answers at gates, each as {gate, answer}.
    rulings: list[dict[str, str]] = field(default_factory=list)
    # Whether a person has ruled on it, or its status is among `settled_by`.
    settled: bool = False
    settled_by: list[str] = field(default_factory=list, repr=False, metadata=_LINK)


@dataclass
class Note(Part):
    """Prose posted from outside the run."""

    id: str
    author: str
    text: str
    iteration: int
    posted: str
    meta: dict[str, Any] = field(default_factory=dict)


@dataclass
class Notice(Part):
    """Something that the reader must be told. A headline goes at the top of the report."""

    kind: str
    message: str
    where: str | None = None
    headline: bool = False


class Choice(TypedDict):
    """One way to answer a gate. `entries` are the ids of the ledger entries that it can answer."""

    name: str
    description: str
    aliases: list[str]
    text: Literal["none", "optional", "required"]
    fields: dict[str, dict[str, Any]]
    entries: list[str]


@dataclass
class Pending(Part):
    """What a waiting run needs: an answer at a `gate`, or a `reply` carried by hand."""

    id: str
    kind: Literal["gate", "reply"]
    round: str
    iteration: int
    prompt: str
    seat: str | None = None
    choices: list[Choice] = field(default_factory=list)
    default: str | None = None
    free_text: str | None = None
    # The call that a reply completes.
    call: SentCall | None = field(default=None, repr=False, metadata=_LINK)


@dataclass
class RoundPass(Part):
    """One pass through a round."""

    id: str
    round: str
    kind: RoundKind
    # The iteration of each loop around it, outermost first, and of the innermost.
    loop_path: list[int]
    iteration: int = field(init=False)
    status: Literal["open", "closed", "skipped"] = "open"
    seats: list[str] = field(default_factory=list)
    # Why it was skipped (`condition`, `caller`), or why the loop ended (`until`, `max`).
    reason: str | None = None
    iterations: int | None = None
    # How many notes had been posted when it opened.
    notes_seen: int = 0
    position: int = field(default=0, repr=False, metadata=_LINK)
    turns: list[Turn] = field(default_factory=list, repr=False, metadata=_LINK)
    absences: list[Absence] = field(default_factory=list, repr=False, metadata=_LINK)
    entries: list[LedgerEntry] = field(default_factory=list, repr=False, metadata=_LINK)
    verdict: Verdict | None = field(default=None, repr=False, metadata=_LINK)
    gate: GateAnswer | None = field(default=None, repr=False, metadata=_LINK)
    runs: list[StepRun] = field(default_factory=list, repr=False, metadata=_LINK)
    # In a step under `for_each`, the item that the step is run for, as one line.
    about: str = field(default="", repr=False, metadata=_LINK)

    def __post_init__(self) -> None:
        self.iteration = self.key.iteration

    @property
    def key(self) -> PassId:
        return PassId(self.round, tuple(self.loop_path))


@dataclass
class FollowUp(Question):
    """A question, with what its own run has made of it so far."""

    status: RunStatus
    asked: str
    answer: str
    disagreements: str
    warnings: list[Notice]
    usage: Usage


class Reporter(Protocol):
    def report(self, record: Record, *, strict: bool, bare: bool) -> str: ...

    def detached(self, record: Record) -> Reporter:
        """One that needs no plugin, for the record as it now stands."""


@dataclass(kw_only=True)
class Record(Part):
    format: int = RECORD_FORMAT
    # The release of protorun that started the run.
    version: str
    run: str
    protocol: str
    title: str
    status: RunStatus = "running"
    started: str = ""
    updated: str = ""
    seed: int
    language: str
    inputs: dict[str, Any]
    attachments: list[Attachment] = field(default_factory=list)
    # Every round as written, each as {id, kind, title, loops}.
    plan: list[dict[str, Any]]
    # Whether the protocol has a report template. Without one, the report is the generic one.
    has_template: bool = False
    tags: dict[str, Any] = field(default_factory=dict)
    # For a fork, {run, round}: its parent, and the first pass that it did not reuse.
    forked_from: dict[str, str] | None = None
    # For a question's own run, the run that it was asked of.
    asked_of: str | None = None
    # For the debate of a new version: the earlier `run`, the `round` that compares the two, and
    # what that round is given. No other round sees it.
    revises: dict[str, Any] | None = None
    error: str | None = None
    # For a failed run: `replies` if the models' own replies were unusable, else `other`.
    error_kind: Literal["replies", "other"] | None = None
    # The `code` of the error that ended a failed run.
    error_code: str | None = None
    # The results that the protocol declares, once the run is completed.
    outputs: dict[str, Any] = field(default_factory=dict)
    pending: list[Pending] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seats: list[Seat] = field(default_factory=list)
    rounds: list[RoundPass] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    absences: list[Absence] = field(default_factory=list)
    # The turns that have failed in a round that is still open. A resume asks for them again.
    failures: list[Absence] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    gates: list[GateAnswer] = field(default_factory=list)
    steps: list[StepRun] = field(default_factory=list)
    ledger: list[LedgerEntry] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    tool_uses: list[ToolUse] = field(default_factory=list)
    follow_ups: list[FollowUp] = field(default_factory=list)
    # Oldest first. The last one holds.
    decisions: list[Decision] = field(default_factory=list)
    private_inputs: list[str] = field(default_factory=list, repr=False, metadata=_LINK)
    labels: dict[str, Any] = field(default_factory=dict, repr=False, metadata=_LINK)
    roles: list[dict[str, Any]] = field(default_factory=list, repr=False, metadata=_LINK)
    # The passes of each round, by its id, oldest first.
    passes: dict[str, list[RoundPass]] = field(default_factory=dict, repr=False, metadata=_LINK)
    reporter: Reporter | None = field(default=None, repr=False, metadata=_LINK)

    def __repr__(self) -> str:
        # In full it can be megabytes, which asyncio spells out for the result of a task.
        return f"<Record {self.run}: {self.protocol}, {self.status}, {len(self.turns)} turns>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "reporter": self.reporter and self.reporter.detached(self)}

    @property
    def subject(self) -> str:
        """What the run is about: the title or first line of its brief, or of another text input."""
        texts = [self.inputs.get("brief"), *self.inputs.values()]
        return title_of(
            next((text for text in texts if isinstance(text, str) and text.strip()), "")
        )

    def caveats(self) -> list[str]:
        """What a reader must be told where the protocol's template is not there to say it."""
        keys = self.labels.get("caveats")
        said = (self.labels.get(str(key)) for key in keys) if isinstance(keys, list) else ()
        own = (text for text in said if isinstance(text, str))
        return [*dict.fromkeys([*own, *self.caveats_of_steps()])]

    def caveats_of_steps(self) -> list[str]:
        """A step's own report is never shown, so no template says these."""
        return [*dict.fromkeys(text for run in self.steps for text in run.caveats)]

    def report(self, *, strict: bool = False, bare: bool = False) -> str:
        """The run as Markdown.

        A template that fails gives way to the generic report, under a warning. With `strict`,
        it raises a ProtorunError. `bare` leaves out the warnings, the account of the run and what
        came after the debate, for a page that shows them in its own way.
        """
        if self.reporter is None:
            raise ValueError("This record did not come from a Runner, so it has no report.")
        return self.reporter.report(self, strict=strict, bare=bare)


@dataclass
class RunSummary(Part):
    """A line in the list of runs, kept apart so that listing reads no journal."""

    run: str
    protocol: str
    status: RunStatus
    started: str
    subject: str = ""
    tags: dict[str, Any] = field(default_factory=dict)
    # The latest decision's text.
    decision: str = ""
    asked_of: str | None = None

    @property
    def is_listed(self) -> bool:
        """A question that has its answer is read with its debate."""
        return not (self.asked_of and self.status == "completed")
