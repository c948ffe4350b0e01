from collections.abc import Mapping
from typing import Any

from protorun import Record, markdown_line, wording
from protorun_plugins.exporters.sharing import shared_gist, small_print


class Markdown:
    """The protocol's report, or the generic one."""

    extensions = (".md", ".markdown", ".txt")

    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        return record.report()

    def share(self, record: Record) -> str:
        from protorun import inert_markdown  # Its parser is slow to load.

        said, words = shared_gist(record), wording(record.language, "report")
        answer = wording(record.language, "terms")["answer"].capitalize()
        parts = [f"# {markdown_line(said.title)}"]
        for one in record.decisions[-1:]:
            parts += [f"## {words['decided']}", inert_markdown(one.text), f"*{one.decided[:10]}*"]
        parts += [f"## {answer}", inert_markdown(said.answer), f"## {words['disagreements']}"]
        parts.append(inert_markdown(said.disagreements) or words["no_dispute"])
        parts += ["---", *(f"*{markdown_line(text)}*" for text in small_print(record))]
        return "\n\n".join(parts) + "\n"
