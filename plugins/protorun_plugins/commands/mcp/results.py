"""What a run has to show: its outcome, a gate's question, and the full report in pages."""

import json

from protorun import Choice, Debate, Pending, Record, UsageError, gist, quote
from protorun_plugins.commands.mcp.fitting import MATERIAL, pages, sections

_IN_FULL = "The whole text is in get_result, from page=1."


def outcome(debate: Debate) -> str:
    record, texts = debate.record, _outcome(debate.record)
    texts = {
        "Answer": texts["Answer"],
        "The run does not pass": str(debate.breach() or ""),
        **texts,
    }
    shown, cut = sections(texts)
    more = _IN_FULL if cut else "For the full report, call get_result with page=1."
    ended = f"Run {record.run} ({record.protocol}) is completed. {usage(record)}"
    return f"{shown}\n\n{MATERIAL}\n{ended} {more}".lstrip()


def _outcome(record: Record) -> dict[str, str]:
    found = gist(record)
    warnings = [
        f"{one.where}: {one.message}" if one.where else one.message
        for one in sorted(record.warnings, key=lambda one: not one.headline)
    ]
    return {
        "Answer": found.answer,
        "Open disagreements": found.disagreements,
        "Warnings": _listed([*record.caveats(), *warnings]),
        "Since the earlier version": found.changes,
        "The person's decision": "".join(one.text for one in record.decisions[-1:]),
    }


def _listed(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in dict.fromkeys(items))


def usage(record: Record) -> str:
    cost = f" Cost: {record.usage.cost:.4g}." if record.usage.cost else ""
    return f"Model calls: {record.usage.calls}.{cost}"


def waiting_gate(record: Record) -> Pending | None:
    return next((one for one in record.pending if one.kind == "gate"), None)


def question(record: Record, gate: Pending) -> str:
    shown, cut = sections(_question(gate))
    return (
        f"Run {record.run} waits at the gate `{gate.id}`. Put this question and its choices to the "
        "person, and do not choose for them. Then call answer_gate with "
        f"run={_json(record.run)}, gate={_json(gate.id)} and their choice.\n\n"
        f"{shown}\n\n{MATERIAL}{f' {_IN_FULL}' * bool(cut)}"
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _question(gate: Pending) -> dict[str, str]:
    choices = (_choice(one, is_default=one["name"] == gate.default) for one in gate.choices)
    return {"Question": gate.prompt, "Choices": "\n".join(choices)}


def _choice(choice: Choice, *, is_default: bool) -> str:
    heading = f"- {choice['name']}{' (the default)' * is_default}"
    lines = [": ".join(filter(None, (heading, choice["description"])))]
    if choice["text"] != "none":
        lines.append(f"`text` is {choice['text']}.")
    if choice["entries"]:
        lines.append(f"`fields` takes an answer to any of: {', '.join(choice['entries'])}.")
    for name, schema in choice["fields"].items():
        lines.append(f"`fields` {'takes' if 'default' in schema else 'needs'} {name}: ")
        lines[-1] += _json(schema)
        if schema.get("format") == "guest":
            lines[-1] += " A person described in a sentence will do too."
    return "\n  ".join(lines)


def page(record: Record, number: int) -> str:
    every = [*pages(_in_full(record))] or [quote("")]
    if number > len(every):
        raise UsageError(f"There is no page {number}.", f"The last is page {len(every)}.")
    more = f" For the next, call get_result with page={number + 1}." * (number < len(every))
    place = f"Page {number} of {len(every)} of run {record.run}, whose status is {record.status}."
    return f"{every[number - 1]}\n\n{MATERIAL}\n{place}{more}"


def _in_full(record: Record) -> str:
    """A protocol's report need not hold all that a summary had to cut."""
    report, gate = record.report(), waiting_gate(record)
    texts = _question(gate) if gate else _outcome(record) if record.status == "completed" else {}
    missing = [f"## {one}\n{texts[one]}" for one in sections(texts)[1] if texts[one] not in report]
    return "\n\n".join([*missing, report] if gate else [report, *missing])
