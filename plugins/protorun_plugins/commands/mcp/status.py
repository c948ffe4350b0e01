"""Where a run stands, and what the agent is to do next."""

from collections.abc import Callable

from protorun import Debate, ProtorunError, Record, quote
from protorun_plugins.commands.background import OWN_LIMITS
from protorun_plugins.commands.mcp import results
from protorun_plugins.commands.mcp.debates import Debates
from protorun_plugins.commands.mcp.fitting import MATERIAL, ROOM, shortened

# From a command's words to the line that the person is to type, with this server's set-up.
CommandLine = Callable[..., str]

_WAIT = "Call wait_for_debate to see where it stands."
_SETUP = "The person can choose models with `{protorun} setup`, and then restart this server."
_IN_A_TERMINAL = "The person can go on with `{protorun} resume RUN` in a terminal."
_ADVICE = {
    "awaits_gate": _WAIT,
    "awaits_reply": _WAIT,
    "bad_input": "Give it in `inputs`. With `protocol`, list_protocols describes them.",
    "missing_config": _IN_A_TERMINAL,
    "missing_field": "Give it in `fields`.",
    "missing_plugin": _IN_A_TERMINAL,
    "missing_text": "Give the person's words in `text`.",
    "needs_resume": _WAIT,
    "no_model": _SETUP,
    "no_run": "The person can list their runs with `{protorun} runs`.",
    "no_runtime": _SETUP,
    "no_subject": "If it needs a subject, give `brief` in `inputs`.",
    "not_waiting": _WAIT,
    "queued_run": _IN_A_TERMINAL,
    "run_busy": _WAIT,
    "unknown_choice": "If the person answered in their own words, give those in `text`.",
}


def advised(error: ProtorunError, command_line: CommandLine) -> str:
    advice = _ADVICE.get(error.code, "").format(protorun=command_line())
    return f"{error}\n{advice}".rstrip()


class Status:
    def __init__(self, debates: Debates, command_line: CommandLine) -> None:
        self._debates, self._command_line = debates, command_line

    def of(self, run_id: str) -> str:
        debate = self._debates.load(run_id)
        record = debate.record
        if self._debates.is_running(debate):
            return _progress(debate)
        if record.status == "completed":
            return results.outcome(debate)
        if record.status == "waiting" and record.pending:
            gate = results.waiting_gate(record)
            return results.question(record, gate) if gate else self._by_hand(record)
        if fault := self._debates.faults.get(run_id):
            return f"Run {run_id} could not go on.\n{advised(fault, self._command_line)}"
        if record.status == "failed":
            return self._failure(record)
        return (
            f"Run {run_id} has stopped before its end. {results.usage(record)} "
            "To go on from there, call resume_debate."
        )

    def _by_hand(self, record: Record) -> str:
        seats = ", ".join(dict.fromkeys(str(one.seat) for one in record.pending))
        prompt = self._command_line("prompt", record.run, "--to", record.pending[0].id)
        return (
            f"Run {record.run} waits for seats that the person plays by hand: {seats}. You cannot "
            f"reply for them. Tell the person to run `{prompt}`, or to open the run in "
            f"`{self._command_line('serve')}`. Once they have replied, call wait_for_debate."
        )

    def _failure(self, record: Record) -> str:
        resume = f"`{self._command_line('resume', record.run)}`"
        # Without its hint, which is to lift the limit.
        reason = (record.error or "").partition("\n")[0]
        if record.error_code in OWN_LIMITS:
            return (
                f"Run {record.run} has stopped at the person's limit for one run. {reason}\n"
                f"You cannot lift it. Tell the person, who can go on with {resume}."
            )
        if record.error_code == "ceiling":
            return (
                f"Run {record.run} has stopped at a server's limit for all its debates. {reason}\n"
                f"You cannot lift it. Tell the person, who can go on with {resume}, or restart "
                f"this server so that resume_debate can. {self._debates.allowance()}"
            )
        return (
            f"Run {record.run} has failed. {results.usage(record)}\n"
            f"{quote(shortened(record.error or '', ROOM // 4))}\n{MATERIAL}\n"
            "If the cause may have passed, resume_debate tries the same models again. "
            f"Otherwise tell the person, who can go on with {resume}."
        )


def _progress(debate: Debate) -> str:
    record = debate.record
    under_way = [one.id for one in record.rounds if one.status == "open"]
    place = f", in the round `{under_way[-1]}`" if under_way else ""
    return (
        f"Run {debate.id} is still {'queued' if record.status == 'queued' else 'running'}{place}. "
        f"{results.usage(record)} Call wait_for_debate again."
    )
