"""What follows from the validators' findings: repair, drop, flag or fail. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from protorun.journal.events import Finding
from protorun.journal.record import Annotation
from protorun.language.model import Schema
from protorun.language.schemas.validate import schema_faults
from protorun.text import paths
from protorun.text.paths import Path


@dataclass(frozen=True)
class Review:
    validator: str
    on_fail: Sequence[str]
    findings: Sequence[Finding]


@dataclass
class Settlement:
    output: Any
    annotations: list[Annotation] = field(default_factory=list)
    dropped: list[Annotation] = field(default_factory=list)
    removed: set[Path] = field(default_factory=set)
    # Items that would have been dropped, had enough remained.
    to_replace: list[Annotation] = field(default_factory=list)
    # Empty if the reply is accepted.
    faults: list[str] = field(default_factory=list)
    fatal: bool = False


def settle(
    output: Any, schema: Schema | None, reviews: Sequence[Review], *, can_repair: bool
) -> Settlement:
    result = Settlement(output)
    removed = result.removed
    kept: list[tuple[str, Finding]] = []
    for review in reviews:
        kept += [(review.validator, f) for f in review.findings if f.kind != "fault"]
        faults = [
            finding
            for finding in review.findings
            if finding.kind == "fault" and paths.after_removal(finding.path, removed) is not None
        ]
        advice = []
        for action in (*review.on_fail, "fail") if faults else ():
            if action == "drop":
                items = {paths.enclosing_item(fault.path) or () for fault in faults}
                if () in items:
                    continue
                notes = [_dropped(review.validator, fault, output) for fault in faults]
                if not schema_faults(paths.without(output, removed | items), schema or {}):
                    removed |= items
                    result.dropped += notes
                    break
                result.to_replace += notes
                advice = ["Too few items remain without those. Replace them with better ones."]
            elif action == "flag":
                kept += [(review.validator, fault) for fault in faults]
                break
            elif action == "fail" or can_repair:
                result.faults += [*map(_worded, faults), *advice]
                result.fatal |= action == "fail"
                break
    result.output = paths.without(output, removed) if removed else output
    for validator, finding in kept:
        if (path := paths.after_removal(finding.path, removed)) is not None:
            kind: Literal["mark", "flag"] = "mark" if finding.kind == "mark" else "flag"
            said = (finding.status, finding.message, finding.data, finding.position)
            result.annotations.append(Annotation(validator, kind, paths.dotted(path), *said))
    return result


def _worded(fault: Finding) -> str:
    return f"{paths.dotted(fault.path)}: {fault.message}" if fault.path else fault.message


def _dropped(validator: str, fault: Finding, output: Any) -> Annotation:
    path = paths.enclosing_item(fault.path) or ()
    item = paths.lookup(output, path)
    return Annotation(validator, "dropped", paths.dotted(path), fault.status, fault.message, item)
