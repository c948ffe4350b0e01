from hypothesis import given, settings
from hypothesis import strategies as st

from protorun import Runner
from protorun.plugin.registry import Registry
from support.dual_llm import BRIEF, KEPT, RENT, RUN, contradiction, playing, synthesis
from support.stage import Stage

IDS = ["C1", "C2", "C3", "C4", "C5", "C6", "c1", "C99", "K1", ""]
NOISE = st.lists(
    st.sampled_from(["<!--", "-->", "```", "\n", "|", "# ", '"', "{{", "矛盾", "C1"]), max_size=4
)
ACCOUNTS = st.dictionaries(
    st.sampled_from(IDS), st.sampled_from(["open", "resolved", "user_decides"])
)


@settings(max_examples=15)
@given(st.tuples(*[st.lists(NOISE.map("".join), max_size=3)] * 2), ACCOUNTS, ACCOUNTS | st.none())
def test_every_objection_is_in_every_export_whatever_the_replies(raised, by_a, by_b):
    """`by_b` is None for a synthesis that cannot be read, which leaves the run unfinished."""
    replies = {
        "synthesis.a": synthesis(by_a, KEPT),
        "synthesis.b": "We agree on everything." if by_b is None else synthesis(by_b, KEPT),
    }
    markers = []
    for seat, noises in zip("ab", raised, strict=True):
        own = [f"clash{seat}{number}" for number in range(len(noises))]
        found = [
            contradiction("Which?", RENT, RUN, f"{noise} {marker} {noise}")
            for marker, noise in zip(own, noises, strict=True)
        ]
        replies[f"cross_read.{seat}"] = {"summary": "So.", "contradictions": found, "bypasses": []}
        markers += own
    stage = Stage(None)
    stage.respond = playing(replies)
    record = stage.run("dual-llm", {"brief": BRIEF}, yes=True)

    assert record.status == ("failed" if by_b is None else "completed")
    entries = [entry for entry in record.ledger if entry.kind == "contradiction"]
    assert [entry.id for entry in entries] == IDS[: len(markers)]
    for entry in entries:
        said = [
            {s for id_, s in (by or {}).items() if id_.upper() == entry.id} for by in (by_a, by_b)
        ]
        assert (entry.status == "resolved") == (said == [{"resolved"}] * 2)
    runner = Runner()
    for name in Registry().names("exporter"):
        text = runner.export(record, name)
        for entry, marker in zip(entries, markers, strict=True):
            assert entry.id in text and marker in text, (name, entry.id)
