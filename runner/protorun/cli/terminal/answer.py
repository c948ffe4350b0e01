"""A finished run's answer, rendered for the terminal."""

import shutil

from rich.console import Console
from rich.markdown import Markdown
from rich.theme import Theme

from protorun import Record
from protorun.report.afterwards import changes
from protorun.report.sections import opening

_WIDEST = 100


def show_answer(record: Record) -> None:
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    # rich's own style for code assumes a dark background.
    console = Console(width=width, theme=Theme({"markdown.code": "cyan"}))
    text = opening(record, changes(record))
    console.print(Markdown(text, hyperlinks=False, code_theme="ansi_light"), "")
