"""Sandboxed, strict Jinja for prompts, conditions and reports."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import jinja2
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from protorun.errors import ProtorunError

MAX_OUTPUT = 8_000_000
MAX_EXPONENT = 1_000

Filters = Mapping[str, Callable[..., Any]]
Scope = Mapping[str, Any]

_WHOLE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\}\}|\{\{).)*)\}\}\s*", re.DOTALL)


class TemplateError(ProtorunError):
    """A template or expression failed on the values that it was given."""


def whole_expression(value: Any) -> str | None:
    """The expression in a value that is exactly `{{ expression }}`."""
    found = _WHOLE_EXPRESSION.fullmatch(value) if isinstance(value, str) else None
    return found[1] if found else None


def is_computed(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(is_computed, value.values()))
    if isinstance(value, list | tuple):
        return any(map(is_computed, value))
    return isinstance(value, str) and ("{{" in value or "{%" in value)


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(["*", "**"])

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A data key beats a Python attribute, so that `output.items` is the field.
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" and max(abs(left), abs(right)) > MAX_EXPONENT:
            raise SecurityError("this power is too large")
        for sized, times in ((left, right), (right, left)):
            repeated = isinstance(sized, str | list | tuple) and isinstance(times, int)
            if repeated and len(sized) * times > MAX_OUTPUT:
                raise SecurityError("this repetition is too large")
        return super().call_binop(context, operator, left, right)


class Templates:
    """Compiles each of one protocol's templates once. Values are never rendered as templates."""

    def __init__(
        self,
        includes: Mapping[str, str],
        filters: Filters,
        *,
        sandbox: type[Sandbox] = Sandbox,
        finalize: Callable[..., Any] | None = None,
    ) -> None:
        self.environment = sandbox(
            loader=jinja2.DictLoader(includes),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            finalize=finalize,
        )
        # A prompt must come out the same when a run is resumed.
        del self.environment.filters["random"], self.environment.globals["lipsum"]
        self.environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
        self.environment.filters.update(filters)
        self._templates: dict[str, jinja2.Template] = {}
        self._expressions: dict[str, Callable[..., Any]] = {}

    def render(self, source: str, scope: Scope, where: str) -> str:
        """`where` names the template in an error, such as "the prompt of `reply`"."""
        if "{" not in source:
            return source.strip()
        try:
            if source not in self._templates:
                self._templates[source] = self.environment.from_string(source)
            return "".join(_bounded(self._templates[source].generate(scope))).strip()
        except Exception as error:
            raise _failure(where, error) from error

    def evaluate(self, expression: str, scope: Scope, where: str) -> Any:
        """The value of an expression, written bare or as `{{ expression }}`."""
        try:
            if expression not in self._expressions:
                self._expressions[expression] = self.environment.compile_expression(
                    whole_expression(expression) or expression, undefined_to_none=False
                )
            return _defined(self._expressions[expression](scope))
        except Exception as error:
            raise _failure(where, error) from error

    def resolve(self, value: Any, scope: Scope, where: str) -> Any:
        """The value with each template in it worked out; a lone `{{ }}` keeps its type."""
        if isinstance(value, Mapping):
            return {key: self.resolve(item, scope, where) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.resolve(item, scope, where) for item in value]
        if whole_expression(value):
            return self.evaluate(value, scope, where)
        return self.render(value, scope, where) if is_computed(value) else value


def _defined(value: Any) -> Any:
    if isinstance(value, jinja2.Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, Iterator | range | tuple) or type(value) is list:
        return [_defined(item) for item in value]
    if type(value) is dict:
        return {key: _defined(item) for key, item in value.items()}
    return value


def _bounded(pieces: Iterable[str]) -> Iterator[str]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_OUTPUT:
            raise SecurityError(f"it writes over {MAX_OUTPUT:,} characters")
        yield piece


def _failure(where: str, error: Exception) -> TemplateError:
    reason = error.message if isinstance(error, ProtorunError) else error
    return TemplateError(
        f"Cannot work out {where}: {reason}.",
        "Correct the protocol. Guard a value that may be missing with `if` or `| default`.",
    )
