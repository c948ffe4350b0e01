"""`protorun round-table round …`"""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import Any

import click

from protorun import ProtorunError, RunBusyError, UsageError
from protorun_plugins.commands.round_table import readings
from protorun_plugins.commands.round_table.output import emit, emit_json, remark
from protorun_plugins.commands.round_table.session import VARIABLE, Session

_POLL_SECONDS = 0.05
_CONVERGE_AFTER = 5
_FAILED, _WAITING = 1, 3


@click.group("round")
def round_group() -> None:
    """Have the participants speak, and watch them."""


def _next_round(session: Session) -> int:
    """The round to hold now, which is the last one again if that did not finish."""
    session.require_open()
    session.require_quiet()
    if session.held >= session.record.inputs["max_rounds"]:
        hint = "End it with: protorun round-table session end"
        raise UsageError(f"The session has held its limit of {session.held} rounds.", hint)
    return session.held + 1


def _setup_options(*, to_show: bool = False) -> list[str]:
    """The options that give another process this one's set-up."""
    app = click.get_current_context().obj
    # A store's address can hold a password.
    store = "ADDRESS" if to_show and "://" in (app.store or "") else app.store
    pairs = [("--config", app.config), ("--store", store), *(("--plugin", p) for p in app.plugin)]
    return [word for pair in pairs if pair[1] for word in pair]


def _events(session: Session, *, wait: bool) -> list[Mapping[str, Any]]:
    import asyncio

    async def gather() -> list[Mapping[str, Any]]:
        return [event async for event in session.debate.follow(wait=wait)]

    return asyncio.run(gather())


def _report(session: Session, number: int) -> int:
    readings.write_folder(session)
    if len(session.rounds) < number:
        raise ProtorunError(session.record.error or f"Round {number} did not begin.")
    done = session.rounds[number - 1]
    emit_json(readings.outcome(session, done))
    if done.status == "closed":
        if number > _CONVERGE_AFTER:
            remark(session.labels["converge"].format(number))
        return 0
    if session.record.pending:
        remark("A seat is played by hand, which a session cannot wait for. Give it a runtime.")
        return _WAITING
    remark(f"Error: {session.record.error}")
    remark("To ask only the failed speakers again: protorun round-table round run")
    return _FAILED


@round_group.command("run")
@click.option("--number", type=click.IntRange(1), hidden=True)
def run(number: int | None) -> int:
    """Hold the next round, and print each speaker's action and summary as JSON."""
    session = Session.selected()
    # `spawn` names the round, so that two of them at once cannot hold two rounds.
    number = number or _next_round(session)
    session.speak(number)
    return _report(session, number)


@round_group.command("spawn")
def spawn() -> None:
    """Start the next round in the background, and return."""
    session = Session.selected()
    number = _next_round(session)
    session.debate.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    log = session.debate.folder / "spawn.log"
    words = [*_setup_options(), "round-table", "round", "run", "--number", str(number)]
    log.touch(mode=0o600)
    with log.open("wb") as errors:
        # -P keeps the working directory's files from standing in for installed modules.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "protorun", *words],
            env={**os.environ, VARIABLE: session.id},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
    # Return only once the round is on the record, so that `collect` and `watch` will find it.
    while True:
        code = worker.poll()
        session.debate.refresh()
        begun = len(session.rounds) >= number
        if code is not None or (begun and session.state == "speaking"):
            break
        time.sleep(_POLL_SECONDS)
    if not begun or code == UsageError.exit_code:
        said = log.read_text(encoding="utf-8", errors="replace").strip().removeprefix("Error: ")
        kind = UsageError if code == UsageError.exit_code else ProtorunError
        raise kind(f"Round {number} did not start.", said)
    emit_json({"round": number, "spawned": session.rounds[number - 1].seats})


@round_group.command("collect")
def collect() -> int:
    """Wait for the latest round, and print what `run` prints. Collecting twice adds nothing."""
    session = Session.selected()
    while True:
        _events(session, wait=True)
        if not session.rounds:
            raise UsageError("No round has begun.", "Use: protorun round-table round spawn")
        last = session.rounds[-1]
        if last.status != "open" or session.record.status != "interrupted":
            return _report(session, last.iteration)
        remark(f"Round {last.iteration} was interrupted. Asking those who had not answered.")
        try:
            session.speak(last.iteration)
        except RunBusyError:
            continue  # Another `collect` got there first.


@round_group.command("watch")
@click.argument("role", required=False)
@click.option("--follow", "-f", is_flag=True, help="Keep printing until the round is over.")
def watch(role: str | None, follow: bool) -> None:
    """Show what the speakers, or only ROLE, have said so far in the latest round."""
    import asyncio

    from protorun_plugins.commands.round_table.watching import show_round

    session = Session.selected()
    if not session.rounds:
        remark("No round has begun.")
        return
    seats = session.rounds[-1].seats
    role = role and session.debate.protocol.role_id(role)
    if role is not None and role not in seats:
        raise UsageError(f"`{role}` is not in this round.", f"Choose from: {', '.join(seats)}.")
    asyncio.run(show_round(session, role, follow=follow))


@round_group.command("attach")
def attach() -> None:
    """List those who are speaking now, each with the command that follows them."""
    session = Session.selected()
    events = _events(session, wait=False)
    active = []
    if session.state == "speaking" and session.rounds:
        last = session.rounds[-1]
        over = {event["id"] for event in events if event["type"] == "turn.failed"}
        over |= {turn.id for turn in last.turns}
        active = [seat for seat in last.seats if f"{last.id}.{seat}" not in over]
    if not active:
        remark("Nobody is speaking.")
    for seat in active:
        words = [
            "protorun",
            *_setup_options(to_show=True),
            "round-table",
            "round",
            "watch",
            "-f",
            seat,
        ]
        emit(f"{seat.ljust(max(map(len, active)))}  {VARIABLE}={session.id} {shlex.join(words)}")
