"""Every template must parse, and use only the names that it is given."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import jinja2
from jinja2 import meta, nodes

from protorun.errors import Problem, suggest
from protorun.language import model
from protorun.language.checks.context import Checking
from protorun.language.filters import CORE_FILTERS
from protorun.language.templates import Templates, is_computed, whole_expression
from protorun.text.paths import Path


@dataclass(frozen=True)
class Site:
    """A template, where it stands, and the names that it will be given."""

    path: Path
    text: str
    names: Collection[str]


def check_templates(checking: Checking) -> None:
    filters = {**checking.plugins.filters(), **CORE_FILTERS}
    environment = Templates(checking.protocol.includes, filters).environment
    for site in _sites(checking):
        node = checking.source.root.find(site.path)
        try:
            tree = environment.parse(site.text)
            unknown = meta.find_undeclared_variables(tree) - set(site.names)
        except jinja2.TemplateSyntaxError as error:
            hint = "See the Templates section of docs/language.md."
            problem = Problem(f"Bad template: {error.message}", hint, node.within(error.lineno))
            checking.source.problems.append(problem)
            continue
        for name in (name for name in tree.find_all(nodes.Name) if name.name in unknown):
            message = f"`{name.name}` is not visible here."
            place = node.within(name.lineno, name.name)
            checking.source.problems.append(Problem(message, suggest(name.name, site.names), place))


def _expression(path: Path, text: str | None, names: Collection[str]) -> Iterator[Site]:
    if text is not None:
        yield Site(path, text if whole_expression(text) else f"{{{{ {text} }}}}", names)


def _values(path: Path, value: Any, names: Collection[str]) -> Iterator[Site]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _values((*path, key), item, names)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _values((*path, index), item, names)
    elif is_computed(value):
        yield Site(path, value, names)


def _sites(checking: Checking) -> Iterator[Site]:
    protocol, overview = checking.protocol, model.OVERVIEW_NAMES
    yield from _values(("system",), protocol.system, ("inputs", "seat"))
    yield from _values(("preamble",), protocol.preamble, ("inputs", "seat"))
    yield from _values(("report",), protocol.report, overview)
    for name, seat in protocol.seats.items():
        yield from _values(("seats", name, "system"), seat.system, ("inputs", "seat"))
        yield from _values(("seats", name, "replicas"), seat.replicas, ("inputs",))
        yield from _expression(("seats", name, "when"), seat.when, ("inputs",))
    for path, round_ in checking.rounds():
        yield from _expression((*path, "when"), round_.when, overview)
        if isinstance(round_, model.AskRound):
            names = ["inputs", "seat", "iteration", *(view.name for view in round_.views)]
            yield from _expression((*path, "for_each"), round_.for_each, names)
            names = [*names, "item"] if round_.for_each else names
            yield from _values((*path, "prompt"), round_.prompt, names)
            yield from _values((*path, "output"), round_.output, names)
            for index, check in enumerate(round_.checks):
                yield from _values((*path, "validate", index), check.settings, ("inputs",))
        elif isinstance(round_, model.JudgeRound):
            yield from _values((*path, "judge"), round_.settings, ("inputs",))
        elif isinstance(round_, model.GateRound):
            yield from _values((*path, "prompt"), round_.prompt, overview)
            yield from _values((*path, "gate", "default"), round_.default, overview)
            yield from _values((*path, "gate", "share"), round_.share, (*overview, "answer"))
            for choice in round_.choices:
                where = (*path, "gate", "choices", choice.name)
                yield from _expression((*where, "when"), choice.when, overview)
                yield from _values((*where, "description"), choice.description, overview)
                yield from _values((*where, "fields"), choice.fields, overview)
        elif isinstance(round_, model.CastRound):
            yield from _values((*path, "cast", "add"), round_.add, overview)
            yield from _values((*path, "cast", "remove"), round_.remove, overview)
        elif isinstance(round_, model.RepeatRound):
            yield from _values((*path, "repeat", "max"), round_.max, ("inputs",))
            yield from _expression((*path, "repeat", "until"), round_.until, overview)
