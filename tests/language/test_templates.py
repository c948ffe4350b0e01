"""Each accepted template is also run, and each rejected one is rejected at its own word."""

import json
import re

import pytest

BASE = """
inputs:
  brief: {type: string, default: B}
  story: {type: string, default: S, private_to: a}
  deep: {type: boolean, default: false}
  limits: {type: object, properties: {words: {type: integer}}, default: {words: 3}}
seats:
  a: {vars: {side: pro, secret: x}}
  b: {vars: {side: con}}
labels:
  en: {title: T, status: {open: O}}
rounds:
  - id: opening
    ask: [a, b]
    prompt: Go.
    output:
      type: object
      required: [answer, reasons, extra]
      properties:
        answer: {enum: [yes, no]}
        reasons: {type: array, minItems: 1, items: {$ref: "#/$defs/reason"}}
        extra: {type: object, required: [k], additionalProperties: true}
      $defs:
        reason: {type: object, required: [claim], properties: {claim: {type: string}}}
    ledger: {reason: {at: reasons, text: claim}}
  - {id: chat, ask: a, prompt: Go.}
  - {id: vote, judge: {use: tally, from: opening, field: answer}}
  - {id: other, judge: {use: undeclared, from: opening}}
  - {id: extra, when: inputs.deep, ask: a, prompt: Go.}
  - {id: spare, optional: true, judge: {use: tally, from: opening}}
  - id: pick
    gate:
      choices: {go: {fields: {speed: {type: integer, default: 1}}}, stop: }
      default: go
      share: {note: "{{ answer.choice }}"}
  - id: reply
    ask: [a, b]
    sees:
      theirs: {from: opening, by: others}
      short: {from: opening, fields: answer}
      talk: {from: chat}
      mixed: {from: [opening, chat]}
      votes: {from: vote}
      picks: {from: pick}
      points: {from: ledger}
      maybe: {from: extra}
    prompt: PROMPT
  - id: loop
    repeat: {max: 2, until: UNTIL}
    rounds:
      - {id: early, when: WHEN, ask: a, prompt: Go.}
      - {id: late, ask: a, prompt: Go.}
  - {id: final, ask: a, prompt: Go.}
report: REPORT
"""


def protocol(where, text):
    parts = {"PROMPT": "Go.", "UNTIL": "false", "WHEN": "true", "REPORT": "Done.", where: text}
    body = BASE
    for name, value in parts.items():
        body = body.replace(name, json.dumps(value))
    return body


WRONG = {
    "PROMPT": [
        ("{% for t in theirs %}answr: {{ t.output.answr }}{% endfor %}", "answr }}", "`answer`?"),
        ("{% for t in theirs %}{% for r in t.output.reasons %}{{ r.clam }}{% endfor %}{% endfor %}", "clam", "`claim`?"),
        ("{% set o = theirs[0].output %}{{ o['reason'] }}", "reason'", "`reasons`?"),
        ("{{ (theirs | last).output.nope }}", "nope", "output of `opening`"),
        ("{{ theirs | map(attribute='output.nope') | join }}", "nope", "no field"),
        ("{{ (theirs | map(attribute='output') | first).nope }}", "nope", "no field"),
        ("{{ theirs | selectattr('seet', 'eq', 'a') | list }}", "seet", "`seat`?"),
        ("{{ theirs | sort(attribute='nope') }}", "nope", "no field"),
        ("{{ theirs | quote('nope') }}", "nope", "no field"),
        ("{% macro m(t) %}{{ t.output.nope }}{% endmacro %}{{ m(theirs[0]) }}", "nope", "no field"),
        ("{% for k in ['answer', 'nope'] %}{{ theirs[0].output[k] }}{% endfor %}", "", "`nope`"),
        ("{{ theirs[0].answer }}", "answer", "`output.answer`?"),
        ("{{ theirs[0].output.items }}", "items", "no field"),
        ("{{ theirs.output }}", "output", "is a list"),
        ("{{ short[0].output.reasons }}", "reasons", "leaves out"),
        ("{{ talk[0].output.answer }}", "answer", "is text"),
        ("{{ votes[0].unanimus }}", "unanimus", "`unanimous`?"),
        ("{{ picks[0].prompt }}", "prompt }}", "no field"),
        ("{{ picks[0].fields.sped }}", "sped", "`speed`?"),
        ("{{ picks[0].shared.nope }}", "nope", "no field"),
        ("{{ points[0].item.nope }}", "nope", "no field"),
        ("{{ points | of_kind('reasn') }}", "reasn", "`reason`?"),
        ("{{ maybe[0].output }}", "maybe", "may be skipped"),
        ("{{ inputs.breif }}", "breif", "`brief`?"),
        ("{{ inputs.limits.word }}", "word", "`words`?"),
        ("{{ inputs.story }}", "story", "`b` cannot read"),
        ("{{ seat.nmae }}", "nmae", "`name`?"),
        ("{{ seat.vars.secret }}", "secret", "`b` has no"),
        ("{{ rounds.opening }}", "rounds", "only through views"),
        ("{{ item }}", "item", "`for_each`"),
        ("{% if iteration %}{{ thiers }}{% endif %}", "thiers", "`theirs`?"),
        ("{% if iteration %}{{ theirs | qoute }}{% endif %}", "qoute", "`quote`?"),
        ("{{ theirs | map('uper') }}", "uper", "`upper`?"),
        ("{{ theirs is defind }}", "defind", "`defined`?"),
        ("{% for t in theirs %}", "", "Bad template"),
        ("{% extends 'base.md' %}", "", "not supported"),
        ("{% include inputs.brief %}", "", "cannot be computed"),
    ],
    "WHEN": [
        ("rounds.openin", "openin", "`opening`?"),
        ("verdicts.opening.unanimous", "opening", "no judge round"),
        ("verdicts.vote.unanimus", "unanimus", "`unanimous`?"),
        ("rounds.final", "final", "cannot have happened"),
        ("rounds.loop.iterations > 1", "loop", "cannot have happened"),
        ("rounds.late.output", "output", "first pass"),
        ("rounds.pick.choice == 'goo'", "goo", "`go`?"),
        ("iteration >", "", "Bad expression"),
    ],
    "UNTIL": [
        ("verdicts.spare.unanimous", "unanimous", "is optional"),
        ("rounds.extra.output == 'x'", "output", "has a `when`"),
    ],
    "REPORT": [
        ("{{ labels.titel }}", "titel", "`title`?"),
        ("{{ labels.status.shut }}", "shut", "no field"),
        ("{{ rounds.extra.output }}", "output", "may be skipped"),
        ("{{ rounds.extra.turns[0] }}", "turns", "may be skipped"),
        ("{% if not rounds.extra %}{{ rounds.extra.output }}{% endif %}", "output", "skipped"),
        ("{% if inputs.brief %}{{ rounds.extra.output }}{% endif %}", "output", "skipped"),
        ("{{ rounds.opening.by_seat.c }}", "c }}", "no seat"),
        ("{% for s, t in rounds.opening.by_seat.items() %}{{ t.output.nope }}{% endfor %}", "nope", "no field"),
        ("{{ rounds.opening.history[0].output.nope }}", "nope", "no field"),
        ("{{ rounds.vote.output }}", "output", "judge round"),
        ("{% for e in ledger %}{{ e.stats }}{% endfor %}", "stats", "`status`?"),
        ("{{ run.usage.call }}", "call", "`calls`?"),
        ("{{ seats.a.modl }}", "modl", "`model`?"),
    ],
}  # fmt: skip

RIGHT = {
    "PROMPT": [
        "{{ theirs[0].output.nope | default('') }}{{ theirs[0].output.get('nope') }}",
        "{% for t in theirs if t.output.nope is defined %}{{ t.output.nope }}{% endfor %}",
        "{% set o = theirs[0].output %}{% if 'nope' in o %}{{ o.nope }}{% endif %}",
        "{% set x = theirs[0].output.nope %}{% if x is defined %}{{ x }}{% endif %}",
        "{{ theirs | selectattr('output.nope', 'defined') | map(attribute='output.nope') | list }}",
        "{{ theirs | map(attribute='output.nope') | select('defined') | list }}",
        "{{ theirs | map(attribute='output.nope', default='') | list }}",
        "{% for t in mixed if t.round == 'opening' %}{{ t.output.answer }}{% endfor %}",
        "{% for k, v in theirs[0].output.items() %}{{ k.upper() }}{{ loop.index }}{% endfor %}",
        "{% for k in ['answer', 'nope'] if k != 'nope' %}{{ theirs[0].output[k] }}{% endfor %}",
        "{{ theirs[0].output.extra.k }}{{ theirs[:1] | length }}{{ talk[0].output[0] }}",
        "{% if seat.id == 'a' %}{{ inputs.story }}{{ seat.vars.secret }}{% endif %}",
        "{% if inputs.story is defined %}{{ inputs.story }}{% endif %}{{ seat.vars.side }}",
        "{% if maybe %}{{ maybe[0].output }}{% endif %}{{ maybe | first | default('') }}",
        "{% if inputs.deep %}{{ (maybe | last).output }}{% endif %}",
        "{% if theirs[0].output.nope is string %}{{ theirs[0].output.nope }}{% endif %}",
        "{{ (inputs.brief | reverse).upper() }}",
        "{% if unseen is defined %}{{ unseen }}{% endif %}",
        "{% set n = namespace(x=0) %}{% for i in range(2) %}{% set n.x = i %}{% endfor %}{{ n.x }}",
        "{% if iteration %}{% set x = theirs[0] %}{% else %}{% set x = 1 %}{% endif %}{{ x.seat }}",
        "{% macro m(x) %}{% if x is mapping %}{{ m(x.seat) }}{% else %}{{ x }}{% endif %}{% endmacro %}{{ m(theirs[0]) }}",
        "{% macro m() %}{{ caller(1) }}{{ later }}{% endmacro %}{% set later = 1 %}{% call(n) m() %}{{ n }}{% endcall %}",
        "{% with o = theirs[0] %}{% filter upper %}{{ o.seat }}{% endfilter %}{% endwith %}",
        "{% set s | trim %} x {% endset %}{{ s }}{% raw %}{{ nope }}{% endraw %}{# {{ nope }} #}",
        "{% for seat, group in theirs | groupby('seat') %}{{ group[0].id }}{% endfor %}",
    ],
    "WHEN": [
        "iteration > 1 and rounds.late.output",
        "not rounds.late or rounds.late.output",
        "verdicts.other.anything",
        "rounds.early.history | length < 2",
    ],
    "UNTIL": ["rounds.late.output == 'x'", "verdicts.spare and verdicts.spare.unanimous"],
    "REPORT": [
        "{% if inputs.deep %}{{ rounds.extra.output }}{% endif %}",
        "{% for t in rounds.extra.turns %}{{ rounds.extra.output }}{% endfor %}",
        "{% set r = rounds.extra %}{% set o = r.output %}{{ o if r }}",
        "{% if not rounds.extra %}No.{% else %}{{ rounds.extra.output }}{% endif %}",
        "{{ rounds.extra.output | default('') }}{{ rounds.loop.ended_by }}{{ rounds.pick.by_default }}",
        "{% macro m(r) %}{% if r %}{{ r.output }}{% endif %}{% endmacro %}{{ m(rounds.extra) }}",
        "{% for name in ['chat', 'extra'] if rounds[name] %}{{ rounds[name].output }}{% endfor %}",
        "{% for e in ledger %}{{ labels.status[e.status] }}{{ seats[e.seat].name }}{% endfor %}",
    ],
}


@pytest.mark.parametrize(
    ("where", "text", "word", "told"), [(w, *case) for w in WRONG for case in WRONG[w]]
)
def test_a_fault_is_reported_once_at_its_word(faults, where, text, word, told):
    [problem] = faults(protocol(where, text))
    assert told in f"{problem.message} {problem.hint}"
    assert json.dumps(text) in problem.location.text
    assert problem.location.text[problem.location.column - 1 :].startswith(word)


@pytest.mark.parametrize(("where", "text"), [(w, text) for w in RIGHT for text in RIGHT[w]])
def test_what_works_is_accepted(faults, stage, where, text):
    assert faults(protocol(where, text)) == []
    record = stage.run(protocol(where, text), yes=True)
    assert (record.status, record.error) == ("completed", None)
    assert "generic report instead" not in record.report()


def test_included_files_and_their_macros_are_read_with_what_they_are_given(faults, stage):
    (stage.folder / "part.md").write_text("Read:\n{{ t.output.nope }}\n")
    (stage.folder / "macros.md").write_text(
        "{% macro m(t) %}\n{{ t.seet }}{{ seat }}{% endmacro %}"
    )
    text = '{% from "macros.md" import m %}{% for t in theirs %}{% include "part.md" %}{{ m(t) }}{% endfor %}'
    found = [
        (p.location.file.rsplit("/")[-1], p.location.line, p.location.column)
        for p in faults(protocol("PROMPT", text))
    ]
    assert found == [("macros.md", 2, 6), ("macros.md", 2, 16), ("part.md", 2, 13)]


def test_a_branch_of_shared_text_may_be_meant_for_another_round(faults):
    body = """
    seats: {a: }
    rounds:
      - id: first
        ask: a
        prompt: &shared "{% if iteration > 1 %}{{ before }}{% endif %}"
      - id: loop
        repeat: {max: 2}
        rounds:
          - {id: again, ask: a, sees: {before: {from: again}}, prompt: *shared}
    """
    assert faults(body) == []
    assert len(faults(body.replace("{before:", "{earlier:"))) >= 1


def test_a_condition_on_a_loop_makes_its_rounds_skippable_only_from_outside(faults):
    [problem] = faults("""
    inputs: {deep: {type: boolean}}
    seats: {a: }
    rounds:
      - id: loop
        when: inputs.deep
        repeat: {max: 2, until: rounds.talk.output}
        rounds: [{id: talk, ask: a, prompt: Go.}]
      - {id: fine, when: rounds.loop, gate: {choices: [ok]}, prompt: "{{ rounds.talk.output }}"}
      - {id: wrong, gate: {choices: [ok]}, prompt: "{{ rounds.talk.output }}"}
    """)
    assert "the loop `loop` has a `when`" in problem.message
    assert "wrong" in problem.location.text


def test_every_key_that_the_engine_gives_is_known_to_the_checks(faults, stage):
    names = {
        "PROMPT": ["seat", "theirs[0]", "votes[0]", "picks[0]", "points[0]"],
        "REPORT": ["run", "rounds.opening", "rounds.vote", "rounds.pick", "rounds.loop"],
    }
    names["REPORT"] += [
        f"{part}.to_dict()" for part in ("ledger[0]", "seats.a", "rounds.chat.turns[0]")
    ]
    for where, values in names.items():
        listing = "".join(
            f"{{% for k in {v} %}}<{n}:{{{{ k }}}}>{{% endfor %}}" for n, v in enumerate(values)
        )
        stage.requests.clear()
        record = stage.run(protocol(where, listing), yes=True)
        shown = stage.prompt("reply.a") if where == "PROMPT" else record.report().replace("\\", "")
        keys = re.findall(r"(\d):(\w+)>", shown)
        assert len({number for number, _ in keys}) == len(values)
        uses = "".join(
            f"{{{{ {values[int(n)].removesuffix('.to_dict()')}.{k} }}}}" for n, k in keys
        )
        assert faults(protocol(where, uses)) == []
