"""The page's own words, and the protocol's words for its fields and values."""

import re
from typing import Any

from protorun import Annotation, Record, Usage, translate, wording

# A longer label, or one with a placeholder, is a sentence for a report and no name of a thing.
_NAME = re.compile(r"[^{%]{1,60}")


class Wording:
    def __init__(self, record: Record) -> None:
        self._words = wording(record.language, "page")
        self._terms = wording(record.language, "terms")
        self._labels, self._language = record.labels, record.language
        self._titles = {step["id"]: step["title"] for step in record.plan}

    def __getitem__(self, key: str) -> str:
        return self._words[key]

    def name(self, key: str) -> str:
        """What to call a field, an input or a kind of entry."""
        return _capital(self._label(key) or self.term(key))

    def round(self, round_id: str) -> str:
        label = _name_in(self._labels.get("rounds"), round_id) or self._label(round_id)
        return label or self._titles.get(round_id) or self.name(round_id)

    def numbered(self, round_id: str, path: list[int]) -> str | None:
        """The protocol's own name for one pass, where its label has a place for the number."""
        rounds = self._labels.get("rounds")
        label = str(rounds.get(round_id)) if isinstance(rounds, dict) and path else ""
        return label.replace("%(n)s", str(path[-1])) if "%(n)s" in label else None

    def leading_headings(self) -> list[str]:
        """The label `lead` lists the labels that head the report's most urgent sections."""
        keys = self._labels.get("lead")
        return [str(self._labels.get(str(key))) for key in keys] if isinstance(keys, list) else []

    def value(self, field: str, value: Any) -> str:
        """What to call one of a field's fixed values."""
        if isinstance(value, bool):
            return self["yes" if value else "no"]
        if value is None:
            return "—"
        if isinstance(value, float):
            return f"{value:g}"
        groups = (self._labels.get(field), self._labels.get("values"))
        return next(filter(None, (_name_in(group, value) for group in groups)), str(value))

    def status(self, status: str) -> str:
        return _name_in(self._labels.get("status"), status) or self.term(status)

    def finding(self, note: Annotation) -> str:
        """Why a quote failed, for a reader. The validator's own message instructs a model."""
        reason = note.data.get("reason") if isinstance(note.data, dict) else None
        is_known = reason in ("not_found", "misattributed", "too_short")
        return (
            self[str(reason)]
            if note.status == "unverified" and is_known
            else self.message(note.message)
        )

    def message(self, message: str) -> str:
        return translate(message, self._language)

    def term(self, key: str) -> str:
        return self._terms.get(key, key.replace("_", " "))

    def figure(self, usage: Usage, name: str) -> str:
        if usage[name] is None:
            return self.term("unknown")
        return (
            f"{usage[name]:,.4f}".rstrip("0").rstrip(".") if name == "cost" else f"{usage[name]:,}"
        )

    def _label(self, key: str) -> str | None:
        # The label `title` is the report's.
        own = None if key == "title" else _name_in(self._labels, key)
        return _name_in(self._labels.get("fields"), key) or own


def _name_in(labels: Any, key: Any) -> str | None:
    label = labels.get(key) if isinstance(labels, dict) else None
    return label if isinstance(label, str) and _NAME.fullmatch(label) else None


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
