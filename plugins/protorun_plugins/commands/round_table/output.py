"""Results go to stdout, where a program reads them; remarks go to stderr."""

import json
from typing import Any

import click

from protorun import printable


def emit(text: str, *, end: str = "\n") -> None:
    click.echo(printable(text) + end, nl=False)


def emit_json(value: Any) -> None:
    emit(json.dumps(value, indent=2, ensure_ascii=False))


def remark(text: str) -> None:
    click.echo(printable(text), err=True)
