import json
from collections.abc import Mapping
from typing import Any

from protorun import Record
from protorun_plugins.exporters.visible import visible


class Json:
    """The whole record, as schemas/record.schema.json describes it."""

    extensions = (".json",)

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        return visible(json.dumps(record.to_dict(), indent=2, ensure_ascii=False)) + "\n"
