"""The Runner: the user's configuration, plugins, runtimes and store, brought together."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from protorun.config import load_config
from protorun.errors import StoreError, UsageError
from protorun.locations import bundled_library, config_folder, home_folder
from protorun.plugin.registry import Registry

if TYPE_CHECKING:
    from protorun.api.debate import Debate, RuntimeChoice
    from protorun.engine.calls.pool import RuntimePool
    from protorun.journal.record import Record, RunSummary
    from protorun.journal.stores.base import Store
    from protorun.language.loading.library import Library
    from protorun.language.model import Protocol, Role

# Methods import what they need, so that a command pays only for what it uses.

StrPath = str | os.PathLike[str]


class Runner:
    """Starts and loads runs, which share its runtimes and their concurrency limits.

    Use it as `async with Runner() as runner`, or call `aclose`, to release the runtimes.

    Args:
        config: A configuration file, in place of the user's.
        plugins: Python files, modules or objects with hooks, besides those installed.
        store: A folder or a postgresql:// address to keep runs in, or `:memory:` to keep none.
    """

    def __init__(
        self,
        *,
        config: StrPath | None = None,
        plugins: Iterable[object] = (),
        store: StrPath | None = None,
    ) -> None:
        self._config = load_config(config)
        self._registry = Registry([*self._config.plugins, *plugins])
        self._store_name = os.fspath(store) if store else self._config.store

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        if "_pool" in vars(self):
            await self._pool.aclose()

    @cached_property
    def _pool(self) -> RuntimePool:
        from protorun.engine.calls.pool import RuntimePool

        return RuntimePool(self._config, self._registry)

    @cached_property
    def _store(self) -> Store:
        from protorun.journal.stores import open_store

        return open_store(self._store_name or str(home_folder() / "runs"))

    @cached_property
    def _library(self) -> Library:
        from protorun.language.loading.library import Library, Shelf, shelves_in

        shelves = [Shelf("roles", folder, "configuration") for folder in self._config.roles]
        shelves += shelves_in(config_folder(), "user")
        for plugin, folder in self._registry.libraries:
            shelves += shelves_in(folder, f"plugin {plugin}")
        return Library([*shelves, *shelves_in(bundled_library(), "bundled")])

    def protocol(self, reference: StrPath | Protocol, /) -> Protocol:
        """Load and check a protocol, by path or by name. Raises InvalidFileError."""
        from protorun.language.loader import load_protocol

        if not isinstance(reference, str | os.PathLike):
            return reference
        path = self._library.protocol_path(os.fspath(reference))
        return load_protocol(path, self._library, self._registry)

    def roles(self) -> list[Role]:
        """Every installed role."""
        from protorun.language.loading.roles import find_role

        found = (find_role(self._library, name) for name in self._library.names("roles"))
        return [role for role in found if role]

    def start(
        self,
        protocol: StrPath | Protocol,
        inputs: Mapping[str, Any] | None = None,
        *,
        runtime: RuntimeChoice = None,
        run_id: str | None = None,
        seed: int | None = None,
        yes: bool = False,
        tags: Mapping[str, Any] | None = None,
        check_runtimes: bool = True,
    ) -> Debate:
        """Check everything and store a new run. No model is called until `advance`.

        Without `check_runtimes`, runtimes are left for `advance` to check: for a run that
        another machine will advance, or whose caller will skip some seats' rounds.
        """
        from protorun.api.debate import Debate, runtime_choices
        from protorun.api.start import Opening, create_run

        choices = runtime_choices(runtime)
        opening = Opening(inputs or {}, choices, run_id, seed, yes, tags or {}, check_runtimes)
        journal = create_run(self.protocol(protocol), opening, self._pool, self._store)
        return Debate(journal, self._pool)

    def fork(
        self,
        run: str,
        from_round: str,
        *,
        protocol: StrPath | Protocol | None = None,
        inputs: Mapping[str, Any] | None = None,
        runtime: RuntimeChoice = None,
        run_id: str | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> Debate:
        """Store a new run that reuses all that `run` did before `ROUND[:ITERATION]`.

        It has the same seed, and the same protocol, inputs and runtimes unless they are given.
        No model is called until `advance`.

        Raises:
            UsageError: A change would alter a reused round. Nothing was stored.
        """
        from protorun.api.debate import Debate, runtime_choices
        from protorun.api.fork import create_fork
        from protorun.api.start import Opening
        from protorun.journal.journal import Journal

        parent = Journal(self._store, self._run_id(run))
        edited = None if protocol is None else self.protocol(protocol)
        choices = runtime_choices(runtime)
        changes = Opening(inputs or {}, choices, run_id, None, False, tags or {}, False)
        return Debate(create_fork(parent, from_round, edited, changes, self._pool), self._pool)

    def load(self, run: str) -> Debate:
        """A stored run, by its id, a unique prefix of it, or `last`."""
        from protorun.api.debate import Debate
        from protorun.journal.journal import Journal

        debate = Debate(Journal(self._store, self._run_id(run)), self._pool)
        if debate.record.status == "running":
            debate.refresh()
        return debate

    def exists(self, run_id: str) -> bool:
        return self._store.exists(run_id)

    def remove(self, run: str) -> str:
        """Delete a run, and return its full id."""
        run_id = self._run_id(run)
        self._store.remove(run_id)
        return run_id

    def _run_id(self, run: str) -> str:
        if self._store.exists(run):
            return run
        summaries = sorted(self._store.summaries(), key=lambda summary: summary.started)
        ids = [summary.run for summary in summaries]
        found = ids[-1:] if run == "last" else [one for one in ids if run and one.startswith(run)]
        if len(found) > 1:
            raise UsageError(f"Several runs start with `{run}`.", _some_of(found))
        if not found:
            raise UsageError(f"There is no run `{run}`.", "List the runs with: protorun runs")
        return found[0]

    def runs(self) -> list[RunSummary]:
        """Every stored run, newest first."""
        summaries = list(self._store.summaries())
        for summary in summaries:
            if summary.status == "running" and not self._store.is_active(summary.run):
                try:
                    record = self.load(summary.run).record
                except StoreError:
                    summary.status = "failed"
                else:
                    summary.status, summary.started = record.status, record.started
                    summary.protocol = record.protocol
        return sorted(summaries, key=lambda summary: summary.started, reverse=True)

    def export(self, record: Record, format: str = "markdown") -> str | bytes:
        """The record in the named exporter's format."""
        from protorun.api.export import export

        return export(self._registry, record, format)


def _some_of(ids: Collection[str]) -> str:
    return f"Say which: {', '.join(sorted(ids)[:10])}{', …' if len(ids) > 10 else '.'}"
