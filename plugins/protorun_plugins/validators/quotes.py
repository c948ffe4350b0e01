from collections.abc import Iterator, Mapping
from typing import Any

from protorun import Context, Draft, Fault, Item, Mark, count_words
from protorun_plugins.validators.material import NAMES_SCHEMA, Path, as_names, contents, strings
from protorun_plugins.validators.verbatim import Passage, essence

# Words that average no more than this many bytes, as in "it is not", occur in any text.
_SLIGHT_WORD = 3


class Quotes:
    """Checks that quoted words are there, and whose they are.

    A selected value is the quotation, or an object with `quote` and, optionally, `source`.
    """

    settings_schema = {
        "type": "object",
        "properties": {
            "in": NAMES_SCHEMA,
            "counts_as": {"type": "object", "additionalProperties": {"type": "string"}},
            "min_words": {"type": "integer", "minimum": 1},
        },
        "additionalProperties": False,
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.names = as_names(settings.get("in", ()))
        self.counts_as: Mapping[str, str] = settings.get("counts_as", {})
        self.min_words: int = settings.get("min_words", 3)

    def validate(self, draft: Draft, context: Context) -> Iterator[Fault | Mark]:
        passages = [
            (self.counts_as.get(name, author), path, Passage(text))
            for name in self.names or [*draft.inputs, *draft.views]
            for author, place, content in contents(draft, name)
            for path, text in strings(content, place)
        ]
        for item in draft.items:
            yield self._check(item, passages)

    def _check(self, item: Item, passages: list[tuple[str, Path, Passage]]) -> Fault | Mark:
        cited = item.value if isinstance(item.value, Mapping) else {"quote": item.value}
        text, source = str(cited.get("quote") or ""), str(cited.get("source") or "")
        wanted = essence(text)
        holders = [(who, path, one) for who, path, one in passages if one.holds(wanted)]
        authors = list(dict.fromkeys(who for who, _, _ in holders))
        slight = len(wanted.encode(errors="replace")) <= _SLIGHT_WORD * self.min_words
        if slight or count_words(text) < self.min_words:
            reason, authors = "too_short", []
            message = "The quote is too short to show anything. Quote a whole clause."
        elif not authors:
            reason = "not_found"
            where = f"`{source}`" if source else "the source"
            message = f"These words are not in {where}. Copy one unbroken passage exactly."
        elif source and source.strip().casefold() not in map(str.casefold, authors):
            reason = "misattributed"
            real = " and ".join(f"`{author}`" for author in authors)
            message = f"These words come from {real}, not from `{source}`."
        else:
            named = [one for one in holders if source.strip().casefold() in ("", one[0].casefold())]
            # The latest place where the words were said, and not merely quoted.
            _, path, passage = min(
                reversed(named or holders), key=lambda one: one[1][-1] == "quote"
            )
            data = {"found_in": authors}
            return Mark("verified", item.path, data=data, source=path, span=passage.span(text))
        why = {"reason": reason, "found_in": authors}
        return Fault(message, item.path, status="unverified", data=why)
