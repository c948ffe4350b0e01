"""Downloads from the Hugging Face hub, into its usual cache."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from tqdm import tqdm

from protorun import CallError

_WORTH_SHOWING = 5_000_000


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    # The hub's client raises its own errors, its HTTP library's and the disk's.
    except Exception as error:
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        reason = f"HTTP {status}" if status else str(error).strip().partition("\n")[0][:200]
        hint = "Check the name and the network, or name a file here, as local:FILE.gguf"
        raise CallError(f"Cannot download {repository}: {reason}.", hint) from None


def list_files(repository: str) -> list[str]:
    """What the hub has or, when it cannot be reached, the models already downloaded."""
    folder = Path(hub.constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    cached = [path.name for path in folder.glob("snapshots/*/*.gguf")]
    try:
        with _explained(repository):
            return list(hub.list_repo_files(repository))
    except CallError:
        if not cached:
            raise
        return cached


def download(repository: str, name: str, progress: Callable[[str, int, int], None]) -> Path:
    class Bar(tqdm):  # type: ignore[misc]
        """Passes the client's progress on, and draws nothing itself."""

        def __init__(self, *arguments: Any, **named: Any) -> None:
            super().__init__(*arguments, **{**named, "file": io.StringIO(), "disable": False})

        def display(self, *arguments: Any, **named: Any) -> None:
            if self.total and self.total > _WORTH_SHOWING:
                progress(f"Downloading {repository}", int(self.n), int(self.total))

    with suppress(OSError, ValueError):
        return Path(hub.hf_hub_download(repository, name, local_files_only=True))
    with _explained(repository):
        return Path(hub.hf_hub_download(repository, name, tqdm_class=Bar))
