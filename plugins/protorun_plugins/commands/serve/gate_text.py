"""A gate's prompt is laid out for a terminal. This gives the same layout as Markdown."""

import re
from textwrap import dedent

_BANNER = re.compile(r"^== (.+) ==$", re.MULTILINE)
# A short line that opens a paragraph, and the lines indented under it, unless they are a drawing.
_HEADED = re.compile(
    r"(?:\A|(?<=\n\n))(\w.{0,119})\n(?!.*[\u2500-\u257f|])( {2}\S.*\n(?:(?: {2}.*)?\n)*)"
)


def as_markdown(prompt: str) -> str:
    if re.search("^(```|~~~)", prompt, re.MULTILINE):
        return prompt  # Its author wrote Markdown.
    text = _HEADED.sub(lambda found: f"# {found[1]}\n\n{dedent(found[2])}", prompt + "\n")
    return _BANNER.sub(r"# \1", text)
