"""Where a reading of a template stands, and the faults that all readings have found."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from jinja2 import nodes

from protorun.errors import Location, Problem
from protorun.language.checks.scopes import Scope
from protorun.language.checks.shapes import ANY, Flaw, Shape
from protorun.language.checks.topics import Topics
from protorun.language.loading.yaml import Node


@dataclass(frozen=True)
class Variable:
    shape: Shape = ANY
    topics: Topics = frozenset()
    macro: tuple[nodes.Macro, Frame] | None = None
    # What an imported file defines.
    module: dict[str, Variable] | None = None


@dataclass(frozen=True)
class Frame:
    text: Node
    scope: Scope
    variables: ChainMap[str, Variable] = field(default_factory=ChainMap)
    # What the conditions and loops around this point are about.
    guard: Topics = frozenset()
    # The rounds that are known not to have run.
    not_run: frozenset[str] = frozenset()
    is_conditional: bool = False
    # Whether the whole text is a `when` or an `until`.
    is_condition: bool = False

    def nested(self) -> Frame:
        return replace(self, variables=self.variables.new_child())

    def excuses(self, flaw: Flaw) -> bool:
        tested = self.guard | self.scope.guard
        return flaw.round not in self.not_run and not flaw.excused_by.isdisjoint(tested)


class Findings:
    """Text may be shared by rounds, and a macro by calls. A branch that makes no sense for one of
    them may be meant for another, so a tentative flaw stands only if no reading made sense of it.
    """

    def __init__(self) -> None:
        self._flaws: list[Flaw] = []
        self._sound: set[object] = set()

    def located(self, shape: Shape, node: nodes.Node, word: str, frame: Frame) -> Shape:
        """The shape that `word` gives, with the flaws that nothing around it excuses."""
        text = frame.text
        origin = (text.file, text.line, text.column, id(node), word)
        flaws = tuple(
            replace(
                flaw,
                place=place_of(text, node.lineno, word),
                origin=origin,
                tentative=flaw.tentative or frame.is_conditional,
            )
            if flaw.place is None
            else flaw
            for flaw in shape.flaws
            if not frame.excuses(flaw)
        )
        if not shape.flaws or (not flaws and shape.forms and shape.forms != ANY.forms):
            self._sound.add(origin)
        return Shape(shape.forms, flaws)

    def use(self, shape: Shape, frame: Frame) -> Shape:
        """The value is needed, so it must be defined."""
        if not shape.flaws:
            return shape
        self._flaws += (flaw for flaw in shape.flaws if not frame.excuses(flaw))
        return Shape(shape.forms)

    def problems(self) -> Iterator[Problem]:
        for flaw in self._flaws:
            if not (flaw.tentative and flaw.origin in self._sound):
                yield Problem(flaw.message, flaw.hint, flaw.place)


def place_of(text: Node, line: int, word: str) -> Location:
    """Where the word stands as code, since the prose on its line may use it too."""
    place = text.within(line, word)
    in_a_tag = rf"\{{[{{%](?:(?![}}%]\}}).)*?(?<!\w)({re.escape(word)})(?!\w)"
    found = re.search(in_a_tag, place.text) if word else None
    return replace(place, column=max(place.column, found.start(1) + 1)) if found else place
