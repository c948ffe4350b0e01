"""What a form sent: its texts, its limits and its files."""

import asyncio
import hashlib
import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.requests import Request

from protorun import Budget, Material, Runner, UsageError, printable
from protorun_plugins.commands.serve.guard import MAX_REQUEST_BYTES
from protorun_plugins.commands.serve.words import words_for

_MOST_FILES = 200
_MOST_FIELDS = 5_000
_LONGEST_NAME = 60
Files = tuple[tuple[str, bytes], ...]


@dataclass(frozen=True)
class Posted:
    texts: dict[str, str]
    files: Files
    words: dict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.texts.get(name, "")

    def under(self, prefix: str) -> dict[str, str]:
        """The fields `PREFIX.NAME`, by name."""
        named = ((key.partition("."), text) for key, text in self.texts.items())
        return {name: text for (start, _, name), text in named if start == prefix}

    def count(self, name: str) -> int:
        return int(self[name]) if re.fullmatch("[0-9]{1,9}", self[name]) else 0

    def runtime(self) -> dict[str, str]:
        models = self.under("model")
        return {
            seat: ":".join(filter(None, (name, models.get(seat, "").strip())))
            for seat, name in self.under("runtime").items()
            if name
        }

    def budget(self) -> Budget:
        limits: dict[str, Any] = {}
        for name, kind in (("max_calls", int), ("max_tokens", int), ("max_cost", float)):
            if text := self[name].strip():
                try:
                    limits[name] = kind(text)
                except ValueError:
                    limits[name] = -1
                if not limits[name] >= 0:
                    raise UsageError(self.words["bad_limit"].format(self.words[name]))
        return Budget(**limits)

    def run_id(self) -> str:
        """The same for a form that is sent twice, so that it starts one run. It holds a nonce."""
        digest = hashlib.sha256(json.dumps(self.texts, sort_keys=True).encode())
        for name, data in self.files:
            digest.update(name.encode() + data)
        return digest.hexdigest()[:10]

    async def material(self, runner: Runner) -> Material:
        return await asyncio.to_thread(_gathered, runner, self.files) if self.files else Material()


async def read_form(request: Request) -> Posted:
    texts, files = {}, []
    limits = {"max_files": _MOST_FILES, "max_fields": _MOST_FIELDS}
    async with request.form(**limits, max_part_size=MAX_REQUEST_BYTES) as form:
        for name, value in form.multi_items():
            if isinstance(value, str):
                texts[name] = value.replace("\r\n", "\n")
            elif value.filename:
                files.append((_plain_name(value.filename), await value.read()))
    return Posted(texts, tuple(files), words_for(request))


def _plain_name(name: str) -> str:
    """Only ever the name of a new file in a folder of ours, and never a path."""
    last = re.split(r"[/\\:]", printable(name))[-1]
    return last[-_LONGEST_NAME:] if last.strip(". ") else "file"


# The estimate asks for the same files again whenever the form changes.
@lru_cache(1)
def _gathered(runner: Runner, files: Files) -> Material:
    with TemporaryDirectory(prefix="protorun-") as folder:
        paths = []
        for place, (name, data) in enumerate(files):
            is_taken = Path(folder, name).exists()
            paths.append(Path(f"({place + 1}) {name}" if is_taken else name))
            Path(folder, paths[-1]).write_bytes(data)
        return runner.gather(paths, within=folder)
