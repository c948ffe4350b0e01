"""The report's sections on what came after the debate."""

from protorun.journal.record import Record
from protorun.language.templates.filters import markdown, paragraphs
from protorun.report.gist import changes_in
from protorun.report.sections import usage_line
from protorun.report.wording import translate, words_in
from protorun.text.escape import markdown_line as line


def changes(record: Record) -> str:
    if not (record.revises and (said := changes_in(record))):
        return ""
    heading = words_in(record.language)["since"].format(line(record.revises["run"]))
    return f"## {heading}\n\n{markdown(said)}"


def decisions(record: Record) -> str:
    words, parts = words_in(record.language), list[str]()
    for one in reversed(record.decisions):
        about = one.decided[:10] + (f", {words['superseded']}" if parts else "")
        parts += [paragraphs(one.text), f"*{about}*"]
    return "\n\n".join([f"## {words['decided']}", *parts]) if parts else ""


def follow_ups(record: Record) -> str:
    words, parts = words_in(record.language), []
    names = {seat.id: seat.name for seat in record.seats}
    for one in record.follow_ups:
        parts.append(f"### {line(one.question)}")
        parts += (f"⚠ {line(translate(told.message, record.language))}" for told in one.warnings)
        parts.append(markdown(one.answer) or words["unanswered"].format(one.run))
        if one.disagreements:
            parts += [f"#### {words['disagreements']}", markdown(one.disagreements)]
        asked = [words["to_seat"].format(line(names.get(one.seat, one.seat)))] if one.seat else []
        about = [one.asked[:10], *asked, one.run, usage_line(one.usage, record.language)]
        parts.append(f"*{' · '.join(about)}*")
    return "\n\n".join([f"## {words['follow_ups']}", *parts]) if parts else ""
