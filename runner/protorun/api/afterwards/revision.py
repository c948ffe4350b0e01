"""A new version's debate: the earlier run's protocol, with a last step that compares the two.

Only that step is given anything of the earlier run, so the debate before it is blind.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from protorun.api.afterwards.debates import finished_debate, model_of, spoken_turns
from protorun.api.material.material import Material
from protorun.api.start import Opening, by_seat_id, opening_events
from protorun.api.workspace import Workspace
from protorun.engine.seating import EVERY_SEAT
from protorun.errors import UsageError
from protorun.journal.attachment import Attachment
from protorun.journal.journal import Journal
from protorun.journal.record import Record
from protorun.language.build import build_protocol
from protorun.language.model import Protocol
from protorun.report.gist import gist, older_points, public_inputs
from protorun.text.escape import cut_short

_MOST_REMOVED_CHARACTERS = 40_000


def create_revision(
    workspace: Workspace, run: str, comparison: Protocol, changes: Opening
) -> Journal:
    parent = finished_debate(workspace, run)
    parent.check_whole()
    record = parent.state.record
    subject = _subject(record)
    protocol, step = _with_comparison(parent.state.snapshot, record, comparison, subject)
    material = changes.material
    if record.attachments and not material.attachments:
        material = Material.of_run(record, material.omissions)
    opening = replace(
        changes,
        inputs={**record.inputs, **changes.inputs},
        runtimes=_runtimes(parent, protocol, comparison, by_seat_id(protocol, changes.runtimes)),
        seed=record.seed,
        material=material,
    )
    started, seated = opening_events(protocol, opening, workspace.pool)
    new = started.record
    if (new.inputs, new.attachments) == (record.inputs, record.attachments):
        hint = "Give the new version. To debate the same one again, fork the run."
        raise UsageError(f"This is the version that run {record.run} debated.", hint)
    new.revises = {
        "run": record.run,
        "round": step,
        "earlier_brief": record.inputs[subject],
        "earlier_answer": gist(record).answer,
        "removed": cut_short("\n\n".join(_removed(record, new)), _MOST_REMOVED_CHARACTERS),
        "entries": [*_entries(record)],
    }
    return Journal.create(workspace.store, [started, seated])


def _subject(record: Record) -> str:
    """The input that holds the plan."""
    texts = [name for name, value in public_inputs(record).items() if isinstance(value, str)]
    if not texts or "brief" in record.private_inputs:
        message = f"Run {record.run} has no brief that every seat may read, so none to compare."
        raise UsageError(message, "Start a new run, and compare the two.", code="no_brief")
    return "brief" if "brief" in texts else texts[0]


def _with_comparison(
    snapshot: Mapping[str, Any], record: Record, comparison: Protocol, subject: str
) -> tuple[Protocol, str]:
    document, earlier_step = snapshot["document"], (record.revises or {}).get("round")
    rounds = [one for one in document["rounds"] if one["id"] != earlier_step]
    taken, step = {one["id"] for one in record.plan} - {earlier_step}, "revision"
    while step in taken:
        step += "_"
    known = ("earlier_brief", "earlier_answer", "removed", "entries")
    inputs = {name: f"{{{{ run.revises.{name} }}}}" for name in known}
    inputs |= {"brief": f"{{{{ inputs[{subject!r}] }}}}", "found": "{{ ledger }}"}
    if document.get("labels"):
        inputs["language"] = "{{ language }}"
    if missing := sorted(inputs.keys() - comparison.inputs.keys()):
        message = f"`{comparison.name}` has no input `{missing[0]}`, so it cannot compare versions."
        raise UsageError(message, "Name a protocol that extends `revise`.")
    run = {"protocol": comparison.name, "inputs": inputs}
    rounds.append({"id": step, "title": comparison.title, "run": run})
    steps = {**snapshot.get("steps", {}), step: comparison.snapshot}
    whole = {**snapshot, "document": {**document, "rounds": rounds}, "steps": steps}
    return build_protocol(whole), step


def _runtimes(
    parent: Journal, protocol: Protocol, comparison: Protocol, chosen: dict[str, str]
) -> dict[str, str]:
    """Each seat keeps its model, whatever the configuration says today."""
    if EVERY_SEAT in chosen:
        return chosen
    record, before = parent.state.record, parent.state.options.runtimes
    turns = spoken_turns(record)
    played = {turn.seat: model_of(turn) for turn in turns}
    kept = dict(before)
    for seat in record.seats:
        spec = protocol.spec_of(seat.id)
        if seat.group in chosen:
            kept.pop(seat.id, None)
        elif spec and not spec.same_model_as and seat.id in played:
            kept[seat.id] = played[seat.id]
        elif spec and spec.id == seat.id and not spec.same_model_as and turns:
            # It never spoke, as where an agent moderated.
            kept.setdefault(seat.id, before.get(EVERY_SEAT, model_of(turns[-1])))
    for name in comparison.seats if turns else ():
        kept.setdefault(name, model_of(turns[-1]))
    return kept | chosen


def _removed(old: Record, new: Record) -> Iterator[str]:
    """The lines that the public attachments have lost."""

    def readable(record: Record) -> list[Attachment]:
        return [one for one in record.attachments if not one.private_to]

    # Of all the files, since a new version often has a new name.
    kept = {line.strip() for one in readable(new) for line in one.text.splitlines()} | {""}
    for file in (one for one in readable(old) if one.kind != "image"):
        if lost := [line for line in file.text.splitlines() if line.strip() not in kept]:
            yield "\n".join([f"{file.name}:", *lost])


def _entries(record: Record) -> Iterator[dict[str, Any]]:
    """Its ledger and, if it is a revision, the older points that stand and that it missed."""
    yield from older_points(record)
    # The ledger may call settled what the report still puts before the reader.
    listed = re.findall(r"(?m)^- \*\*(.+?)\*\*", str(record.outputs.get("disagreements", "")))
    disputed = {one for ids in listed for one in ids.split(", ")}
    for entry in record.ledger:
        fields = {name: entry[name] for name in ("id", "kind", "text", "linked")}
        yield {**fields, "settled": entry.settled and entry.id not in disputed}
