"""What every static check is given."""

from __future__ import annotations

import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from protorun.language.build import round_documents
from protorun.language.model import Protocol, Round, Schema
from protorun.language.source import Node, Source
from protorun.language.templates import Filters
from protorun.text.paths import Path


class Plugins(typing.Protocol):
    """The little that the language needs to know of plugins."""

    def settings_schema(self, kind: str, name: str) -> Schema | None:
        """Raises a UsageError for a name that no working plugin provides."""

    def filters(self) -> Filters: ...


@dataclass(frozen=True)
class Checking:
    protocol: Protocol
    source: Source
    include_nodes: Mapping[str, Node]
    plugins: Plugins

    def rounds(self) -> Iterator[tuple[Path, Round]]:
        for path, document in round_documents(self.source.value):
            yield path, self.protocol.by_id[document["id"]]
