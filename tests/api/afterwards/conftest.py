import asyncio

import pytest

TWO_SIDES = """
inputs:
  brief: {type: string}
  secret: {type: string, default: "", private_to: [a]}
seats:
  a: {system: You are Ann.}
  b: {name: Bea}
preamble: "{{ inputs.brief | quote }}"
rounds:
  - id: open
    ask: [a, b]
    prompt: "Speak. {{ inputs.get('secret', '') }}"
    output:
      type: object
      required: [summary, objections]
      properties:
        summary: {type: string}
        objections: {type: array, items: {type: string}}
    ledger:
      objection: {at: objections, prefix: C}
  - id: close
    ask: b
    prompt: Conclude alone.
outputs:
  answer: "{{ rounds.close.output }}"
"""
BRIEF = "# Payroll\n\nMove the job to a queue. It must cost under 900 euros. No job may run twice."
SAID = {
    "open.a": {"summary": "Ann wants the queue.", "objections": ["The bank may be late."]},
    "open.b": {"summary": "Bea wants cron.", "objections": ["It must cost under 900 euros."]},
    "close.b": "Keep cron until spring.",
}


class Desk:
    """A finished debate between two models, and what can be done with it afterwards."""

    def __init__(self, stage):
        self.stage, self.replies = stage, dict(SAID)

    def debate(self, run_id="first", **options):
        self.stage.script(self.replies)
        inputs = {"brief": BRIEF, **options.pop("inputs", {})}
        runtime = options.pop("runtime", {"a": "actor:one", "b": "actor:two"})
        record = self.stage.run(TWO_SIDES, inputs, runtime=runtime, run_id=run_id, **options)
        self.stage.requests.clear()
        return record

    def finish(self, method, *arguments, budget=None, **options):
        """Start a question or a revision, and advance it."""

        async def go():
            async with self.stage.runner() as runner:
                debate = getattr(runner, method)(*arguments, **options)
                return await debate.advance(budget=budget, yes=True)

        self.stage.script(self.replies)
        return asyncio.run(go())

    @property
    def sent(self):
        return "\n".join(request.as_text() for request in self.stage.requests)


@pytest.fixture
def desk(stage):
    return Desk(stage)
