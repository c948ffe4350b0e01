"""Telling callbacks of a run's events. Nothing that they do can reach the run."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from protorun.errors import describe_crash
from protorun.text.paths import copied

# An event as observers get it: a dictionary with `type`, `run` and `at`.
EventData = Mapping[str, Any]
Observer = Callable[[EventData], object]


class Observers:
    def __init__(self) -> None:
        self._added: dict[object, tuple[Observer, bool]] = {}

    def add(self, observer: Observer, *, own_only: bool = False) -> Callable[[], object]:
        """Gives a function that removes it. `own_only` spares it other processes' events."""
        self._added[token := object()] = observer, own_only
        return partial(self._added.pop, token, None)

    def tell(self, event: dict[str, Any], *, is_own: bool) -> None:
        for token, (observer, own_only) in tuple(self._added.items()):
            try:
                if token in self._added and (is_own or not own_only):
                    observer(copied(event))
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self._added.pop(token, None)
                message = "An observer of run %s failed, and is told no more. %s"
                logging.getLogger("protorun").warning(message, event["run"], describe_crash(error))
