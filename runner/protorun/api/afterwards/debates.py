"""The debate that a command means, who spoke in it, and recording its decision."""

from protorun.api.workspace import Workspace
from protorun.errors import UsageError
from protorun.journal.afterwards import Decision
from protorun.journal.events import Assignment
from protorun.journal.journal import Journal, now
from protorun.journal.record import Record, Turn
from protorun.text.escape import with_whole_characters


def debate_of(workspace: Workspace, run: str) -> Journal:
    """A question's own run stands for the debate that it was asked of."""
    journal = Journal.load(workspace.store, workspace.run_id(run))
    if asked_of := journal.state.record.asked_of:
        return debate_of(workspace, asked_of)
    journal.read_follow_ups()
    return journal


def finished_debate(workspace: Workspace, run: str) -> Journal:
    journal = debate_of(workspace, run)
    if (status := journal.state.record.status) != "completed":
        message = f"Run {journal.run_id} is not finished; its status is {status}."
        raise UsageError(message, "Finish it first.", code="needs_resume", run=journal.run_id)
    return journal


def spoken_turns(record: Record) -> list[Turn]:
    """Those that a model gave, and no program supplied."""
    called = {call.turn for call in record.calls}
    return [turn for turn in record.turns if turn.id in called]


def model_of(turn: Turn) -> str:
    return str(Assignment(turn.runtime, "", turn.model))


def typed(workspace: Workspace, journal: Journal, text: object, what: str) -> str:
    """A person's words, fit to be stored."""
    if not isinstance(text, str) or not text.strip():
        raise UsageError(f"The {what} is empty.", "Give it some text.")
    redactor = workspace.pool.redactor(seat.runtime for seat in journal.state.record.seats)
    return str(redactor.within(with_whole_characters(text.strip())))


def decide(workspace: Workspace, run: str, text: str) -> str:
    """Gives the debate's id."""
    journal = finished_debate(workspace, run)
    text = typed(workspace, journal, text, "decision")
    with journal.held():
        journal.read_notes()
        if [one.text for one in journal.state.record.decisions[-1:]] != [text]:
            journal.add(Decision(text, now()))
    return journal.run_id
