"""One loaded model. Its calls block, so the runtime makes them from threads."""

import os
import secrets
import threading
from collections.abc import Callable, Mapping
from typing import Any

from protorun import CallError, Reply, Request
from protorun_plugins.runtimes.local.grammar import grammar_for
from protorun_plugins.runtimes.local.models import Model

_CONTEXT, _TINY_CONTEXT = 16_384, 8_192
_MAX_TOKENS = 4_096
_SAMPLING = {"temperature": 0.7, "top_k": 20, "top_p": 0.8}
# Without the penalties a tiny model loops. A capable one must be free to quote, so it gets none.
_TINY_SAMPLING = {
    "temperature": 0.5,
    "top_k": 40,
    "min_p": 0.05,
    "repeat_penalty": 1.05,
    "dry_multiplier": 0.8,
    "dry_allowed_length": 3,
}


class Engine:
    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        # Spinning threads are several times slower where the cores are shared.
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        try:
            import xllamacpp
        except ImportError as error:
            hint = "On Linux it needs libgomp1 and a processor with AVX2."
            raise CallError(f"The embedded engine does not load: {error}.", hint) from None
        self.model = model
        self.tiny = bool(model.warning)
        self.context: int = settings.get("context", _TINY_CONTEXT if self.tiny else _CONTEXT)
        self.max_tokens: int = settings.get("max_tokens", _MAX_TOKENS)
        # The engine always listens on a loopback port, which a key closes to other programs.
        self.key = secrets.token_hex(16)
        params = xllamacpp.CommonParams()
        params.model.path = str(model.path)
        params.api_keys, params.ui, params.verbosity = [self.key], False, 0
        # Two seats decode faster together, but only a tiny model has the memory to spare.
        params.n_parallel = 2 if self.tiny else 1
        params.n_ctx = self.context * params.n_parallel
        params.cache_ram_mib, params.warmup = 0, False
        threads = settings.get("threads") or _usable_cores()
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
        try:
            self.server = xllamacpp.Server(params)
        except Exception as error:
            hint = "Check that the file is whole, and that it fits in memory."
            raise CallError(f"Cannot load {model.path}: {error}.", hint) from None

    def generate(
        self, request: Request, on_text: Callable[[str], None], cancelled: threading.Event
    ) -> Reply:
        pieces: list[str] = []
        seen: dict[str, Any] = {}

        def receive(data: Any) -> bool:
            for chunk in data if isinstance(data, list) else [data]:
                seen.update({key: chunk[key] for key in ("error", "usage") if chunk.get(key)})
                for choice in chunk.get("choices") or ():
                    pieces.append(choice.get("delta", {}).get("content") or "")
                    seen["finish"] = choice.get("finish_reason") or seen.get("finish")
                    on_text(pieces[-1])
            return cancelled.is_set()

        # Some failures come back as the result, and not through the callback.
        if result := self.server.handle_chat_completions(self._body(request), receive):
            receive(result)
        if "error" in seen or not seen.get("finish"):
            raise self._failure(seen.get("error") or {"message": "it stopped without an answer"})
        usage = seen.get("usage", {})
        return Reply(
            "".join(pieces),
            "truncated" if seen["finish"] == "length" else "stop",
            self.model.name,
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            usage.get("prompt_tokens_details", {}).get("cached_tokens"),
            cost=0.0,
        )

    def _body(self, request: Request) -> dict[str, Any]:
        system = [{"role": "system", "content": request.system}] if request.system else []
        grammar = grammar_for(request.schema, tiny=self.tiny)
        return {
            # The engine would read `<|im_start|>` in a brief or a reply as a change of speaker.
            "messages": [
                {**message, "content": message["content"].replace("<|", "<¦")}
                for message in (*system, *request.messages)
            ],
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": self.max_tokens,
            **(_TINY_SAMPLING if self.tiny else _SAMPLING),
            **({"grammar": grammar} if grammar else {}),
        }

    def _failure(self, error: Mapping[str, Any]) -> CallError:
        if error.get("type") == "exceed_context_size_error":
            return CallError(
                f"The prompt is too long for {self.model.name}: {error['message']}.",
                "Shorten the brief, raise `context` in the configuration, or use another model.",
            )
        return CallError(f"The embedded model failed: {error.get('message')}.", "Resume to retry.")


def _usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Beyond a few threads, decoding is bound by memory and more of them only contend.
    return min(usable or 1, 8)
