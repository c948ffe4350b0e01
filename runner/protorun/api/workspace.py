"""What the parts of the API share: the configuration, plugins, runtimes, library and store."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from protorun.config import load_config
from protorun.errors import StoreError, UsageError
from protorun.locations import bundled_library, config_folder, home_folder
from protorun.plugin.registry import Registry

if TYPE_CHECKING:
    from protorun.api.material.material import Attach, Material
    from protorun.engine.calls.pool import RuntimePool
    from protorun.journal.stores.base import Store
    from protorun.journal.stores.postgres.queue import Queue
    from protorun.language.loader import Loaded
    from protorun.language.loading.library import Library
    from protorun.language.model import Protocol

StrPath = str | os.PathLike[str]


class Workspace:
    """Each part is imported when it is first used, so that a command pays only for its own."""

    def __init__(
        self,
        config: StrPath | None = None,
        plugins: Iterable[object] = (),
        store: StrPath | None = None,
    ) -> None:
        self.config = load_config(config)
        self.plugins = [plugins] if isinstance(plugins, str | os.PathLike) else list(plugins)
        self.registry = Registry([*self.config.plugins, *self.plugins])
        self.store_name = os.fspath(store or self.config.store or home_folder() / "runs")
        self.role_problems: list[str] = []

    def for_trial(self, plugin: object) -> Workspace:
        """The same set-up with one more plugin, and a store that keeps nothing."""
        return Workspace(self.config.path, [*self.plugins, plugin], ":memory:")

    async def aclose(self) -> None:
        if "pool" in vars(self):
            await self.pool.aclose()

    @cached_property
    def pool(self) -> RuntimePool:
        from protorun.engine.calls.pool import RuntimePool

        return RuntimePool(self.config, self.registry)

    @cached_property
    def store(self) -> Store:
        from protorun.journal.stores import open_store

        return open_store(self.store_name)

    @cached_property
    def library(self) -> Library:
        from protorun.language.loading.library import Library, Shelf, role_folders, shelves_in

        shelves = [
            Shelf("roles", folder, "configuration", trusted=top in self.config.roles)
            for top in (*self.config.roles, *self.config.project_roles)
            for folder in role_folders(top)
        ]
        shelves += shelves_in(config_folder(), "user")
        for plugin, folder in self.registry.libraries:
            shelves += shelves_in(folder, f"plugin {plugin}")
        return Library([*shelves, *shelves_in(bundled_library(), "bundled")])

    def protocol(self, reference: StrPath | Protocol, /) -> Protocol:
        if not isinstance(reference, str | os.PathLike):
            return reference
        return self.load(reference).protocol

    def material(
        self, attach: Attach = (), diff: str | None = None, within: StrPath | None = None
    ) -> Material:
        from protorun.api.material.material import Material

        if isinstance(attach, Material):
            if diff is not None:
                raise UsageError("This material is gathered already.", "Give `diff` to `gather`.")
            return attach
        names: list[Any] = [] if attach is None else [attach]
        if isinstance(attach, Iterable) and not isinstance(attach, str | Mapping):
            names = [*attach]
        if not all(isinstance(name, str | os.PathLike) for name in names):
            hint = 'To give a file to one seat alone, write "SEAT=PATH".'
            raise UsageError("`attach` must be a path, or a list of paths.", hint)
        if not isinstance(diff, str | None):
            raise UsageError("`diff` must be text.", 'Write it as "HEAD" or "main...HEAD".')
        if not names and diff is None:
            return Material()
        from protorun.api.material.gather import gather

        return gather(names, diff, self.registry, Path(within or ""), within is not None)

    def load(self, reference: StrPath) -> Loaded:
        from protorun.language.loader import Loader

        path = self.library.protocol_path(os.fspath(reference))
        return Loader(self.library, self.registry).load(path)

    @cached_property
    def queue(self) -> Queue | None:
        """None for a store that has no workers."""
        from protorun.journal.stores.postgres.queue import Queue

        database = getattr(self.store, "database", None)
        return Queue(database) if database else None

    def required_queue(self) -> Queue:
        if self.queue is None:
            hint = "Set `store` in the configuration to postgresql://USER@HOST/DATABASE."
            raise UsageError(
                "Queuing runs for workers needs a PostgreSQL store.", hint, code="no_queue"
            )
        return self.queue

    def is_named(self, run_id: str) -> bool:
        """Whether its id was chosen for it. An old or damaged run can only be told by its looks."""
        from protorun.journal.journal import Journal

        if not re.fullmatch("[0-9a-f]{10}", run_id):
            return True
        with suppress(StoreError):
            return bool(Journal(self.store, run_id, self.store.read(run_id)[:1]).state.is_named)
        return False

    def run_id(self, run: str) -> str:
        if self.store.exists(run):
            return run
        summaries = sorted(self.store.summaries(), key=lambda summary: summary.started)
        ids = [summary.run for summary in summaries if summary.is_listed or run != "last"]
        found = ids[-1:] if run == "last" else [one for one in ids if run and one.startswith(run)]
        if len(found) > 1:
            hint = f"Say which: {', '.join(sorted(found)[:10])}{', …' if found[10:] else '.'}"
            raise UsageError(f"Several runs start with `{run}`.", hint)
        if not found:
            raise UsageError(f"There is no run `{run}`.", code="no_run")
        return found[0]
