"""The parts of a report that the runner writes itself."""

import re
from collections.abc import Iterator, Sequence

from protorun.journal.record import LedgerEntry, Record, RoundPass, Usage
from protorun.journal.tool_use import ToolUse
from protorun.language.templates.filters import bullets, markdown, paragraphs
from protorun.report.verdicts import verdict
from protorun.report.wording import translate, words_in
from protorun.text.escape import cut_short, markdown_code, markdown_line as line

_LONGEST_CHECK = 160


def headline(record: Record, message: str) -> str:
    return f"> ⚠ **{line(translate(message, record.language))}**"


def caveats(texts: Sequence[str]) -> list[str]:
    return [f"*{line(text)}*" for text in texts]


def opening(record: Record, changes: str = "") -> str:
    """What to read first: the answer, and all that nobody should miss beside it."""
    words, outputs = words_in(record.language), record.outputs
    parts = [headline(record, warning.message) for warning in record.warnings if warning.headline]
    parts += [changes, f"## {words['answer']}"] if changes else []
    parts.append(markdown(outputs.get("answer")))
    if outputs.get("disagreements"):
        parts += [f"## {words['disagreements']}", markdown(outputs["disagreements"])]
    elif "disagreements" not in outputs and (
        left := [e.id for e in record.ledger if not e.settled]
    ):
        parts.append(f"**{words['unsettled']}** {', '.join(left)}")
    return "\n\n".join([*parts, *caveats(record.caveats())])


def generic_body(record: Record) -> str:
    words = words_in(record.language)
    parts = [f"# {line(record.title)}", *caveats(record.caveats())]
    if record.status != "completed":
        parts.append(f"**{words['unfinished']}** ({record.status})")
    for name in (name for name in ("answer", "disagreements") if record.outputs.get(name)):
        parts += [f"## {words[name]}", markdown(record.outputs[name])]
    if record.error:
        parts.append(markdown_code(record.error))
    for pending in record.pending:
        parts += [f"## {words['waiting_for']} {line(pending.id)}", markdown_code(pending.prompt)]
        if pending.choices:
            parts.append(bullets([choice["name"] for choice in pending.choices]))
    if record.inputs:
        parts += [f"## {words['inputs']}", bullets(record.inputs)]
    titles = {step["id"]: step["title"] or step["id"] for step in record.plan}
    names = {seat.id: seat.name for seat in record.seats}
    for done in record.rounds:
        if content := list(_round(done, names, words)):
            count = f" ({'.'.join(map(str, done.loop_path))})" if done.loop_path else ""
            about = f" · {line(done.about)}" if done.about else ""
            parts += [f"## {line(titles[done.round])}{count}{about}", *content]
    if record.notes:
        parts += [f"## {words['notes']}", bullets([{n.author: n.text} for n in record.notes])]
    return "\n\n".join(parts)


def _round(done: RoundPass, names: dict[str, str], words: dict[str, str]) -> Iterator[str]:
    for turn in done.turns:
        item = f" · {line(turn.item)}" if isinstance(turn.item, str) else ""
        yield f"### {line(names.get(turn.seat, turn.seat))}{item}"
        yield bullets(turn.output)
        if turn.aliases:
            key = ", ".join(f"{label} = {seat}" for label, seat in turn.aliases.items())
            yield f"*{line(key)}*"
        if marks := [note for note in turn.annotations if note.kind == "mark"]:
            yield "*{}*".format(line("; ".join(f"{note.path}: {note.status}" for note in marks)))
    for absence in done.absences:
        yield f"### {line(names.get(absence.seat, absence.seat))}"
        yield f"*{words['absent']}*"
    if done.verdict:
        yield from verdict(done.verdict.result, words)
    if gate := done.gate:
        yield f"**{line(gate.choice)}**" + (f" ({words['default']})" if gate.by_default else "")
        answers = {**gate.fields, **{entry["id"]: entry["answer"] for entry in gate.entries}}
        yield from filter(None, (paragraphs(gate.text), bullets(answers)))
    if done.kind == "cast" and done.seats:
        yield bullets([names[seat] for seat in done.seats])
    if done.iterations:
        yield words[f"ended_{done.reason}"].format(done.iterations)


def ledger(record: Record, entries: Sequence[LedgerEntry]) -> str:
    if not entries:
        return ""
    words = words_in(record.language)
    lines = [f"## {words['ledger']}", ""]
    for entry in entries:
        about = line(f"({entry.kind}, {entry.seat or words['yours']}, {entry.status})")
        lines.append(f"- **{entry.id}** {about} {line(entry.text)}")
        for said in entry.accounts:
            lines.append(f"  - {line(f'{said.seat}: {said.status}. {said.reason}')}")
        lines += [f"  - {words['ruling']} {line(ruling['answer'])}" for ruling in entry.rulings]
    return "\n".join(lines)


def checks(record: Record) -> str:
    """What each turn that had tools looked up, and against what."""
    words, lines = words_in(record.language), []
    uses: dict[str, list[ToolUse]] = {turn.id: [] for turn in record.turns if turn.tools}
    for use in record.tool_uses:
        uses.setdefault(use.turn, []).append(use)
    for turn, own in uses.items():
        if own:
            lines.append(f"- **{line(turn)}**")
            lines += dict.fromkeys(f"  - {_check(use, words)}" for use in own)
    if idle := [turn for turn, own in uses.items() if not own]:
        lines.append(f"- **{words['no_lookup']}** {line(', '.join(idle))}")
    if not lines:
        return ""
    return "\n".join([f"## {words['checks']}", "", f"*{words['checks_key']}*", "", *lines])


def _check(use: ToolUse, words: dict[str, str]) -> str:
    found = words["failed"] if use.is_error else ", ".join(use.sources) or use.result
    asked, found = (cut_short(text, _LONGEST_CHECK) for text in (str(use), found))
    return f"{line(use.claim)} — *{line(asked)}* → {line(found)}".removeprefix(" — ")


def usage_line(usage: Usage, language: str = "en") -> str:
    words = words_in(language)
    figures = {
        name: words["unknown"]
        if usage[name] is None
        else f"{usage[name]:,}".replace(",", words["thousands"])
        for name in ("calls", "input_tokens", "output_tokens")
    }
    cost = words["unknown"] if usage.cost is None else f"{round(usage.cost, 4):g}"
    return words["usage"].format(**figures, cost=cost)


def _with_code(message: str) -> str:
    """The runner puts plain names in backticks; anything else in a message stays escaped."""
    return re.sub(r"\\`([\w.:/-]+)\\`", r"`\1`", line(message))


def about_the_run(record: Record) -> str:
    words = words_in(record.language)
    played: dict[str, dict[str, None]] = {}
    for turn in record.turns:
        model = f"{turn.runtime}:{turn.model}" if turn.model else turn.runtime
        played.setdefault(model, {})[turn.seat] = None
    lines = [f"## {words['about']}", ""]
    lines.append(f"- {line(record.protocol)} · {line(record.run)} · {record.started[:10]}")
    lines += [f"- {line(', '.join(seats))}: {line(model)}" for model, seats in played.items()]
    lines.append(f"- {usage_line(record.usage, record.language)}")
    for sign, told in (("⚠ ", record.warnings), ("", record.notices)):
        # The same remark about many turns is made once.
        places: dict[tuple[str, str], list[str]] = {}
        for one in told:
            places.setdefault((one.kind, one.message), []).extend(filter(None, [one.where]))
        for (kind, message), where in places.items():
            at = f" ({line(', '.join(where))})" if where else ""
            said = _with_code(translate(message, record.language))
            lines.append(f"- {sign}**{words.get(kind, kind)}**{at}: {said}")
    return "\n".join(lines)
