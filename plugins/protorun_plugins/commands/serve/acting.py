"""What a person does to a run. Each form says what it answers, so that none answers twice."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.requests import Request
from starlette.responses import Response

from protorun import Debate, Pending, UsageError
from protorun_plugins.commands.serve.controls import values_of
from protorun_plugins.commands.serve.posted import Posted, read_form
from protorun_plugins.commands.serve.site import Site
from protorun_plugins.commands.serve.watching import errand, version_of

# Long enough for a pasted reply to be checked, so that the next page shows how it fared.
_SETTLING_SECONDS = 1.0


@asynccontextmanager
async def _waiting_for(
    site: Site, run: str, posted: Posted
) -> AsyncIterator[tuple[Debate, Pending]]:
    """The request that the form answers. The run goes on afterwards."""
    async with site.locks[run]:
        # One seat may be played by hand while another's model still writes.
        was_running = run in site.background.advancing
        while run in site.background.advancing:
            await site.background.wait(run, _SETTLING_SECONDS)
        debate = site.runner.load(run)
        pending = next((one for one in debate.record.pending if one.id == posted["to"]), None)
        if pending is None:
            raise UsageError(posted.words["answered_already"])
        was_stopped_meanwhile = was_running and debate.record.status == "interrupted"
        yield debate, pending
        if not was_stopped_meanwhile:
            site.background.advance(debate)
    await site.background.wait(run, _SETTLING_SECONDS)


async def answer(site: Site, request: Request) -> Response:
    run, posted = site.run_of(request), await read_form(request)
    async with _waiting_for(site, run, posted) as (debate, gate):
        choice = debate.choice(posted["choice"], to=gate.id)
        fields = values_of(posted.under("field"), choice["fields"])
        if choice["entries"] and not (fields or posted["text"].strip()):
            raise UsageError(posted.words["answer_one"])
        debate.answer(posted["choice"], text=posted["text"], fields=fields, to=gate.id)
    return site.go_to(run)


async def reply(site: Site, request: Request) -> Response:
    run, posted = site.run_of(request), await read_form(request)
    async with _waiting_for(site, run, posted) as (debate, pending):
        # The clipboard still held it. That must not use up one of the seat's attempts.
        copied = (pending.prompt, errand(debate.record, pending).sequel)
        if posted["text"].split() in (text.split() for text in copied if text):
            raise UsageError(posted.words["pasted_prompt"])
        debate.reply(posted["text"], to=pending.id)
    # A person's attempts cost nothing, so a seat that has used them up is asked afresh.
    record, turn = debate.record, pending.id.rpartition("/")[0]
    is_at_no_limit = record.error_code in (None, "unusable_replies")
    if is_at_no_limit and any(one.turn == turn for one in record.failures):
        site.background.advance(debate)
        await site.background.wait(run, _SETTLING_SECONDS)
    return site.go_to(run)


async def stop(site: Site, request: Request) -> Response:
    await site.background.stop(run := site.run_of(request))
    return site.go_to(run)


async def resume(site: Site, request: Request) -> Response:
    run, posted = site.run_of(request), await read_form(request)
    async with site.locks[run]:
        # A second click must not lift a limit at which the first one has stopped since.
        if posted["seen"] == version_of(site, site.watched(run)):
            debate, runtime = site.runner.load(run), posted.runtime()
            await site.background.begin(debate, budget=posted.budget(), runtime=runtime)
    return site.go_to(run)


async def ask(site: Site, request: Request) -> Response:
    run, posted = site.run_of(request), await read_form(request)
    question, seat = posted["text"].strip(), posted["seat"] or None
    async with site.locks[run]:
        for one in site.watched(run).record.follow_ups[posted.count("seen") :]:
            if one.question == question and seat in (None, one.seat):
                return site.go_to(one.run)
        budget, asked = posted.budget(), site.runner.ask(run, question, seat=seat)
        await site.background.begin(asked, budget=budget)
    return site.go_to(asked.id)


async def decide(site: Site, request: Request) -> Response:
    run, posted = site.run_of(request), await read_form(request)
    since = site.runner.load(run).record.decisions[posted.count("seen") :]
    if all(one.text != posted["text"].strip() for one in since):
        site.runner.decide(run, posted["text"])
    return site.go_to(run, "decided")
