"""The outline of a piece of prose, so that a report can keep it without trusting its markup."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Rules, arrows, table bars or box-drawing characters: text whose columns matter.
_DRAWN = re.compile(r"[\u2500-\u257f]|[-=]{2}[+>|]|[+<|][-=]{2}|^\s*\||\S {3,}\S", re.MULTILINE)
_PARSER = MarkdownIt("zero").enable(["code", "fence", "heading", "list"])


def blocks(text: str) -> list[dict[str, Any]]:
    """The `blocks` filter. Each has `kind` (text, heading, code or list) and `text`.

    A list also has `items` and `ordered`. All of these are plain text, for the report to escape.
    """
    lines = re.split(r"\r\n?|\n", text)
    found = []
    for node in SyntaxTreeNode(_PARSER.parse(text)).children:
        start, end = node.map or (0, 0)
        found.append(_block(node, "\n".join(lines[start:end]).rstrip()))
    return found


def _block(node: SyntaxTreeNode, source: str) -> dict[str, Any]:
    if node.type == "fence":
        return {"kind": "code", "text": node.content}
    if node.type == "heading" and (title := node.children[0].content):
        return {"kind": "heading", "text": title}
    if node.type == "code_block" or ("\n" in source and _DRAWN.search(source)):
        return {"kind": "code", "text": source}
    if node.type.endswith("_list") and node.attrs.get("start", 1) == 1:
        parts = [item.children for item in node.children]
        if all([child.type for child in part] == ["paragraph"] for part in parts):
            items = [part[0].children[0].content for part in parts]
            ordered = node.type == "ordered_list"
            return {"kind": "list", "text": source, "items": items, "ordered": ordered}
    return {"kind": "text", "text": source}
