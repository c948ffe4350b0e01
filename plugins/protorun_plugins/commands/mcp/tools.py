"""The tools. Their docstrings and their arguments' descriptions are what the agent reads."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from protorun import UsageError
from protorun_plugins.commands.mcp import listing, results
from protorun_plugins.commands.mcp.debates import Debates
from protorun_plugins.commands.mcp.permissions import allowed_protocol, allowed_runtimes
from protorun_plugins.commands.mcp.status import CommandLine, Status

# Some clients give up on a call after 60 s.
USUAL_WAIT, LONGEST_WAIT = 30, 45
_FILES_LISTED = 10

Run = Annotated[str, Field(description="The run's id, or `last` for the person's newest run.")]
_PROTOCOL = "A name from list_protocols, or the path of a .yaml file below the server's folder."


class Tools:
    def __init__(self, debates: Debates, folder: Path, command_line: CommandLine) -> None:
        self._debates, self._runner, self._folder = debates, debates.runner, folder
        self._status = Status(debates, command_line)

    async def list_protocols(
        self,
        protocol: Annotated[str, Field(description=f"Describe only this one. {_PROTOCOL}")] = "",
    ) -> str:
        """List the kinds of debate, the runtimes (models) you may choose, and what you may spend.

        Call it again with `protocol` to get that one's inputs, seats and likely cost before you
        start it. It calls no model.
        """
        if not protocol:
            return listing.overview(self._runner, self._folder, self._debates.allowance())
        return listing.details(self._runner, allowed_protocol(self._runner, self._folder, protocol))

    async def start_debate(
        self,
        protocol: Annotated[str, Field(description=_PROTOCOL)],
        inputs: Annotated[
            Mapping[str, Any],
            Field(
                description='The protocol\'s inputs by name. Most need only {"brief": "..."}: the '
                "question with all its context, as text. A path here is not opened."
            ),
        ] = {},
        attach: Annotated[
            Sequence[str],
            Field(
                description="Files, folders or globs for the models to read, below the server's "
                "folder and relative to it. SEAT=PATH shows a file to that seat alone."
            ),
        ] = (),
        diff: Annotated[
            str,
            Field(
                description="A git change for the models to read: HEAD for what is not "
                "committed, HEAD~1..HEAD for the last commit, main...HEAD for a branch."
            ),
        ] = "",
        runtimes: Annotated[
            Mapping[str, str],
            Field(
                description='A runtime from list_protocols by seat, with "*" for all other seats. '
                "Leave it out to use the person's own choices."
            ),
        ] = {},
    ) -> str:
        """Start a debate between language models. It spends the person's money.

        It returns the run's id at once, and the debate goes on in the background for minutes:
        call wait_for_debate next. The models see only `inputs`, `attach` and `diff`, and nothing
        of your conversation. The same request within ten minutes gives the same run, so it is
        safe to repeat after a time-out.
        """
        loaded = allowed_protocol(self._runner, self._folder, protocol)
        choices = allowed_runtimes(self._runner, runtimes)
        material = await asyncio.to_thread(
            self._runner.gather, attach, diff or None, within=self._folder
        )
        debate, is_new = self._debates.start(loaded, inputs, choices, material)
        if not is_new:
            return (
                f"This request started run {debate.id} a moment ago, so no second one was started. "
                "Call wait_for_debate with that id. To hold another debate, change an input."
            )
        lines = [
            f"Started run {debate.id}. Call wait_for_debate with that id.",
            self._runner.estimate(loaded, inputs, runtime=choices, attach=material),
            self._debates.allowance(),
            material.listing(_FILES_LISTED),
        ]
        return "\n".join(filter(None, lines))

    async def wait_for_debate(
        self,
        run: Run,
        seconds: Annotated[
            float,
            Field(ge=0, description=f"How long to wait. More than {LONGEST_WAIT} counts as that."),
        ] = USUAL_WAIT,
    ) -> str:
        """Wait a short while for a debate, wherever it was started, and say what to do next.

        It gives the result if the debate has ended, a gate's question if the person must answer
        one, or the reason why it has stopped. If it is still running, call this again: waiting
        costs nothing.
        """
        run_id = self._runner.find(run)
        await self._debates.wait(run_id, min(seconds, LONGEST_WAIT))
        return self._status.of(run_id)

    async def answer_gate(
        self,
        run: Annotated[str, Field(description="The run's id, from wait_for_debate.")],
        gate: Annotated[str, Field(description="The gate's id, from wait_for_debate.")],
        choice: Annotated[str, Field(description="The name of the choice that the person made.")],
        text: Annotated[str, Field(description="Their words, if the choice takes text.")] = "",
        fields: Annotated[
            Mapping[str, Any],
            Field(
                description="The choice's fields by name, and their answers to its entries by id, "
                'as in {"Q1": "By March."}.'
            ),
        ] = {},
    ) -> str:
        """Pass on the person's answer to a gate, and let the debate go on spending.

        A gate is a question for the person, not for you. Ask them first, and do not choose for
        them, not even the default. It returns at once: call wait_for_debate next.
        """
        if run == "last":  # Another debate may have begun since, with a gate of the same name.
            raise UsageError("An answer must name its run.", "Give the id from wait_for_debate.")
        debate = self._runner.load(run)
        debate.answer(choice, text=text, fields=fields, to=gate)
        self._debates.go_on(debate)
        return f"The gate `{gate}` is answered. Call wait_for_debate with the run {debate.id}."

    async def get_result(
        self,
        run: Run,
        page: Annotated[
            int,
            Field(ge=0, description="0 for the summary. From 1, that page of the full report."),
        ] = 0,
    ) -> str:
        """Get a debate's answer, then its open disagreements and warnings, without waiting.

        Tell the person of the disagreements and warnings as well as the answer. With `page`, it
        gives the full report a page at a time, even of a debate that has not ended.
        """
        run_id = self._runner.find(run)
        if page:
            return results.page(self._debates.load(run_id).record, page)
        return self._status.of(run_id)

    async def ask_follow_up(
        self,
        run: Run,
        question: Annotated[str, Field(description="The question, complete in itself.")],
        seat: Annotated[
            str, Field(description="Ask this one seat, by id or name, and not the whole debate.")
        ] = "",
    ) -> str:
        """Ask a question about a debate, which its models answer from what was said in it.

        It usually costs one to three model calls, far less than a new debate. If the answer takes
        over half a minute, you get the question's own run id for wait_for_debate. Repeating the
        last question costs nothing.
        """
        asked = self._runner.ask(run, question, seat=seat or None)
        self._debates.go_on(asked)
        return await self.wait_for_debate(asked.id)

    async def stop_debate(self, run: Run) -> str:
        """Stop a debate that this server is running, so that it spends no more.

        What was said is kept, and resume_debate goes on from there.
        """
        run_id = self._runner.find(run)
        await self._debates.stop(run_id)
        if self._runner.load(run_id).record.status in ("running", "queued"):
            message = f"Another process is advancing run {run_id}."
            raise UsageError(message, "Only the person can stop it, where they started it.")
        return self._status.of(run_id)

    async def resume_debate(self, run: Run) -> str:
        """Go on with a debate that was interrupted or that failed, wherever it was started.

        It spends the person's money, though no finished call is paid for again. It lifts no
        spending limit and answers no gate. It returns at once: call wait_for_debate next.
        """
        debate = self._runner.load(run)
        if not self._debates.can_resume(debate):
            return self._status.of(debate.id)
        self._debates.require_room()
        self._debates.go_on(debate)
        return f"Resuming run {debate.id}. Call wait_for_debate with that id."

    async def validate_protocol(
        self,
        path: Annotated[str, Field(description="A .yaml file below the server's folder.")],
    ) -> str:
        """Check a protocol file that you are writing. It calls no model.

        Each fault or warning comes with its line and a hint. For a working file to start from,
        run `protorun new protocol NAME` in a shell. start_debate takes the same path.
        Its output `answer` is what a result leads with.
        """
        loaded = allowed_protocol(self._runner, self._folder, path)
        warnings = await asyncio.to_thread(self._runner.validate, loaded.files[0])
        verdict = f"`{loaded.name}` is valid. Warnings: {len(warnings)}."
        return "\n\n".join([verdict, *map(str, warnings)])
