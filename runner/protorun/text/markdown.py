"""Other people's Markdown, written again with only what is harmless.

Lists, tables, emphasis and code are kept. HTML is shown as text, and so are the addresses of links
and images. A heading becomes a bold line, and block quotes, rules and the warning sign are taken
out, since those are what a report's own sections and warnings are made of.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from protorun.text.escape import (
    markdown_code,
    markdown_line,
    markdown_paragraphs,
    printable,
    without_warning_sign,
)

# Deeper than this, the parser would leave text out.
_DEEPEST = 40
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST}).enable("table")
# A definition prints nothing, so its text would be lost.
_PARSER.disable("reference")
_LOST_CELLS = re.compile(r"(?<!\\)\|")
# Boxes, arrows, bars or wide gaps: a line whose columns matter.
_DRAWN = re.compile(r"[\u2500-\u257f]|[-=]{2}[+>|]|[+<|][-=]{2}|^\s*\||\S {3,}\S")
# CommonMark cannot close emphasis between punctuation and a letter, as Chinese often needs to.
_UNCLOSED = re.compile(r"\*\*([^*\s][^*]*[^\w\s*])\*\*(?=\w)")


def inert_markdown(text: str) -> str:
    text = without_warning_sign(printable(text))
    tokens = _PARSER.parse(text)
    if any(token.level >= _DEEPEST - 2 for token in tokens):
        return markdown_paragraphs(text)
    return "\n\n".join(_blocks(SyntaxTreeNode(tokens), text.split("\n")))


def _blocks(parent: SyntaxTreeNode, lines: list[str]) -> Iterator[str]:
    for node in parent.children:
        source = lines[slice(*node.map or (0, 0))]
        match node.type:
            case "paragraph" if node.level == 0 and _is_drawing(source):
                yield markdown_code("\n".join(source))
            case "paragraph":
                yield _inline(node).strip()
            case "heading":
                yield _wrapped("**", _inline(node, is_plain=True))
            case "blockquote":
                yield from _blocks(node, lines)
            case "fence" | "code_block":
                named = re.fullmatch(r"[\w+#.-]+", node.info.strip())
                # Whatever else follows the opening fence would not be shown.
                code = node.content if named else f"{node.info}\n{node.content}"
                yield markdown_code(code, named[0] if named else "text")
            case "bullet_list" | "ordered_list":
                yield "\n".join(_items(node, lines))
            case "table":
                yield _table(node, source)


def _is_drawing(source: list[str]) -> bool:
    return sum(bool(_DRAWN.search(line)) for line in source) > 1


def _items(node: SyntaxTreeNode, lines: list[str]) -> Iterator[str]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{min(number, 999_999_999)}. " if node.type == "ordered_list" else "- "
        is_tight = [child.type for child in item.children] == ["paragraph", "bullet_list"]
        body = ("\n" if is_tight else "\n\n").join(filter(None, _blocks(item, lines)))
        # Empty items inside one another would read as a rule.
        yield marker + re.sub(r"\n(?!\n)", "\n" + " " * len(marker), body or "—")


def _table(node: SyntaxTreeNode, source: list[str]) -> str:
    rows = [row.children for part in node.children for row in part.children]
    # The parser drops the cells beyond the header's.
    if any(len(_LOST_CELLS.findall(line.strip(" >\t|"))) >= len(rows[0]) for line in source):
        return markdown_paragraphs("\n".join(source))
    cells = [[_inline(cell, in_cell=True).strip() for cell in row] for row in rows]
    return "\n".join(
        f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * len(rows[0]), *cells[1:]]
    )


def _inline(parent: SyntaxTreeNode, *, is_plain: bool = False, in_cell: bool = False) -> str:
    parts = []
    for node in parent.children:
        inner = _inline(node, is_plain=is_plain, in_cell=in_cell)
        match node.type:
            case "text":
                pieces = enumerate(_UNCLOSED.split(node.content))
                parts += [f"**{_text(one)}** " if n % 2 else _text(one) for n, one in pieces]
            case "softbreak" | "hardbreak":
                parts.append(" " if is_plain else "  \n")
            case "code_inline":
                parts.append(_code(node.content.replace("|", "\\|") if in_cell else node.content))
            case "strong" | "em" if not is_plain:
                parts.append(_wrapped("**" if node.type == "strong" else "*", inner))
            case "link" | "image" if node.markup != "autolink":
                # The parser has percent-encoded it, so it holds no backtick, bar or space.
                address = str(node.attrs.get("href", node.attrs.get("src")))
                parts.append(f"{inner} ({_code(address)})" if address else inner)
            case _:
                parts.append(inner)
    return "".join(parts)


def _text(text: str) -> str:
    escaped = markdown_line(text)
    return " " * text[:1].isspace() + escaped + " " * (bool(escaped) and text[-1].isspace())


def _wrapped(mark: str, text: str) -> str:
    return f"{mark}{text.strip()}{mark}" if text.strip() else ""


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " * ("`" in text)
    return f"{fence}{space}{text}{space}{fence}" if text.strip() else text
