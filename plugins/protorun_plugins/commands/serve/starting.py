"""The forms that start a run: a new debate, and the revision of one."""

import asyncio
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from protorun import Debate, Protocol, ProtorunError, UsageError
from protorun_plugins.commands.serve.controls import Control, as_typed, control, values_of
from protorun_plugins.commands.serve.posted import Posted, read_form
from protorun_plugins.commands.serve.site import Site
from protorun_plugins.commands.serve.words import language_of, words_for
from protorun_plugins.commands.startable import startable, startable_protocol

# Listed first. The very first is the one that the form opens with.
_FEATURED = ("dual-llm", "round-table")
_MOST_SEATS_LISTED = 12
_MOST_FILES_LISTED = 20


def _load(site: Site, name: str) -> Protocol:
    site.protocols[name] = startable_protocol(site.runner, name)
    return site.protocols[name]


async def _protocol_of(site: Site, posted: Posted) -> Protocol:
    name = posted["protocol"]
    return site.protocols.get(name) or await asyncio.to_thread(_load, site, name)


def _label(protocol: Protocol, language: str, *path: str) -> str:
    label: Any = protocol.labels.get(language)
    for key in path:
        label = label.get(key) if isinstance(label, Mapping) else None
    return label if isinstance(label, str) else ""


def _seats(site: Site, protocol: Protocol, inputs: Mapping[str, Any]) -> dict[str, str]:
    """What each can be given a model as, and its name. Many seats are taken by the group."""
    seats = site.runner.seats(protocol, inputs)
    if len(seats) > _MOST_SEATS_LISTED:
        return {seat.group: seat.group for seat in seats}
    return {seat.id: seat.name for seat in seats} if len(seats) > 1 else {}


def _inputs(protocol: Protocol, texts: Mapping[str, str]) -> dict[str, Any]:
    return values_of(texts, {name: spec.schema for name, spec in protocol.inputs.items()})


def _controls(request: Request, protocol: Protocol) -> Iterator[Control]:
    words, language = words_for(request), language_of(request)
    for name, spec in protocol.inputs.items():
        one = control(name, spec.schema, words, {})
        about = _label(protocol, language, "form", "inputs", name) or one.help
        if spec.private_to:
            about += f" ({words['only_for'].format(', '.join(spec.private_to))})"
        yield replace(one, help=about, required=spec.required and not spec.default_if_attached)


async def new_form(site: Site, request: Request) -> Response:
    name = request.query_params.get("protocol", _FEATURED[0])

    def scope() -> dict[str, Any]:
        protocol = _load(site, name)
        label = partial(_label, protocol, language_of(request))
        return {
            "name": name,
            "title": label("title") or protocol.title or name,
            "description": label("form", "description") or protocol.description,
            "protocols": sorted(startable(site.runner), key=lambda one: one.name not in _FEATURED),
            "controls": [*_controls(request, protocol)],
            "roles": [role for role in protocol.roles.values() if role.castable],
            "seats": _seats(site, protocol, {}),
            "nonce": secrets.token_hex(8),
        }

    return await site.page(request, "new.html", scope)


async def preview(site: Site, request: Request) -> Response:
    """The seats, the estimate and the files' fate, for a form as it stands."""
    posted = await read_form(request)
    inputs = _inputs(protocol := await _protocol_of(site, posted), posted.under("input"))
    parts, scope = {}, {"estimate": "", "listing": "", "fault": ""}
    try:
        seats = _seats(site, protocol, inputs)
        parts["seats"] = site.filled(request, "seats.html", seats=seats)
        material = await posted.material(site.runner)
        scope["listing"] = material.listing(_MOST_FILES_LISTED)
        runtime = {seat: one for seat, one in posted.runtime().items() if seat in {*seats, "*"}}
        scope["estimate"] = site.runner.estimate(protocol, inputs, runtime=runtime, attach=material)
    except UsageError as error:
        scope["fault"] = str(error)
    return JSONResponse({**parts, "estimate": site.filled(request, "estimate.html", **scope)})


async def _begin(site: Site, posted: Posted, create: Callable[[str], Debate]) -> Response:
    run, budget = posted.run_id(), posted.budget()
    async with site.locks[run]:
        if not site.runner.exists(run):
            debate = create(run)
            try:
                await site.background.begin(debate, budget=budget)
            except ProtorunError:
                # Nothing was called, and the form is still there to be put right.
                with suppress(ProtorunError):
                    site.runner.remove(run)
                raise
    return site.go_to(run)


async def start(site: Site, request: Request) -> Response:
    posted = await read_form(request)
    inputs = _inputs(protocol := await _protocol_of(site, posted), posted.under("input"))
    material, runtime, yes = await posted.material(site.runner), posted.runtime(), posted["yes"]

    def create(run: str) -> Debate:
        return site.runner.start(
            protocol, inputs, runtime=runtime, run_id=run, yes=bool(yes), attach=material
        )

    return await _begin(site, posted, create)


def _as_given(request: Request, debate: Debate) -> list[Control]:
    given, controls = debate.record.inputs, _controls(request, debate.protocol)
    return [replace(one, value=as_typed(given[one.name], one.schema)) for one in controls]


async def revise_form(site: Site, request: Request) -> Response:
    run = site.run_of(request)

    def scope() -> dict[str, Any]:
        debate, nonce = site.runner.load(run), secrets.token_hex(8)
        return {"record": debate.record, "controls": _as_given(request, debate), "nonce": nonce}

    return await site.page(request, "revise.html", scope)


async def revise(site: Site, request: Request) -> Response:
    earlier, posted = site.watched(site.run_of(request), afresh=True), await read_form(request)
    shown = {one.name: one.value.splitlines() for one in _as_given(request, earlier)}
    texts = posted.under("input").items()
    changed = {name: text for name, text in texts if text.splitlines() != shown.get(name)}
    inputs, material = _inputs(earlier.protocol, changed), await posted.material(site.runner)
    if not (inputs or posted.files):
        raise UsageError(posted.words["nothing_revised"])

    def create(run: str) -> Debate:
        yes = bool(posted["yes"])
        return site.runner.revise(earlier.id, inputs, run_id=run, yes=yes, attach=material)

    return await _begin(site, posted, create)
