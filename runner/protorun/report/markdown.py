"""The report: the protocol's template or a generic one, inside a frame that no template can omit.

The frame puts first the headline warnings, the decision and what a revision changed. After the body
come the ledger entries that the body did not print, later questions, and every warning and notice.
"""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jinja2.runtime import Context, Macro

from protorun.journal.overview import overview
from protorun.journal.record import Absence, LedgerEntry, Notice, Record
from protorun.language.templates.filters import CORE_FILTERS, Markdown
from protorun.language.templates.render import Filters, Sandbox, TemplateError, Templates
from protorun.report import afterwards, sections
from protorun.report.wording import translate
from protorun.text.escape import markdown_line
from protorun.text.outline import outline
from protorun.text.paths import texts_in
from protorun.text.words import count_words

_LONGEST_GRADE = 2
# Comments, and the link definitions that serve as such, outside code.
_HIDDEN = re.compile(
    r"(?<![\\`])<!--.*?-->|^ {0,3}\[[^\]\n]+\]: +\S+ +[(\"'][^\n]*", re.DOTALL | re.MULTILINE
)
_SPACES = (" ", "\u00a0", "\u202f")


class _EntryId(str):
    """Tells a template's own printing of an id from a model's mention of it."""


class _ReportSandbox(Sandbox):
    language = "en"

    def getattr(self, obj: Any, attribute: str) -> Any:
        value = super().getattr(obj, attribute)
        if isinstance(obj, Absence | Notice) and attribute in ("reason", "message"):
            return translate(value, self.language)
        return _EntryId(value) if isinstance(obj, LedgerEntry) and attribute == "id" else value

    def call(self, context: Context, callee: Any, /, *arguments: Any, **named: Any) -> Any:
        result = super().call(context, callee, *arguments, **named)
        return Markdown(result) if isinstance(callee, Macro) else result


@dataclass(frozen=True)
class Body:
    """What the protocol's template gave: its text and the entries in it, or why it failed."""

    text: str | None = None
    printed: frozenset[str] = frozenset()
    failure: tuple[str, str] | None = None

    def report(self, record: Record, *, strict: bool, bare: bool) -> str:
        headlines = [warning.message for warning in record.warnings if warning.headline]
        if self.failure and strict:
            raise TemplateError(*self.failure)
        if self.failure:
            headlines.append(f"{self.failure[0]} This is the generic report instead.")
        parts = [
            *(sections.headline(record, message) for message in headlines if not bare),
            *([] if bare else [afterwards.decisions(record), afterwards.changes(record)]),
            sections.generic_body(record) if self.text is None else self.text,
            *sections.caveats([] if self.text is None else record.caveats_of_steps()),
            sections.ledger(record, [one for one in record.ledger if one.id not in self.printed]),
            sections.checks(record),
            *([] if bare else [afterwards.follow_ups(record), sections.about_the_run(record)]),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def detached(self, record: Record) -> Body:
        return self


def render_body(record: Record, snapshot: Mapping[str, Any], filters: Filters) -> Body:
    template = snapshot["document"].get("report")
    # A template is written for a finished run.
    if not template or record.status != "completed":
        return Body()
    printed: set[str] = set()

    def is_own(text: str) -> bool:
        sources = (snapshot["document"], snapshot["includes"])
        return "⚠" in text and any(text in own for one in sources for own in texts_in(one))

    def as_text(value: Any) -> str:
        if isinstance(value, Markdown):
            return value
        if isinstance(value, _EntryId):
            printed.add(value)
        text = outline(value) if isinstance(value, dict | list | bool) else str(value)
        # One space at either end is kept, since labels such as French punctuation rely on it.
        before, after = (end if end in _SPACES else "" for end in (text[:1], text.lstrip()[-1:]))
        return before + markdown_line(text, may_warn=is_own(text)) + after

    filters = {**filters, **CORE_FILTERS}
    templates = Templates(snapshot["includes"], filters, sandbox=_ReportSandbox, finalize=as_text)
    vars(templates.environment)["language"] = record.language
    try:
        scope = {**overview(record), "outputs": record.outputs}
        text = templates.render(template, scope, "the report template")
    except TemplateError as error:
        return Body(failure=(error.message, error.hint))
    # A comment that is left open would hide all that the runner adds.
    text += "\n-->" if re.search(r"^ {0,3}<!--", _HIDDEN.sub("", text), re.MULTILINE) else ""
    visible = _HIDDEN.sub("", text)
    ids, letters = set(re.findall(r"[A-Za-z]+[0-9]+", visible)) & printed, _letters(visible)
    shown = (one for one in record.ledger if one.id in ids and _is_said(one, letters))
    return Body(_tidy(text), frozenset(entry.id for entry in shown))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", html.unescape(text)).casefold()


def _is_said(entry: LedgerEntry, letters: str) -> bool:
    """Its fields may be printed apart, and a short one, such as a grade, in other words."""
    fields = [text for text in texts_in(entry.item) if _letters(text) in _letters(entry.text)]
    longest = max(fields, key=len, default=entry.text)
    sentences = (text for text in fields if count_words(text) > _LONGEST_GRADE)
    return all(_letters(text) in letters for text in (longest, *sentences))


def _tidy(body: str) -> str:
    """Close up the blank lines that a template's tags leave, except in code blocks."""
    fenced_or_gap = re.compile(r"(^(`{3,}).*?^\2$)|\n{3,}", re.DOTALL | re.MULTILINE)
    return fenced_or_gap.sub(lambda found: found[1] or "\n\n", body)
