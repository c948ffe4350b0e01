"""What a new run makes of its material: the checks, and what goes on the record about it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from protorun.api.material.material import LEFT_OUT, Material
from protorun.engine.calls.redaction import Redactor
from protorun.engine.forecast import NEVER, Forecast
from protorun.errors import UsageError, suggest
from protorun.journal.attachment import Attachment
from protorun.journal.events import StoredNotice, notice
from protorun.language.model import AskRound, RunRound
from protorun.text.embedded import without_embedded_files

ATTACHED = "attached"
ON_A_MAP = "The files are too large for one prompt, so seats get a map of them and search the rest."
_ADDRESSES = re.compile(r"(?:\s*+<?(?:https?://|www\.)[!-~]++)++\s*+", re.IGNORECASE)


def brief_notices(given: Mapping[str, Any]) -> list[StoredNotice]:
    """A UsageError for a brief that would leave the seats to guess."""
    brief = given.get("brief")
    if not isinstance(brief, str):
        return []
    if _ADDRESSES.fullmatch(brief):
        raise UsageError(
            "The brief is only an address, and no seat can open one.",
            "Save the page or document, and give that file. If the address itself is the "
            "subject, add your question to it.",
        )
    if count := without_embedded_files(brief)[1]:
        return [notice(LEFT_OUT, f"Files embedded as base64: {count}.", "brief")]
    return []


def check_readers(forecast: Forecast) -> None:
    """Each attachment has a seat that will read it."""
    protocol = forecast.protocol
    if not forecast.attachments:
        return
    readers: list[AskRound | RunRound] = [*forecast.asks(), *protocol.steps]
    rounds = [one for one in readers if one.attachments and forecast.runs(one) != NEVER]
    if not rounds:
        raise UsageError(f"No round of `{protocol.name}` reads attachments.", "Attach nothing.")
    for name, file in {
        name: one for one in forecast.attachments for name in one.private_to
    }.items():
        if (spec := protocol.spec_of(name)) is None:
            message = f"{file.name} is for the seat `{name}`, which `{protocol.name}` lacks."
            raise UsageError(message, suggest(name, protocol.seats))
        asked = (
            not isinstance(one, AskRound) or spec in map(protocol.spec_of, one.seats)
            for one in rounds
        )
        if forecast.chance(spec.when) == NEVER or not any(asked):
            message = f"{file.name} is for the seat `{name}`, which would never read it."
            raise UsageError(message, "Name a seat that speaks in this run.")


def without_keys(material: Material, redactor: Redactor) -> list[Attachment]:
    return [
        one if one.kind == "image" else replace(one, text=redactor(one.text))
        for one in material.attachments
    ]


def material_notices(material: Material, stored: list[Attachment]) -> Iterator[StoredNotice]:
    if stored:
        yield notice(ATTACHED, material.size())
    for one in material.omissions:
        yield notice(LEFT_OUT, one.reason, one.name, warning=one.is_gap)
    for given, kept in zip(material.attachments, stored, strict=True):
        if given.text != kept.text:
            message = "It held a runtime's key, which was blanked out."
            yield notice("redacted", message, given.name, warning=True)
