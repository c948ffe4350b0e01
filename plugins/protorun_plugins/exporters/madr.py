"""A decision record in the layout of MADR 4, the Markdown Architectural Decision Records."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from protorun import Gist, Record, UsageError, gist, inert_markdown, markdown_line as line, select

_NONE = "The debate recorded none."


class Madr:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        pass

    def export(self, record: Record) -> str:
        if not record.decisions:
            message = f"No decision is recorded on run {record.run}."
            raise UsageError(message, code="no_decision", run=record.run)
        said, (*earlier, decision) = gist(record), record.decisions
        models = (":".join(filter(None, (turn.runtime, turn.model))) for turn in record.turns)
        parts = [
            f"---\nstatus: accepted\ndate: {decision.decided[:10]}\n---",
            f"# {line(said.title)}",
            "## Context and Problem Statement",
            inert_markdown(said.brief) or _NONE,
            "## Considered Options",
            _bullets(_options(record, said)) or _NONE,
            "## Decision Outcome",
            inert_markdown(decision.text),
            "### Dissent that this decision overrides",
            "\n\n".join(filter(None, _dissent(said))) or _NONE,
            "### Confirmation",
            "Still to be verified:",
            _bullets(map(line, said.to_verify)) or _NONE,
            "## More Information",
            _bullets(
                [
                    f"Debated on {record.started[:10]} with protorun: the run {line(record.run)} "
                    f"of {line(record.protocol)}, by {line(', '.join(dict.fromkeys(models)))}.",
                    *(f"This supersedes ({one.decided[:10]}): {line(one.text)}" for one in earlier),
                    *(f"Warning: {line(told.message)}" for told in record.warnings),
                    *map(line, record.caveats()),
                ]
            ),
            "### What the debate advised",
            inert_markdown(said.answer) or _NONE,
        ]
        for asked in (one for one in record.follow_ups if one.answer):
            parts += [f"### Asked since: {line(asked.question)}", inert_markdown(asked.answer)]
            parts.append(inert_markdown(asked.disagreements))
        return "\n\n".join(filter(None, parts)) + "\n"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"* {one}" for one in dict.fromkeys(lines))


def _options(record: Record, said: Gist) -> Iterator[str]:
    if "options" not in record.private_inputs:
        options = (str(option) for _, option in select(record.inputs, "options") if option)
        yield from (line(option) for option in options if option not in said.stances)
    yield from (f"{line(text)} ({line(', '.join(who))})" for text, who in said.stances.items())


def _dissent(said: Gist) -> Iterator[str]:
    """What was still disputed, then the grave points that stand undisputed."""
    yield inert_markdown(said.disagreements)
    listed, grave = set(said.disagreements.replace("*", " ").replace(",", " ").split()), []
    for entry in said.points:
        is_grave = any(one in ("decisive", "fatal") for _, one in select(entry.item, "severity"))
        if is_grave and listed.isdisjoint([entry.id, *entry.linked]):
            listed.add(entry.id)
            grave.append(f"**{entry.id}** {line(entry.text)}")
    if grave:
        yield f"Decisive points that stood when the debate ended:\n\n{_bullets(grave)}"
