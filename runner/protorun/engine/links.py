"""Finding the ledger entries of different seats that say the same, without comparing every pair."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from protorun.journal.record import LedgerEntry
from protorun.text.words import overlap, terms

# The share of terms from which two seats are taken to say the same thing.
LINK_SIMILARITY = 0.6
# For each entry. Among a thousand that are alike, every pair would make half a million links.
_MOST_LINKS = 8
_MOST_COMPARISONS = 200


class _Index:
    """Entries under keys. A seat's own are kept apart, so that they cost nothing to pass over."""

    def __init__(self, keyed: Iterable[tuple[Hashable, LedgerEntry]]) -> None:
        self._entries: dict[Hashable, dict[str, list[LedgerEntry]]] = defaultdict(dict)
        for key, entry in keyed:
            self._entries[key].setdefault(entry.seat, []).append(entry)

    def of_others(self, entry: LedgerEntry, keys: Iterable[Hashable]) -> Iterator[LedgerEntry]:
        seen = set()
        lists = (
            own for key in keys for seat, own in self._entries[key].items() if seat != entry.seat
        )
        for other in islice((other for own in lists for other in own), _MOST_COMPARISONS):
            if other.id not in seen:
                seen.add(other.id)
                yield other


def alike(entries: Sequence[LedgerEntry], texts: Mapping[str, str]) -> list[list[str]]:
    words = {entry.id: set(terms(texts[entry.id])) for entry in entries}
    counts = Counter(word for own in words.values() for word in own)
    # Two texts that have enough in common must share one of their rarest terms.
    rarest = {
        name: sorted(own, key=lambda word: (counts[word], word))[: _spare(len(own)) + 1]
        for name, own in words.items()
    }
    index = _Index((word, entry) for entry in entries for word in rarest[entry.id])

    def matches(entry: LedgerEntry) -> Iterator[LedgerEntry]:
        others, own = index.of_others(entry, rarest[entry.id]), words[entry.id]
        return (other for other in others if overlap(own, words[other.id]) >= LINK_SIMILARITY)

    return _pairs(entries, map(matches, entries))


def same_but_for_kind(entries: Sequence[LedgerEntry]) -> list[list[str]]:
    """What one seat files as a constraint, another may file in the same words as a prohibition."""
    kinds = dict.fromkeys(entry.kind for entry in entries)
    wordings = {entry.id: tuple(terms(entry.text)) for entry in entries}
    index = _Index(((one.kind, wordings[one.id]), one) for one in entries if wordings[one.id])

    def matches(entry: LedgerEntry) -> Iterator[LedgerEntry]:
        return index.of_others(entry, ((k, wordings[entry.id]) for k in kinds if k != entry.kind))

    return _pairs(entries, map(matches, entries))


def _spare(count: int) -> int:
    """How many of its terms a text can have to itself, and still be linked."""
    return count - math.floor(count * LINK_SIMILARITY)


def _pairs(
    entries: Sequence[LedgerEntry], matches: Iterable[Iterator[LedgerEntry]]
) -> list[list[str]]:
    places = {entry.id: place for place, entry in enumerate(entries)}
    pairs = {
        tuple(sorted((place, places[other.id])))
        for place, found in enumerate(matches)
        for other in islice(found, _MOST_LINKS)
    }
    return [[entries[place].id for place in pair] for pair in sorted(pairs)]
