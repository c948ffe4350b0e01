"""One self-contained page for any protocol. It holds no script and loads nothing."""

from collections.abc import Mapping
from typing import Any

from protorun import Record


class Html:
    extensions = (".html", ".htm")

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        from protorun_plugins.exporters.html.page import render_page

        return render_page(record)

    def share(self, record: Record) -> str:
        from protorun_plugins.exporters.html.page import render_summary

        return render_summary(record)
