"""The `local` runtime."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

from protorun import Reply, Request, UsageError
from protorun_plugins.runtimes.local.models import check_reference, fetch_model

if TYPE_CHECKING:
    from protorun_plugins.runtimes.local.engine import Engine

Result = TypeVar("Result")

_PACKAGES = ("xllamacpp", "gguf", "huggingface_hub", "numpy")
_WITHOUT_THE_EXTRA = """\
Install it from protorun's folder with: pip install ".[local]"
Or name another runtime:
  --runtime openai:MODEL   an OpenAI-compatible service (OPENAI_API_KEY, OPENAI_BASE_URL)
  --runtime claude         an agent CLI that you are logged in to; also codex and pi
  --runtime manual         paste each prompt into a chat window yourself
or set `default:` in the configuration. `protorun doctor` shows which runtimes are ready."""


class Local:
    settings_schema = {
        "type": "object",
        "properties": {
            "context": {"type": "integer", "minimum": 256},
            "max_tokens": {"type": "integer", "minimum": 1},
            "threads": {"type": "integer", "minimum": 1},
        },
        "additionalProperties": False,
    }
    # A long prompt on a slow processor is silent for minutes, and a failure here never passes.
    defaults = {"concurrency": 2, "timeout": 7200, "stall_timeout": 1800, "retries": 0}

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self._engines: dict[str | None, Engine] = {}
        self._loading = asyncio.Lock()

    def check(self, model: str | None) -> None:
        if not all(map(find_spec, _PACKAGES)):
            raise UsageError("The embedded model is not installed.", _WITHOUT_THE_EXTRA)
        check_reference(model)

    async def complete(self, request: Request) -> Reply:
        loop = asyncio.get_running_loop()

        def on_the_loop(function: Callable[..., None]) -> Callable[..., None]:
            return partial(_call_soon, loop, function)

        async with self._loading:
            if request.model not in self._engines:
                load = partial(self._load, request.model, on_the_loop(request.progress))
                self._engines[request.model] = await _in_thread(load)
        engine = self._engines[request.model]
        if engine.model.warning:
            request.warn(engine.model.warning, headline=True)
        cancelled = threading.Event()
        try:
            generate = partial(engine.generate, request, on_the_loop(request.stream), cancelled)
            return await _in_thread(generate)
        finally:
            cancelled.set()

    def _load(self, reference: str | None, progress: Callable[..., None]) -> "Engine":
        from protorun_plugins.runtimes.local.engine import Engine

        model = fetch_model(reference, progress)
        progress(f"Loading {model.name}")
        return Engine(model, self.settings)

    async def aclose(self) -> None:
        self._engines.clear()


def _call_soon(loop: asyncio.AbstractEventLoop, function: Callable[..., None], *given: Any) -> None:
    # After Ctrl-C the loop may be gone while a thread is still at work.
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(function, *given)


async def _in_thread(work: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, but Ctrl-C does not have to wait for a download to end."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[Result] = loop.create_future()

    def settle(setter: Callable[[Any], None], value: Any) -> None:
        if not future.done():
            setter(value)

    def run() -> None:
        try:
            _call_soon(loop, settle, future.set_result, work())
        except Exception as error:
            _call_soon(loop, settle, future.set_exception, error)

    threading.Thread(target=run, daemon=True).start()
    return await future
