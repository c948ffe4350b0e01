"""The docs' example debate, replayed through the `manual` runtime."""

from support.command_line import REPOSITORY

EXAMPLE = REPOSITORY / "examples" / "payroll"
BRIEF = REPOSITORY / "examples" / "briefs" / "en-payroll-job-queue.md"
ANSWERS = {
    "clarify": ("answer", {"Q2": "One employer, paid on the same night as the others."}),
    "rule": ("rule", {"C1": "Send it without that employer, and tell them and on-call at once."}),
}


def reply_of(round_, seat):
    return (EXAMPLE / "replies" / f"{round_}.{seat}.json").read_text(encoding="utf-8")


def replay(stage):
    inputs = {"brief": BRIEF.read_text(encoding="utf-8")}
    record = stage.run("dual-llm", inputs, runtime="manual", run_id="payroll")
    while record.pending:
        pending, debate = record.pending[0], stage.load(record.run)
        if pending.kind == "gate":
            choice, fields = ANSWERS[pending.id]
            debate.answer(choice, fields=fields)
        else:
            assert pending.id.endswith("/1"), pending.prompt
            debate.reply(reply_of(pending.round, pending.seat), to=pending.id)
        record = stage.advance(record.run)
    return record
