"""The list of runs, a run's page, and its exports."""

import asyncio
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from protorun import Debate, LedgerEntry, Record
from protorun_plugins.commands.background import OWN_LIMITS
from protorun_plugins.commands.serve.controls import control
from protorun_plugins.commands.serve.site import Site
from protorun_plugins.commands.serve.watching import errand, open_pass, version_of
from protorun_plugins.commands.serve.words import words_for
from protorun_plugins.exporters.html.page import page_scope

_RUNS_ON_A_PAGE = 50
_EXTENSIONS = {"markdown": "md", "madr": "decision.md", "answer": "answer.md"}


async def run_list(site: Site, request: Request) -> Response:
    search, after = (request.query_params.get(name, "") for name in ("search", "after"))
    runs = await asyncio.to_thread(site.runner.runs, search=search)
    start = next((place + 1 for place, one in enumerate(runs) if one.run == after), 0)
    shown = runs[start : start + _RUNS_ON_A_PAGE]
    scope = {"runs": shown, "search": search, "has_more": len(runs) > start + len(shown)}
    return HTMLResponse(site.filled(request, "runs.html", **scope))


def _grounds(record: Record) -> list[LedgerEntry]:
    """The points that whoever spoke last had to account for."""
    last = record.turns[-1].round if record.turns and record.status == "completed" else None
    return [one for one in record.ledger if any(said.round == last for said in one.accounts)]


def _steps(debate: Debate) -> list[str]:
    """The rounds to show progress by. One whose seats are all switched off will not be held."""
    record = debate.record
    seated = {name for seat in record.seats for name in (seat.id, seat.group)}
    may_join = any(step["kind"] == "cast" for step in record.plan)
    steps = (step["id"] for step in record.plan if step["kind"] in ("ask", "gate", "run"))
    asked = {step: debate.protocol.asked_in(step) for step in steps}
    return [step for step, names in asked.items() if may_join or not names or seated & {*names}]


async def run_page(site: Site, request: Request) -> Response:
    run, words = site.run_of(request), words_for(request)
    watched = site.watched(run, afresh=True)
    if watched.record.asked_of and watched.record.status == "completed":
        return RedirectResponse(site.address_of(watched.record.asked_of, "follow_ups"), 303)
    state = {
        "version": version_of(site, watched),
        "is_ours": run in site.background.advancing,
        "fault": site.background.faults.get(run),
    }

    def scope() -> dict[str, Any]:
        debate = site.runner.load(run)  # A copy, which does not grow while it is being shown.
        record, roles = debate.record, debate.protocol.roles.values()
        names = {role.id: role.names.get(record.language, role.name) for role in roles}
        names |= {seat.id: seat.name for seat in record.seats}
        return {
            **page_scope(record),
            **state,
            "at_limit": record.error_code in OWN_LIMITS,
            "steps": _steps(debate),
            "current": open_pass(record),
            "errands": [errand(record, one) for one in record.pending if one.kind == "reply"],
            "control": partial(control, words=words, names=names),
            "grounds": _grounds(record),
            "formats": site.runner.names("exporter"),
        }

    return await site.page(request, "run.html", scope)


async def export(site: Site, request: Request) -> Response:
    run, name = site.run_of(request), request.path_params["format"]
    share = "share" in request.query_params

    def content() -> str | bytes:
        return site.runner.export(site.runner.load(run).record, name, share=share)

    exported = await asyncio.to_thread(content)
    file = f"{run}{'-summary' * share}.{_EXTENSIONS.get(name, name)}"
    # Saved and never shown, so that a plugin's page cannot run where the token is.
    saved = {"Content-Disposition": f'attachment; filename="{file}"'}
    return Response(exported, headers=saved, media_type="application/octet-stream")
