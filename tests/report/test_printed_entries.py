"""An entry counts as printed only if a reader can see its id and its words."""

import pytest

from protorun import CallError

CLAIM = "The backup has *never* been restored & <tested>"


def report(stage, template):
    stage.script({"a": {"objections": [{"claim": CLAIM, "grade": "high"}]}})
    return stage.run(f"""
        seats: {{a: {{}}}}
        rounds:
          - {{id: say, ask: a, prompt: Say., output: {{type: object}}, ledger: {{objection: {{at: objections}}}}}}
        report: |
          {template}
    """).report()


@pytest.mark.parametrize(
    "template",
    [
        "{% for e in ledger %}{{ e.id }}{% endfor %}",
        "{% set all %}{% for e in ledger %}{{ e.id }} {{ e.text }}{% endfor %}{% endset %}All agreed",
        "{% for e in ledger %}{{ e.id }} {{ e.text | truncate(20) }}{% endfor %}",
        "{% for e in ledger %}{{ e.id }} {{ e.item.grade }}{% endfor %}",
        "{% for e in ledger %}<!-- {{ e.id }} {{ e.text }} -->{% endfor %}",
        "{% for e in ledger %}[//]: # ({{ e.id }} {{ e.text }}){% endfor %}",
        "<!-- {% for e in ledger %}{{ e.id }} {{ e.text }}{% endfor %}",
    ],
    ids=range(7),
)
def test_what_the_template_hides_is_appended(stage, template):
    assert "restored" in report(stage, template).rpartition("-->")[2].partition("## Ledger")[2]


@pytest.mark.parametrize("words", ["e.text", "e.item.claim", "e.item.claim | markdown"])
def test_what_it_shows_is_not_repeated(stage, words):
    text = report(
        stage, f"{{% for e in ledger %}}**{{{{ e.id }}}}** {{{{ {words} }}}}{{% endfor %}}"
    )
    assert text.count("restored") == 1


def test_a_councils_count_stands_beside_what_its_chair_says(stage):
    def said(answer):
        return {"answer": answer, "response": "The council is unanimous."}

    members = {f"opening.member-{n}": said(one) for n, one in enumerate(["yes", "yes", "no"], 1)}
    lost = {f"member-{n}": CallError("Down.") for n in (4, 5, 6)}
    stage.script({**members, **lost, "chair": said("yes")})
    record = stage.run("llm-council", {"brief": "Ship?", "options": ["yes", "no"], "agents": 6})
    for text in (record.report(), record.outputs["answer"]):
        assert "2 × yes, 1 × no (Answered: 3 of 6)" in text.partition("unanimous")[0]
