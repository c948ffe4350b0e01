from collections.abc import Mapping
from typing import Any

from protorun import Record


class Markdown:
    """The protocol's report, or the generic one."""

    extensions = (".md", ".markdown", ".txt")

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        return record.report()
