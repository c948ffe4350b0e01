"""Jinja's sandbox, which keeps a template away from Python, with time and memory bounded too."""

from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    MutableMapping,
    ValuesView,
)
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import wraps
from inspect import isroutine
from itertools import islice
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame, operators
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Cycler, Namespace

from protorun.language.templates import estimates
from protorun.language.templates.limits import ITEM, Allowance, too_large
from protorun.language.templates.quoting import Shown, ShownList
from protorun.limits import MAX_TEMPLATE_CHARACTERS, MAX_TEMPLATE_OUTPUT, MAX_TEMPLATE_TOKENS

# A prompt must come out the same when a run is resumed, so nothing is random. The others are for
# web pages and debugging, and take unbounded time.
_LEFT_OUT = ("random", "pprint", "striptags", "urlize", "xmlattr")
# Filters and tests that never look inside the items that they are given.
_SHALLOW = {
    *("at", "attr", "batch", "count", "d", "default", "first", "items", "last", "length", "list"),
    *("map", "of_kind", "reject", "rejectattr", "reverse", "select", "selectattr", "slice"),
    *("is defined", "is iterable", "is mapping", "is none", "is sequence", "is undefined"),
}
# Filters that would make an object of each character or word of a text.
_ITEMWISE = {
    *("batch", "groupby", "join", "list", "map", "reject", "select", "slice", "sort", "title"),
    *("urlencode", "wordcount"),
}
# Filters that read no more items than they need.
_LAZY = {"first", "list", "map", "reject", "rejectattr", "select", "selectattr"}
_VIEWS = (ItemsView, KeysView, ValuesView)
# Jinja adds these to the arguments of every call in a loop or block.
_HIDDEN_ARGUMENTS = ("_loop_vars", "_block_vars")
_UNBOUNDED_TEXT_METHODS = {"encode", "expandtabs", "maketrans", "translate", "striptags"}
_METHODS = (
    (Mapping, {"get", "items", "keys", "values", "copy"}),
    (list | tuple, {"count", "index", "copy"}),
    (LoopContext | Cycler, {"changed", "cycle", "next", "reset"}),
    (float, {"is_integer"}),
)


class _Namespace(Namespace):
    """It changes, so what it holds cannot be weighed once and for all, and is not printed."""

    def __repr__(self) -> str:
        return "<Namespace>"


class _Compiler(CodeGenerator):
    """Accounts for what Jinja compiles to plain Python, where its sandbox has no hook."""

    @contextmanager
    def _through(self, function: str) -> Iterator[None]:
        self.write(f"environment.{function}(")
        yield
        self.write(")")

    def _whole(self, node: nodes.Expr, frame: Frame) -> None:
        with self._through("allowance.whole"):
            self.visit(node, frame)

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        has_time = nodes.EnvironmentAttribute("allowance.has_time", lineno=node.lineno)
        node.body.insert(0, nodes.ExprStmt(has_time, lineno=node.lineno))
        if node.test:
            node.test = nodes.And(has_time, node.test, lineno=node.lineno)
        super().visit_For(node, frame)

    def visit_Filter(self, node: nodes.Filter, frame: Frame) -> None:
        """A chain ends in a list, since a generator prints as its address and is never false."""
        if node.node is not None and node.name in _LAZY:
            vars(node.node)["stays_lazy"] = True
        if getattr(node, "stays_lazy", False):
            super().visit_Filter(node, frame)
            return
        with self._through("listed"):
            super().visit_Filter(node, frame)

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        with self._through("concat_values"):
            for part in node.nodes:
                self.visit(part, frame)
                self.write(", ")

    def visit_Compare(self, node: nodes.Compare, frame: Frame) -> None:
        self.write("(")
        self._whole(node.expr, frame)
        for operand in node.ops:
            self.write(f" {operators[operand.op]} ")
            self._whole(operand.expr, frame)
        self.write(")")

    def visit_Dict(self, node: nodes.Dict, frame: Frame) -> None:
        with self._through("allowance.made"):
            self.write("{")
            for pair in node.items:
                self._whole(pair.key, frame)
                self.write(": ")
                self.visit(pair.value, frame)
                self.write(", ")
            self.write("}")

    def visit_List(self, node: nodes.List, frame: Frame) -> None:
        with self._through("allowance.made"):
            super().visit_List(node, frame)

    def visit_Getitem(self, node: nodes.Getitem, frame: Frame) -> None:
        if not isinstance(node.arg, nodes.Slice):
            super().visit_Getitem(node, frame)
            return
        with self._through("allowance.made"):
            super().visit_Getitem(node, frame)

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        for call in list(node.find_all((nodes.Call, nodes.Filter, nodes.Test))):
            if spread := getattr(call, "dyn_args", None):
                call.dyn_args = _listed(spread)  # type: ignore[attr-defined]
        for loop in list(node.find_all(nodes.For)):
            loop.iter = _listed(loop.iter)
        super().visit_Template(node, frame)


def _listed(node: nodes.Node) -> nodes.Filter:
    """Through the `list` filter, which refuses to take a huge text apart."""
    return nodes.Filter(node, "list", [], [], None, None, lineno=node.lineno)


class Sandbox(ImmutableSandboxedEnvironment):
    code_generator_class = _Compiler
    intercepted_binops = frozenset(["+", "*", "**", "%"])

    def __init__(
        self,
        filters: Mapping[str, Callable[..., Any]],
        finalize: Callable[[Any], Any] | None,
        **options: Any,
    ) -> None:
        # Taking the context keeps Jinja from working out constants while it compiles.
        @jinja2.pass_context
        def printed(_: Context, value: Any) -> str:
            value = self._printable(value)
            value = finalize(value) if finalize else value
            return self.allowance.made(value if isinstance(value, str) else str(value))

        super().__init__(finalize=printed, optimized=False, **options)
        self.allowance = Allowance()
        del self.globals["lipsum"]
        self.globals["namespace"] = _Namespace
        kept = {name: one for name, one in self.filters.items() if name not in _LEFT_OUT}
        self.filters = {
            name: self._bounded(one, estimates.FILTERS.get(name), name)
            for name, one in {**kept, **filters}.items()
        }
        tests: dict[str, Any] = self.tests
        self.tests = {
            name: self._bounded(one, estimates.TESTS.get(name), f"is {name}")
            for name, one in tests.items()
        }

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        if len(source) > MAX_TEMPLATE_CHARACTERS:
            message = f"it is longer than the limit of {MAX_TEMPLATE_CHARACTERS:,} characters"
            raise jinja2.TemplateSyntaxError(message, 1)
        if len(source) > MAX_TEMPLATE_TOKENS:
            lines = (line for line, kind, _ in self.lex(source) if kind != "whitespace")
            if line := next(islice(lines, MAX_TEMPLATE_TOKENS, None), None):
                message = f"it has more than the limit of {MAX_TEMPLATE_TOKENS:,} tokens"
                raise jinja2.TemplateSyntaxError(message, line)
        return source

    def _load_template(
        self, name: str, globals: MutableMapping[str, Any] | None
    ) -> jinja2.Template:
        return super()._load_template(self.allowance.whole(name), globals)

    def concat(self, pieces: Iterable[str]) -> str:
        """Joins all output, that of macros and blocks too."""
        kept, size = [], 0
        for piece in pieces:
            if (size := size + len(piece)) > MAX_TEMPLATE_OUTPUT:
                raise too_large()
            kept.append(piece)
        return self.allowance.made("".join(kept))

    def concat_values(self, *values: Any) -> str:
        return self.concat(str(self._printable(value)) for value in values)

    def listed(self, value: Any) -> Any:
        return self.allowance.made(list(value)) if isinstance(value, Iterator) else value

    def _printable(self, value: Any) -> Any:
        if isroutine(value) or isinstance(value, Macro):
            raise TypeError("it prints a method or a macro, where it should call it with ()")
        value = self.allowance.whole(list(value) if isinstance(value, _VIEWS) else value)
        # What is left of a view is quoted like the view.
        is_view = type(value) is list and value and all(isinstance(one, Shown) for one in value)
        return ShownList(value) if is_view else value

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A data key beats a Python attribute, so that `output.items` is the field.
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return super().getitem(obj, self.allowance.whole(argument))

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if not isroutine(value):
            return super().is_safe_attribute(obj, attr, value)
        if isinstance(obj, str):
            return not attr.startswith("_") and attr not in _UNBOUNDED_TEXT_METHODS
        if is_dataclass(obj):
            return attr == "to_dict"
        return any(isinstance(obj, kind) and attr in names for kind, names in _METHODS)

    def call(self, context: Context, callee: Any, /, *arguments: Any, **named: Any) -> Any:
        if callee is dict or isroutine(callee):
            # The sandbox hands out `str.format` inside a wrapper.
            owner = getattr(getattr(callee, "__wrapped__", callee), "__self__", None)
            arguments = tuple(map(self._whole, arguments))
            named = {key: value for key, value in named.items() if key not in _HIDDEN_ARGUMENTS}
            self.allowance.whole(named)
            if isinstance(owner, list | tuple):
                self.allowance.whole(owner)
            elif isinstance(owner, str):
                estimate = estimates.TEXT_METHODS.get(callee.__name__)
                self._estimate(estimate, (owner, *arguments), named)
        return self.allowance.made(super().call(context, callee, *arguments, **named))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        self._estimate(estimates.OPERATORS.get(operator), (left, right), {})
        return self.allowance.made(super().call_binop(context, operator, left, right))

    def _whole(self, value: Any) -> Any:
        return self.allowance.whole(list(value) if isinstance(value, Iterator) else value)

    def _estimate(
        self, estimate: estimates.Estimate | None, arguments: Iterable[Any], named: dict[str, Any]
    ) -> None:
        if estimate:
            self.allowance.expect(estimate(self.allowance, *arguments, **named))

    def _bounded(
        self, function: Callable[..., Any], estimate: estimates.Estimate | None, name: str
    ) -> Callable[..., Any]:
        is_shallow, is_itemwise = name in _SHALLOW, name in _ITEMWISE
        # Jinja passes some filters its context or environment first.
        start = int(hasattr(function, "jinja_pass_arg"))

        @wraps(function)
        def bounded(*given: Any, **named: Any) -> Any:
            value = given[start] if is_shallow else self._whole(given[start])
            rest = given[start + 1 :]
            for argument in (*rest, *named.values()):
                self.allowance.whole(argument)
            if is_itemwise and isinstance(value, str):
                self.allowance.expect(len(value) * ITEM // 2)
            self._estimate(estimate, (value, *rest), named)
            return self.allowance.made(function(*given[:start], value, *rest, **named))

        return bounded
