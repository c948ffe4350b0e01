"""What Tab offers. A parameter is known by its name, so plugins' commands complete too."""

import os
from collections.abc import Callable, Iterable
from functools import partial

import click
from click.shell_completion import CompletionItem

from protorun import Pending
from protorun.cli.app import App

Source = Callable[[App, click.Context, str], Iterable[str]]


def _protocols(app: App, context: click.Context, typed: str) -> Iterable[str]:
    names = [name for name in app.runner.names("protocol") if name.startswith(typed)]
    # Shells offer either words or files, so the files that are near are given as words.
    near = (name for name in sorted(os.listdir()) if name.endswith((".yaml", ".yml")))
    return [*names, *(name for name in near if ".test." not in name)] if names else ()


def _runs(app: App, context: click.Context, typed: str) -> Iterable[str]:
    runs = [summary.run for summary in app.runner.runs()]
    return ["last", *runs] if runs else ()


def _runtimes(app: App, context: click.Context, typed: str) -> Iterable[str]:
    seat, equals, _ = typed.rpartition("=")
    return (seat + equals + name for name in app.runner.names("runtime"))


def _formats(app: App, context: click.Context, typed: str) -> Iterable[str]:
    return app.runner.names("exporter")


def _first_argument(context: click.Context, name: str) -> str:
    # While an option still lacks its value, click leaves the arguments unassigned.
    return str(context.params.get(name) or context.args[0])


def _inputs(app: App, context: click.Context, typed: str) -> Iterable[str]:
    return (f"{name}=" for name in app.runner.protocol(_first_argument(context, "protocol")).inputs)


def _pending(app: App, context: click.Context) -> list[Pending]:
    return app.runner.load(_first_argument(context, "run")).record.pending


def _choices(app: App, context: click.Context, typed: str) -> Iterable[str]:
    return (choice["name"] for pending in _pending(app, context) for choice in pending.choices)


def _requests(app: App, context: click.Context, typed: str) -> Iterable[str]:
    return (pending.id for pending in _pending(app, context))


def _nothing(app: App, context: click.Context, typed: str) -> Iterable[str]:
    return ()


_WORDS: dict[str, Source] = {
    "run": _runs,
    "runs": _runs,
    "choice": _choices,
    "--runtime": _runtimes,
    "--input": _inputs,
    "--format": _formats,
    "--to": _requests,
}
# Where none of these words fits, the shell offers files.
_WORDS_OR_FILES: dict[str, Source] = {
    "protocol": _protocols,
    "protocols": _protocols,
    "--brief": _nothing,
}


def _complete(name: str, context: click.Context, typed: str) -> list[CompletionItem]:
    source = _WORDS.get(name) or _WORDS_OR_FILES[name]
    try:
        offered = list(source(context.ensure_object(App), context, typed))
    except Exception:
        offered = []  # An error would be printed into the line being typed.
    words = [
        CompletionItem(word) for word in offered if word.startswith(typed) and word.isprintable()
    ]
    return words or ([CompletionItem(typed, type="file")] if name in _WORDS_OR_FILES else [])


def with_completion(command: click.Command) -> click.Command:
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        with_completion(inner)
    for parameter in command.params:
        name = next((n for n in parameter.opts if n in _WORDS or n in _WORDS_OR_FILES), None)
        has_its_own = (
            parameter.type is not click.STRING or vars(parameter)["_custom_shell_complete"]
        )
        if name and not has_its_own:
            vars(parameter)["shell_complete"] = partial(_complete, name)
    return command
