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

    def add(self, observer: Observer, *, is_inner: bool = False) -> Callable[[], object]:
        """Gives a function that removes it.

        An inner one is the runner's own. It is not told what other processes did, and it changes
        nothing, so it needs no copy.
        """
        self._added[token := object()] = observer, is_inner
        return partial(self._added.pop, token, None)

    def tell(self, event: dict[str, Any], *, is_own: bool) -> None:
        for token, (observer, is_inner) in tuple(self._added.items()):
            try:
                if token in self._added and (is_own or not is_inner):
                    observer(event if is_inner else copied(event))
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self._added.pop(token, None)
                message = "An observer of run %s failed, and is told no more. %s"
                logging.getLogger("protorun").warning(message, event["run"], describe_crash(error))
