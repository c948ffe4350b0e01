"""Linking finds what comparing every pair would, and stays small among many that are alike."""

from itertools import combinations

from hypothesis import given, strategies as st

from protorun import LedgerEntry
from protorun.engine.links import LINK_SIMILARITY, alike
from protorun.text.words import similarity


def linked(said):
    entries = [
        LedgerEntry(f"C{n}", "c", "r", 1, seat, "", "", text, text)
        for n, (seat, text) in enumerate(said)
    ]
    return entries, alike(entries, {entry.id: entry.text for entry in entries})


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.lists(st.sampled_from("pqrstuv")).map(" ".join)),
        max_size=9,
    )
)
def test_it_agrees_with_comparing_every_pair(said):
    entries, links = linked(said)
    pairs = ((one, other) for one, other in combinations(entries, 2) if one.seat != other.seat)
    assert links == [
        [a.id, b.id] for a, b in pairs if similarity(a.text, b.text) >= LINK_SIMILARITY
    ]


def test_a_crowd_of_twins_is_all_linked_but_not_pair_by_pair():
    entries, links = linked([(seat, "the backup is untested") for seat in "ab" for _ in range(500)])
    assert {name for link in links for name in link} == {entry.id for entry in entries}
    assert len(links) <= 8 * len(entries)
