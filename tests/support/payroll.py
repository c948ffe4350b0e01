"""Debates on the payroll brief, replayed through the `manual` runtime."""

from support.command_line import REPOSITORY

EXAMPLE = REPOSITORY / "examples" / "payroll"
BRIEF = REPOSITORY / "examples" / "briefs" / "en-payroll-job-queue.md"


def replay(stage, replies=EXAMPLE / "replies", answers=None):
    """`answers` are a choice and its fields for each gate. Without them, gates take defaults."""
    inputs = {"brief": BRIEF.read_text(encoding="utf-8")}
    record = stage.run("dual-llm", inputs, runtime="manual", run_id="payroll", yes=not answers)
    while record.pending:
        pending, debate = record.pending[0], stage.load(record.run)
        if pending.kind == "gate":
            choice, fields = answers[pending.id]
            debate.answer(choice, fields=fields)
        else:
            assert pending.id.endswith("/1"), pending.prompt
            reply = replies / f"{pending.round}.{pending.seat}.json"
            debate.reply(reply.read_text(encoding="utf-8"), to=pending.id)
        record = stage.advance(record.run)
    return record
