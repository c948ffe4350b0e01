"""The Runner: all that a front end can do, with the user's configuration, plugins and store."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from protorun.api.commands import PluginCommands
from protorun.api.workspace import StrPath, Workspace
from protorun.errors import UsageError

if TYPE_CHECKING:
    from datetime import datetime

    from protorun.api.afterwards.difference import Difference
    from protorun.api.batch.batch import Batch
    from protorun.api.batch.data_set import Data
    from protorun.api.catalog import PluginInfo, ProtocolInfo
    from protorun.api.debate import Debate
    from protorun.api.diagnostics import Diagnosis, Probe
    from protorun.api.evaluation.evaluation import Evaluation
    from protorun.api.material.material import Attach, Material, Omission
    from protorun.api.preview.dry_run import DryRun
    from protorun.api.preview.explanation import Explanation
    from protorun.api.scripted.discovery import ScriptedResult
    from protorun.api.start import RuntimeChoice
    from protorun.api.validator_trial import ValidatorTrial
    from protorun.api.worker import Worker
    from protorun.engine.calls.budget import Budget
    from protorun.errors import Problem
    from protorun.journal.record import Record, RunStatus, RunSummary, Seat
    from protorun.language.model import Protocol, Role

# Methods import what they need, so that a command pays only for what it uses.

Inputs = Mapping[str, Any] | None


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
        self._workspace = Workspace(config, plugins, store)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._workspace.aclose()

    # One run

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
        attach: Attach = (),
        diff: str | None = None,
    ) -> Debate:
        """Check everything and store a new run. No model is called until `advance`.

        Without `check_runtimes`, runtimes are left for `advance` to check: for a run that
        another machine will advance, or whose caller will skip some seats' rounds.
        `attach` and `diff` are as for `gather`.
        """
        from protorun.api.debate import start_debate
        from protorun.api.start import Opening, runtime_choices

        loaded, choices = self.protocol(protocol), runtime_choices(runtime)
        how = (run_id, seed, yes, tags or {}, check_runtimes)
        opening = Opening(inputs or {}, choices, *how, material=self.gather(attach, diff))
        return start_debate(self._workspace, loaded, opening)

    def gather(
        self, attach: Attach = (), diff: str | None = None, *, within: StrPath | None = None
    ) -> Material:
        """Read what a run would be given, to look at first. `attach` takes the result.

        Args:
            attach: Files, folders and patterns, each as `[SEAT=]PATH`.
            diff: `REV` or `REV..REV`, in the working directory's git repository.
            within: A folder to stand for the working directory. Nothing outside it is read.
        """
        return self._workspace.material(attach, diff, within)

    def read(self, path: StrPath) -> tuple[str, list[Omission]]:
        """The text of a file, a document or stdin (`-`), and the parts that were left out."""
        from protorun.api.material.reading import read_brief
        from protorun.plugin.reader import File
        from protorun.text.files import read_named

        data, name = read_named(os.fspath(path))
        return read_brief(File(name, bytes(data)), self._workspace.registry)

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
        from protorun.api.debate import Debate
        from protorun.api.fork import create_fork
        from protorun.api.start import Opening, runtime_choices

        parent, edited = self.find(run), None if protocol is None else self.protocol(protocol)
        changes = Opening(inputs or {}, runtime_choices(runtime), run_id, tags=tags or {})
        journal = create_fork(self._workspace, parent, from_round, edited, changes)
        return Debate(journal, self._workspace.pool, self._workspace.queue)

    # After a debate

    def ask(
        self,
        run: str,
        question: str,
        *,
        seat: str | None = None,
        protocol: StrPath | Protocol = "ask",
        runtime: RuntimeChoice = None,
    ) -> Debate:
        """Store a question about `run` as a run of its own. No model is called until `advance`.

        Asking the last question again gives its run, and makes no new one.
        """
        from protorun.api.afterwards.question import create_question
        from protorun.api.debate import Debate
        from protorun.api.start import runtime_choices

        how = (self.protocol(protocol), runtime_choices(runtime))
        journal = create_question(self._workspace, run, question, seat, *how)
        return Debate(journal, self._workspace.pool, self._workspace.queue)

    def revise(
        self,
        run: str,
        inputs: Inputs = None,
        *,
        protocol: StrPath | Protocol = "revise",
        runtime: RuntimeChoice = None,
        run_id: str | None = None,
        yes: bool = False,
        attach: Attach = (),
        diff: str | None = None,
    ) -> Debate:
        """Store the debate of a new version, which ends with `protocol` comparing the two.

        What is not given stays as it was in `run`. No model is called until `advance`.
        """
        from protorun.api.afterwards.revision import create_revision
        from protorun.api.debate import Debate
        from protorun.api.start import Opening, runtime_choices

        how = (runtime_choices(runtime), run_id, None, yes)
        changes = Opening(inputs or {}, *how, {}, True, material=self.gather(attach, diff))
        journal = create_revision(self._workspace, run, self.protocol(protocol), changes)
        return Debate(journal, self._workspace.pool, self._workspace.queue)

    def decide(self, run: str, decision: str) -> Record:
        """Record what was decided. An earlier decision stays, as superseded."""
        from protorun.api.afterwards.debates import decide

        return self.load(decide(self._workspace, run, decision)).record

    def diff(self, first: str, second: str) -> Difference:
        from protorun.api.afterwards.difference import difference

        return difference(self.load(first).record, self.load(second).record)

    # Stored runs

    def load(self, run: str) -> Debate:
        """A stored run, by its id, a unique prefix of it, or `last`."""
        from protorun.api.debate import load_debate

        return load_debate(self._workspace, self.find(run))

    def find(self, run: str, *, to_remove: bool = False) -> str:
        """The full id of the run that `load` would give, or that `remove` would delete."""
        run_id = self._workspace.run_id(run)
        if to_remove and run not in (run_id, "last") and self._workspace.is_named(run_id):
            hint = f"To remove `{run_id}`, give its whole name."
            raise UsageError(f"There is no run `{run}`.", hint, code="no_run")
        return run_id

    def exists(self, run_id: str) -> bool:
        return self._workspace.store.exists(run_id)

    def remove(self, run: str) -> str:
        """Delete a run with its questions, and return its full id."""
        from protorun.journal.afterwards import questions_among
        from protorun.journal.stores.base import when_free

        run_id, store = self.find(run, to_remove=True), self._workspace.store
        for one in filter(store.exists, [*questions_among(store.posted(run_id)), run_id]):
            when_free(partial(store.remove, one))
        return run_id

    def runs(
        self,
        *,
        status: Collection[RunStatus] = (),
        protocol: str | None = None,
        since: datetime | None = None,
        before: datetime | None = None,
        search: str = "",
    ) -> list[RunSummary]:
        """The stored runs that pass every filter given, newest first."""
        from protorun.api.listing import stored_runs

        return stored_runs(self._workspace, status, protocol, since, before, search)

    def export(
        self, record: Record, format: str = "markdown", *, share: bool = False
    ) -> str | bytes:
        """The record in the named exporter's format. `share` keeps only what it came to."""
        from protorun.api.export import export

        return export(self._workspace.registry, record, format, share)

    def format_for(self, path: StrPath) -> str:
        """The exporter that claims the file's extension."""
        from protorun.api.export import format_for

        return format_for(self._workspace.registry, Path(path))

    # Many runs

    def batch(
        self,
        protocol: StrPath | Protocol,
        data: Data,
        *,
        inputs: Inputs = None,
        runtime: RuntimeChoice = None,
        batch_id: str | None = None,
        budget: Budget | None = None,
        yes: bool = False,
        queue: bool = False,
        columns: Mapping[str, str] | None = None,
        attach: Sequence[StrPath] = (),
        diff: str | None = None,
    ) -> Batch:
        """A run for each row of `data`, checked. No model is called until `advance`."""
        from protorun.api.batch.batch import Batch
        from protorun.api.batch.session import Settings

        settings = Settings(inputs, runtime, batch_id, budget, columns, attach, diff)
        return Batch(self._workspace, self.protocol(protocol), data, settings, yes, queue)

    def evaluate(
        self,
        protocols: Sequence[StrPath],
        data: Data,
        *,
        inputs: Inputs = None,
        runtime: RuntimeChoice = None,
        batch_id: str | None = None,
        budget: Budget | None = None,
        columns: Mapping[str, str] | None = None,
        attach: Sequence[StrPath] = (),
        diff: str | None = None,
    ) -> Evaluation:
        """A comparison of protocols with the baselines. No model is called until `advance`."""
        from protorun.api.batch.session import Settings
        from protorun.api.evaluation.evaluation import Evaluation

        settings = Settings(inputs, runtime, batch_id, budget, columns, attach, diff)
        return Evaluation(self._workspace, protocols, data, settings)

    def worker(self, report: Callable[[str], None]) -> Worker:
        """What advances queued runs. `report` is given a line whenever something befalls one."""
        queue = self._workspace.required_queue()
        queue.has_work()  # A wrong address is an error now. Later, an outage is waited for.
        from protorun.api.worker import Worker

        return Worker(self._workspace, queue, report)

    # Protocols, without a model

    def protocol(self, reference: StrPath | Protocol, /) -> Protocol:
        """Load and check a protocol, by path or by name. Raises InvalidFileError."""
        return self._workspace.protocol(reference)

    def validate(self, protocol: StrPath) -> list[Problem]:
        """A valid protocol's warnings. Raises InvalidFileError, which lists the faults."""
        from protorun.api.validation import validate

        if not isinstance(protocol, str | os.PathLike):
            raise UsageError("Warnings point into a file, so give the protocol's path or name.")
        return validate(self._workspace, self._workspace.library.protocol_path(str(protocol)))

    def check_condition(self, protocol: StrPath | Protocol, fail_when: str) -> None:
        """A UsageError if the condition makes no sense for a run of this protocol."""
        from protorun.api.breach import check_condition

        check_condition(self.protocol(protocol), fail_when, self._workspace.registry)

    def explain(self, protocol: StrPath | Protocol, inputs: Inputs = None) -> Explanation:
        """Who sees what, and how many calls it takes."""
        from protorun.api.preview.explanation import explain

        return explain(self.protocol(protocol), inputs or {}, self._workspace.pool)

    def seats(self, protocol: StrPath | Protocol, inputs: Inputs = None) -> list[Seat]:
        """The seats that a run with these inputs would start with. Inputs may be missing."""
        from protorun.engine.forecast import Forecast, known_inputs
        from protorun.engine.step_preflight import likely_seats

        loaded = self.protocol(protocol)
        templates = self._workspace.registry.templates(loaded.includes)
        return likely_seats(Forecast(loaded, known_inputs(loaded, inputs or {}), templates))

    def estimate(
        self,
        protocol: StrPath | Protocol,
        inputs: Inputs = None,
        *,
        runtime: RuntimeChoice = None,
        attach: Attach = (),
        diff: str | None = None,
    ) -> str:
        """One line on a run's usual and most calls, tokens and cost. It needs no key."""
        from protorun.api.preview.estimator import estimate
        from protorun.api.start import runtime_choices

        choices, pool = runtime_choices(runtime), self._workspace.pool
        files = self.gather(attach, diff).attachments
        return str(estimate(self.protocol(protocol), inputs or {}, choices, pool, files))

    async def dry_run(
        self,
        protocol: StrPath | Protocol,
        inputs: Inputs = None,
        *,
        seed: int = 0,
        runtime: RuntimeChoice = None,
        attach: Attach = (),
        diff: str | None = None,
    ) -> DryRun:
        """Every prompt, with placeholders for the replies. `runtime` says how much they hold."""
        from protorun.api.preview.dry_run import dry_run
        from protorun.api.preview.estimator import likely_room
        from protorun.api.start import runtime_choices
        from protorun.engine.forecast import known_inputs

        loaded, registry = self.protocol(protocol), self._workspace.registry
        known = known_inputs(loaded, inputs or {})
        room = likely_room(loaded, known, runtime_choices(runtime), self._workspace.pool)
        return await dry_run(loaded, inputs or {}, registry, seed, self.gather(attach, diff), room)

    async def test(
        self, *paths: StrPath, on_result: Callable[[ScriptedResult], object] = lambda result: None
    ) -> list[ScriptedResult]:
        """Run the tests of these protocols, test files or folders."""
        from protorun.api.scripted.discovery import run_tests

        results = []
        async for result in run_tests(self._workspace, map(str, paths)):
            on_result(result)
            results.append(result)
        return results

    async def check(
        self,
        validator: str,
        items: Sequence[str],
        *,
        brief: str | None = None,
        settings: Inputs = None,
        runtime: str | None = None,
    ) -> ValidatorTrial:
        """Try a validator on a list. Only with `runtime` may it ask a model."""
        from protorun.api.validator_trial import try_validator

        items = [items] if isinstance(items, str) else items
        return await try_validator(
            self._workspace, validator, items, brief, settings or {}, runtime
        )

    def scaffold(
        self, kind: Literal["protocol", "plugin"], name: StrPath, *, base: StrPath | None = None
    ) -> list[Path]:
        """Write a small working protocol or plugin with its test. Gives the files.

        With `base`, the protocol extends that one.
        """
        from protorun.api.scaffolding import new_plugin, new_protocol

        if kind not in ("protocol", "plugin"):
            raise UsageError(f"There is no scaffold `{kind}`.", "Choose protocol or plugin.")
        if kind == "protocol":
            return new_protocol(str(name), (os.fspath(base), self.protocol(base)) if base else None)
        if base:
            raise UsageError("Only a protocol can have a base.", "Leave it out.")
        return new_plugin(str(name), self._workspace.registry.names("runtime"))

    # What is installed

    @property
    def config_path(self) -> Path | None:
        """The configuration file that is in use."""
        return self._workspace.config.path

    @property
    def problems(self) -> list[str]:
        """What has been found wrong with the plugins and role files so far."""
        return [*self._workspace.registry.problems, *self._workspace.role_problems]

    def names(self, kind: Literal["protocol", "runtime", "exporter"]) -> list[str]:
        """The names alone, which takes no loading."""
        if kind == "protocol":
            return self._workspace.library.names("protocols")
        configured = self._workspace.config.runtimes if kind == "runtime" else ()
        return sorted({*self._workspace.registry.names(kind), *configured})

    def protocols(self) -> list[ProtocolInfo]:
        from protorun.api.catalog import installed_protocols

        return installed_protocols(self._workspace.library)

    def plugins(self) -> list[PluginInfo]:
        from protorun.api.catalog import installed_plugins

        return installed_plugins(self._workspace)

    def roles(self) -> list[Role]:
        """A file that cannot be read is left out, and named among the `problems`."""
        from protorun.language.loading.roles import readable_roles

        roles, faults = readable_roles(self._workspace.library)
        self._workspace.role_problems = [str(fault) for fault in faults]
        return roles

    def can_play(self, role: Role) -> bool:
        """Whether the runtime that would play the role is set up."""
        from protorun.api.catalog import lineup_of

        return lineup_of(self._workspace, role).is_available()

    def played_by(self, role: Role) -> str | None:
        """The `NAME[:MODEL]` that would play the role on this machine, if any would."""
        from protorun.api.catalog import played_by

        return played_by(self._workspace, role)

    def commands(self, reserved: Iterable[str]) -> PluginCommands:
        return PluginCommands(self._workspace.registry, reserved)

    def diagnose(self) -> Diagnosis:
        """What is set up, found without the network."""
        from protorun.api.diagnostics import diagnose

        return diagnose(self._workspace)

    async def probe(
        self, runtime: str, progress: Callable[[str], object] = lambda step: None
    ) -> Probe:
        """One small real call. `progress` is told of slow steps, such as a download."""
        from protorun.api.diagnostics import probe

        return await probe(self._workspace, runtime, progress)
