"""The time and memory that one rendering of a template may use."""

import sys
from collections.abc import Iterable, Mapping, MappingView
from dataclasses import is_dataclass
from time import monotonic, thread_time
from typing import Any, TypeVar

from jinja2.exceptions import SecurityError

from protorun import limits

Value = TypeVar("Value")

# Weight is a rough count of characters, in which a list item or a line costs this much.
ITEM = 64
# Estimates err on the high side, so they get more room than the result will.
_MOST_WEIGHT = 4 * limits.MAX_TEMPLATE_OUTPUT
_LOOK_EVERY = 0.05


class LimitError(SecurityError):
    """A template went past one of the limits."""


def too_large() -> LimitError:
    return LimitError(f"it builds a value of over {limits.MAX_TEMPLATE_OUTPUT:,} characters")


class Allowance:
    def __init__(self) -> None:
        self._bytes = 0
        self._next_look = monotonic() + _LOOK_EVERY
        self._started: float | None = None
        # The value is kept so that its id is not used again.
        self._weights: dict[int, tuple[int, Any]] = {}

    @property
    def has_time(self) -> bool:
        """True, or it raises. The processor's clock is slow to read, so most calls skip it."""
        if monotonic() > self._next_look:
            self._next_look = monotonic() + _LOOK_EVERY
            if self._started is None:
                self._started = thread_time()
            if thread_time() - self._started > limits.MAX_TEMPLATE_SECONDS:
                raise LimitError(f"it runs for over {limits.MAX_TEMPLATE_SECONDS:g} s")
        return True

    def expect(self, weight: int) -> None:
        """Refuse an operation before it runs, by what it may build."""
        if weight > _MOST_WEIGHT:
            raise too_large()
        self._spend(weight)

    def made(self, value: Value) -> Value:
        """Account for the result of an operation."""
        if isinstance(value, str):
            if len(value) > limits.MAX_TEMPLATE_OUTPUT:
                raise too_large()
        elif isinstance(value, list | tuple):
            if len(value) * ITEM > _MOST_WEIGHT:
                raise too_large()
        elif isinstance(value, int) and value.bit_length() > limits.MAX_NUMBER_BITS:
            raise LimitError(f"it builds a number of over {limits.MAX_NUMBER_BITS:,} bits")
        self._spend(sys.getsizeof(value))
        return value

    def _spend(self, size: int) -> None:
        self._bytes += max(0, size)
        if self.has_time and self._bytes > limits.MAX_TEMPLATE_BYTES:
            raise LimitError(f"it builds over {limits.MAX_TEMPLATE_BYTES / 1e6:g} MB of values")

    def whole(self, value: Value) -> Value:
        """A value about to be printed, compared or hashed, which visits every part of it.

        A list that holds another twice, forty deep, is tiny until then. Views are not weighed:
        the runner built them, and they are as large as they look.
        """
        if type(value) in (list, dict) or isinstance(value, tuple | MappingView):
            self.weigh(value)
        self._spend(0)
        return value

    def weigh(self, value: Any, depth: int = 0) -> int:
        if isinstance(value, str):
            return len(value) + ITEM * value.count("\n")
        if isinstance(value, int):
            return value.bit_length() // 3
        if isinstance(value, range):
            return len(value) * (ITEM + self.weigh(value.start) + self.weigh(value.stop))
        if id(value) in self._weights:
            return self._weights[id(value)][0]
        # The deepest data that is let in may be wrapped in a few lists.
        if depth > 2 * limits.MAX_DEPTH:
            raise LimitError("it nests values too deeply")
        weight = 0
        for part in _parts(value):
            weight += ITEM + self.weigh(part, depth + 1)
            if weight > _MOST_WEIGHT:
                raise too_large()
        if weight:
            self._weights[id(value)] = (weight, value)
            self._spend(2 * ITEM)
        return weight


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, list | tuple | set):
        return value
    if isinstance(value, Mapping):
        return (*value, *value.values())
    if isinstance(value, MappingView) and isinstance(value, Iterable):
        return value
    return getattr(value, "__dict__", {}).values() if is_dataclass(value) else ()
