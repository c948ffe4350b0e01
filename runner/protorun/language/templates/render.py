"""Sandboxed, strict Jinja for prompts, conditions and reports."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import jinja2

from protorun.errors import ProtorunError
from protorun.language.computed import is_computed, whole_expression
from protorun.language.templates.limits import Allowance, LimitError
from protorun.language.templates.sandbox import Sandbox as Sandbox

Filters = Mapping[str, Callable[..., Any]]
Scope = Mapping[str, Any]

_EXHAUSTED: dict[type, str] = {
    MemoryError: "it runs out of memory",
    RecursionError: "it includes or calls itself without end, or is nested too deeply",
}


class TemplateError(ProtorunError):
    """A template or expression failed on the values that it was given."""

    code = "template"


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
            filters,
            finalize,
            loader=jinja2.DictLoader(includes),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self.environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
        self._templates: dict[str, jinja2.Template] = {}
        self._expressions: dict[str, Callable[..., Any]] = {}

    def render(self, source: str, scope: Scope, where: str) -> str:
        """`where` names the template in an error, such as "the prompt of `reply`"."""
        if "{" not in source:
            return source.strip()
        with self._working_out(where):
            if source not in self._templates:
                self._templates[source] = self.environment.from_string(source)
            return self._templates[source].render(scope).strip()

    def evaluate(self, expression: str, scope: Scope, where: str) -> Any:
        """The value of an expression, written bare or as `{{ expression }}`."""
        with self._working_out(where):
            if expression not in self._expressions:
                self._expressions[expression] = self.environment.compile_expression(
                    whole_expression(expression) or expression, undefined_to_none=False
                )
            return self._defined(self._expressions[expression](scope))

    def resolve(self, value: Any, scope: Scope, where: str) -> Any:
        """The value with each template in it worked out; a lone `{{ }}` keeps its type."""
        if isinstance(value, Mapping):
            return {key: self.resolve(item, scope, where) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.resolve(item, scope, where) for item in value]
        if whole_expression(value):
            return self.evaluate(value, scope, where)
        return self.render(value, scope, where) if is_computed(value) else value

    @contextmanager
    def _working_out(self, where: str) -> Iterator[None]:
        self.environment.allowance = Allowance()
        try:
            yield
        except Exception as error:
            raise _failure(where, error) from error

    def _defined(self, value: Any) -> Any:
        if isinstance(value, jinja2.Undefined):
            value._fail_with_undefined_error()
        allowance = self.environment.allowance
        if isinstance(value, Iterator | range | tuple) or type(value) is list:
            return allowance.made([self._defined(item) for item in allowance.whole(list(value))])
        if type(value) is dict:
            return {key: self._defined(item) for key, item in allowance.whole(value).items()}
        return value


def _failure(where: str, error: Exception) -> TemplateError:
    reason = error.message if isinstance(error, ProtorunError) else str(error)[:500]
    hint = "Correct the protocol. Guard a value that may be missing with `if` or `| default`."
    if isinstance(error, LimitError | MemoryError | RecursionError):
        hint = "This is past a limit on templates. Make it do less, or show it less."
        reason = _EXHAUSTED.get(type(error), reason)
    return TemplateError(f"Cannot work out {where}: {reason}.", hint)
