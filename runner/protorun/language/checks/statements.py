"""Reading a template as Jinja would run it, with shapes in place of values."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace

import jinja2
from jinja2 import nodes

from protorun.errors import Problem, suggest
from protorun.language.checks.context import Checking
from protorun.language.checks.expressions import Expressions
from protorun.language.checks.frames import Findings, Frame, Variable, place_of
from protorun.language.checks.scopes import Scope
from protorun.language.checks.shapes import ANY, TEXT, Shape, items_of, union, values_of
from protorun.language.checks.timeline import Timeline
from protorun.language.checks.topics import Topics, written_key, written_text
from protorun.language.loading.yaml import Node

# Macros that call macros can multiply without end. Past this many calls, no more are followed.
_MOST_CALLS = 5_000
_SYNTAX_HINT = "Close each `{{` and `{%`, and each block, such as `if` with `{% endif %}`."
_CONDITION_HINT = "Write one Jinja expression, such as: iteration > 1 and not verdicts.vote.tie"
# The filters whose argument at this position names a test or a filter.
_NAMES_A_TEST = {"select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1}


class TemplateReader:
    def __init__(self, checking: Checking, timeline: Timeline) -> None:
        self.checking = checking
        self.findings = Findings()
        self.expressions = Expressions(checking, timeline, self.findings, self._call_macro)
        self._active: list[nodes.Node] = []
        self._calls = 0
        self._vetted: set[tuple[int, int]] = set()

    def template(self, text: str, where: Node, scope: Scope) -> None:
        if "{" in text and (tree := self._parsed(text, where)):
            self._block(tree.body, Frame(where, scope))

    def expression(self, text: str, where: Node, scope: Scope, is_condition: bool = False) -> Shape:
        tree = self.checking.parse_expression(text)
        if isinstance(tree, jinja2.TemplateSyntaxError):
            reason = str(tree.message).replace("end of print statement", "end of the expression")
            self._fault(
                f"Bad expression: {reason.rstrip('.')}.", _CONDITION_HINT, where, tree.lineno
            )
            return ANY
        self._vet_filters(tree, where)
        frame = Frame(where, scope, is_condition=is_condition)
        if is_condition:
            return self.expressions.branches(tree, frame)[0]
        return self.expressions.used(tree, frame)

    def _fault(self, message: str, hint: str, where: Node, line: int, word: str = "") -> None:
        self.checking.source.problems.append(Problem(message, hint, place_of(where, line, word)))

    def _parsed(self, text: str, where: Node) -> nodes.Template | None:
        tree = self.checking.parse(text)
        if isinstance(tree, jinja2.TemplateSyntaxError):
            message = f"Bad template: {str(tree.message).rstrip('.')}."
            self._fault(message, _SYNTAX_HINT, where, tree.lineno)
            return None
        self._vet_filters(tree, where)
        return tree

    def _vet_filters(self, tree: nodes.Node, where: Node) -> None:
        if (id(tree), id(where)) in self._vetted:
            return
        self._vetted.add((id(tree), id(where)))
        environment = self.checking.environment
        known = {"filter": environment.filters, "test": environment.tests}
        found = [tree, *tree.find_all((nodes.Filter, nodes.Test))]
        uses = [node for node in found if isinstance(node, nodes.Filter | nodes.Test)]
        # `{% if 'name' is filter %}` makes a plugin's filter optional.
        probed = {written_text(node.node) for node in uses if node.name in known}
        for node in uses:
            named: list[tuple[str, str | None]] = [(type(node).__name__.lower(), node.name)]
            if node.name == "map" and node.args:
                named.append(("filter", written_text(node.args[0])))
            elif len(node.args) > _NAMES_A_TEST.get(node.name, len(node.args)):
                named.append(("test", written_text(node.args[_NAMES_A_TEST[node.name]])))
            for kind, name in named:
                if name and name not in known[kind] and name not in probed:
                    hint = suggest(name, known[kind])
                    self._fault(f"Unknown {kind} `{name}`.", hint, where, node.lineno, name)

    def _block(self, body: Iterable[nodes.Node], frame: Frame) -> None:
        for node in body:
            self._statement(node, frame)

    def _statement(self, node: nodes.Node, frame: Frame) -> None:
        expressions = self.expressions
        match node:
            case nodes.Output():
                for part in node.nodes:
                    self._print(expressions.used(part, frame), frame)
            case nodes.If():
                for branch in (node, *node.elif_):
                    _, inside, frame = expressions.branches(branch.test, frame)
                    self._block(branch.body, inside)
                self._block(node.else_, frame)
            case nodes.For():
                self._for(node, frame)
            case nodes.Assign():
                self._assign(node.target, self._value(node.node, frame), frame)
            case nodes.AssignBlock():
                self._block(node.body, frame.nested())
                shape = expressions.used(node.filter, frame) if node.filter else TEXT
                self._assign(node.target, Variable(shape, expressions.topics(node, frame)), frame)
            case nodes.With():
                inside = frame.nested()
                for target, value in zip(node.targets, node.values, strict=True):
                    self._assign(target, self._value(value, frame), inside)
                self._block(node.body, inside)
            case nodes.Macro():
                topics = expressions.topics(node, frame)
                frame.variables[node.name] = Variable(ANY, topics, (node, frame))
            case nodes.CallBlock():
                self._call_block(node, frame)
            case nodes.FilterBlock():
                expressions.used(node.filter, frame)
                self._block(node.body, frame.nested())
            case nodes.Include() | nodes.Import() | nodes.FromImport():
                self._other_file(node, frame)
            case nodes.Extends() if (
                written_text(node.template) not in self.checking.protocol.includes
            ):
                hint = 'Use {% include "FILE" %}.'
                self._fault("`extends` is not supported.", hint, frame.text, node.lineno)
            case nodes.Block() | nodes.Scope() | nodes.ScopedEvalContextModifier():
                self._block(node.body, frame.nested())

    def _print(self, shape: Shape, frame: Frame) -> None:
        """A list or mapping that the template wrote is printed with what it holds."""
        for form in shape.forms:
            if form.type == "array" and form.rest:
                self.findings.use(form.rest, frame)

    def _value(self, node: nodes.Node, frame: Frame) -> Variable:
        return Variable(self.expressions.shape(node, frame), self.expressions.topics(node, frame))

    def _assign(self, target: nodes.Node, value: Variable, frame: Frame) -> None:
        topics = value.topics | frame.guard
        if isinstance(target, nodes.Tuple):
            for part in target.items:
                self._assign(part, Variable(ANY, topics), frame)
        elif isinstance(target, nodes.NSRef):
            for layer in frame.variables.maps:
                if target.name in layer:
                    layer[target.name] = Variable(ANY, layer[target.name].topics | topics)
        elif isinstance(target, nodes.Name):
            shape, given = value.shape, frame.scope.names.get(target.name)
            before = frame.variables.get(target.name, given and Variable(given))
            # Whichever branch is taken, the variable outlives it.
            if before and frame.is_conditional:
                shape, topics = union([shape, Shape(before.shape.forms)]), topics | before.topics
            frame.variables[target.name] = Variable(shape, topics)

    def _for(self, node: nodes.For, frame: Frame) -> None:
        expressions = self.expressions
        item = items_of(expressions.used(node.iter, frame))
        about: Topics = expressions.topics(node.iter, frame)
        inside = replace(frame.nested(), guard=frame.guard | about)
        topics = about | {f"loop {id(node)}"}
        names = [
            name.name
            for name in (node.target, *node.target.find_all(nodes.Name))
            if isinstance(name, nodes.Name)
        ]
        inside.variables.update(dict.fromkeys(["loop", *names], Variable(ANY, topics)))
        if isinstance(node.target, nodes.Name) and not node.recursive:
            inside.variables[names[0]] = Variable(item, topics)
        elif len(names) == 2 and (owner := _owner_of_items(node.iter)):
            inside.variables[names[1]] = Variable(
                values_of(expressions.shape(owner, frame)), topics
            )
        if node.test:
            _, inside, _ = expressions.branches(node.test, inside)
        self._block(node.body, inside)
        self._block(node.else_, replace(frame.nested(), guard=frame.guard | about))

    def _call_block(self, node: nodes.CallBlock, frame: Frame) -> None:
        self.expressions.used(node.call, frame)
        # The macro decides whether, and under what conditions, the body runs.
        guard = frame.guard | self.expressions.topics(node.call, frame)
        inside = replace(frame.nested(), guard=guard)
        inside.variables.update({argument.name: Variable() for argument in node.args})
        self._block(node.body, inside)

    def _call_macro(self, variable: Variable, call: nodes.Call, frame: Frame) -> None:
        assert variable.macro
        macro, home = variable.macro
        names = [argument.name for argument in macro.args]
        values = [self._value(argument, frame) for argument in call.args]
        given = dict(zip(names, values, strict=False))
        given |= {keyword.key: self._value(keyword.value, frame) for keyword in call.kwargs}
        inside = replace(
            frame, text=home.text, scope=home.scope, variables=home.variables.new_child()
        )
        implicit = [*names, "varargs", "kwargs", "caller"]
        inside.variables.update({**dict.fromkeys(implicit, Variable()), **given})
        self._enter(macro, macro.body, inside)

    def _enter(self, owner: nodes.Node, body: list[nodes.Node], frame: Frame) -> None:
        self._calls += 1
        if self._calls <= _MOST_CALLS and not any(owner is active for active in self._active):
            self._active.append(owner)
            self._block(body, frame)
            self._active.pop()

    def _other_file(
        self, node: nodes.Include | nodes.Import | nodes.FromImport, frame: Frame
    ) -> None:
        name = written_text(node.template)
        if name is None:
            hint = 'Write the name out, as in {% include "FILE" %}.'
            self._fault("A file's name cannot be computed.", hint, frame.text, node.lineno)
        defined: dict[str, Variable] = {}
        # A file that cannot be read has been reported already.
        if name and name in self.checking.protocol.includes:
            where = self.checking.include_nodes[name]
            if tree := self._parsed(self.checking.protocol.includes[name], where):
                scope = frame.scope if node.with_context else Scope({}, frame.scope.guard)
                outer = frame.variables.maps if node.with_context else []
                inside = replace(
                    frame, text=where, scope=scope, variables=ChainMap(defined, *outer)
                )
                self._enter(tree, tree.body, inside)
        if isinstance(node, nodes.Import):
            topics = frozenset().union(*(variable.topics for variable in defined.values()))
            frame.variables[node.target] = Variable(ANY, topics, module=defined)
        elif isinstance(node, nodes.FromImport):
            for imported in node.names:
                original, alias = imported if isinstance(imported, tuple) else (imported, imported)
                frame.variables[alias] = defined.get(original, Variable())
                if defined and original not in defined:
                    message, hint = (
                        f"`{name}` does not define `{original}`.",
                        suggest(original, defined),
                    )
                    self._fault(message, hint, frame.text, node.lineno, original)


def _owner_of_items(node: nodes.Node) -> nodes.Node | None:
    """`owner` in `owner.items()`, `owner | items` or `owner | dictsort`."""
    if isinstance(node, nodes.Filter) and node.name in ("items", "dictsort"):
        return node.node
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
        return node.node.node if written_key(node.node) == "items" else None
    return None
