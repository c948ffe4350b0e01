"""Protocols against a single answer and a vote, on rows whose answers are known."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from protorun.api.batch.data_set import Data, Row
from protorun.api.batch.outcomes import RowOutcome
from protorun.api.batch.session import Session, Settings
from protorun.api.evaluation.comparison import Baselines, Comparison
from protorun.api.evaluation.findings import Findings
from protorun.api.evaluation.page import render_page
from protorun.api.workspace import StrPath, Workspace
from protorun.errors import UsageError
from protorun.journal.observers import Observer
from protorun.journal.record import Record
from protorun.language.model import Protocol
from protorun.locations import bundled_library


class Evaluation(Session):
    def __init__(
        self, workspace: Workspace, references: Sequence[StrPath], data: Data, settings: Settings
    ) -> None:
        # By path, so that a user's file of the same name cannot stand in for one.
        single, vote = (
            workspace.protocol(bundled_library() / "protocols" / f"{name}.yaml")
            for name in ("single-answer", "self-consistency")
        )
        baselines = Baselines(single, vote, "samples")
        named = [references] if isinstance(references, str | os.PathLike) else references
        protocols = _load(workspace, named, baselines)
        super().__init__(workspace, [single, *protocols.values()], data, settings)
        self._require("expected", "Give each row its right answer.")
        self._comparison = Comparison(
            workspace, self.id, protocols, baselines, self._inputs, self._runtime
        )
        self._comparison.check_runtimes(self._data)
        given = {*self._data.columns, *self._inputs}
        self._cautions = list(_unseen_by_baselines(protocols, baselines, given))

    async def _take(
        self, row: Row, observer: Observer | None
    ) -> tuple[RowOutcome, list[Record | None]]:
        return await self._comparison.try_row(row, self._budget, observer)

    @property
    def findings(self) -> Findings:
        """Of the rows scored so far."""
        name = os.path.basename(self.source)
        return Findings(self.id, name, self.rows, self._comparison.scores, self._cautions)

    def page(self) -> str:
        """The findings as one HTML file."""
        return render_page(self.findings)


def _load(
    workspace: Workspace, references: Sequence[StrPath], baselines: Baselines
) -> dict[str, Protocol]:
    """By file name, since an edited copy often keeps the original's `name`."""
    protocols: dict[str, Protocol] = {}
    for reference in references:
        protocol, name = workspace.protocol(reference), Path(reference).stem
        if name in protocols:
            raise UsageError(f"Two of the protocols are `{name}`.", "Rename or leave out one.")
        if protocol.snapshot != baselines.single.snapshot:
            protocols[name] = protocol
    return protocols


def _unseen_by_baselines(
    protocols: Mapping[str, Protocol], baselines: Baselines, given: set[str]
) -> Iterator[str]:
    for name, protocol in protocols.items():
        for column in sorted(given & protocol.inputs.keys() - baselines.single.inputs.keys()):
            if protocol.inputs[column].schema.get("type") not in ("integer", "number", "boolean"):
                yield f"{name} is given `{column}`, which the baselines do not see."
