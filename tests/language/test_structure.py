import copy
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from protorun.language.loading.yaml import parse_yaml

ROOT = Path(__file__).resolve().parents[2]

SOUND = """
inputs:
  brief: {type: string, default: B}
  size: {type: integer, default: 2}
seats:
  a: {vars: {side: pro}}
  pair: {replicas: 2}
  solver: {replicas: "{{ inputs.size }}"}
  panel: {roles: [architect]}
labels: {en: {title: T}}
rounds:
  - id: opening
    ask: [a, pair]
    quorum: 3
    prompt: "{{ inputs.brief }} {{ seat.id }}"
    output:
      type: object
      properties:
        answer: {type: string, maxLength: "{{ inputs.size * 9 }}"}
        points: {type: array, items: {properties: {claim: {type: string}}}}
        fates: {type: array, items: {required: [id, status]}}
    validate: [{use: words, at: points.claim, max: 9}]
    ledger: {point: {at: points, text: claim, link_by: claim}}
  - {id: vote, judge: {use: tally, from: opening, field: answer}}
  - {id: seat_them, cast: {group: panel, add: guest}}
  - id: loop
    repeat: {max: "{{ inputs.size }}", until: verdicts.vote.unanimous}
    rounds:
      - id: reply
        ask: [solver, guest]
        for_each: theirs
        sees:
          theirs: {from: opening, by: [pair-2, solver-2], fields: answer}
          votes: {from: vote}
          open: {from: ledger, kind: point}
        prompt: "{{ item.output.answer }} {{ votes }} {{ open }}"
        output: {properties: {fates: {items: {properties: {id: {}, status: {}}}}}}
        validate: [{use: cites, views: [theirs], source: brief}]
        accounts: [{for: open, at: fates}]
  - id: pick
    prompt: "{{ labels.title }} {{ rounds.reply.output }}"
    gate:
      choices: {go: , say: {text: required}, mute: {text: none}, set: {fields: {n: {type: integer}}}}
      default: go
      free_text: say
report: "{{ rounds.pick.choice }}"
"""

MISTAKES = [
    ("quorum: 3", "quorum: 4", "asks only 3"),
    ("quorum: 3", "quorum: many", "whole number"),
    ("quorum: 3", "quorum: 3\n    quorum: 2", "Duplicate key"),
    ("ask: [a, pair]", "ask: [a, pear]", "`pair`?"),
    ("ask: [a, pair]", "asks: [a, pair]", "`ask`?"),
    ("ask: [a, pair]", "ask: 3", "must be text or a list"),
    ("ask: [a, pair]", "ask: [a, pair]\n    gate: {choices: [x]}", "both"),
    ("pair-2", "pair-3", "Unknown seat"),
    ('prompt: "{{ inputs.brief', 'promt: "{{ inputs.brief', "`prompt`?"),
    ("sees:", "see:", "`sees`?"),
    ("seats:", "seat:", "`seats`?"),
    ("default: 2", "default: two", "whole number"),
    ("type: integer, default", "type: intger, default", "`integer`?"),
    ("{roles: [architect]}", "{roles: [architect], replicas: 2}", "both `roles` and `replicas`"),
    ("[architect]", "[architekt]", "`architect`?"),
    ("  a: {vars", "  pair-1:\n  a: {vars", "Two seats"),
    ("inputs.size * 9", "inputs.brief", "must come to a number"),
    ("inputs.size * 9", "inputs.siz * 9", "`size`?"),
    ('max: "{{ inputs.size }}"', 'max: "{{ inputs.size }} times"', "must come to a number"),
    ("for_each: theirs", "for_each: inputs.brief", "must come to a list"),
    ("use: words", "use: word", "`words`?"),
    ("max: 9", "max: nine", "whole number"),
    ("at: points.claim", "at: points.clam", "`claim`?"),
    ("at: points,", "at: point,", "`points`?"),
    ("text: claim", "text: clam", "`claim`?"),
    ("link_by: claim", "link_by: clam", "`claim`?"),
    ("field: answer", "field: anser", "`answer`?"),
    ("fields: answer}", "fields: [answer, anser]}", "`answer`?"),
    ("id: {}, status: {}", "id: {}", "no `status`"),
    ("for: open", "for: votes", "view of the ledger"),
    ("views: [theirs]", "views: [thiers]", "`theirs`?"),
    ("source: brief", "source: story", "Unknown input or view"),
    ("{from: vote}", "{from: vote, shuffle: true}", "no effect"),
    ("{from: vote}", "{from: vote, by: others}", "no effect"),
    ("{from: vote}", "{from: opening, kind: point}", "no effect"),
    ("{from: vote}", "{from: pick}", "cannot have happened"),
    ("{from: vote}", "{from: loop}", "repeat round"),
    ("{from: vote}", "{from: vot}", "`vote`?"),
    ("{from: vote}", "{}", "`from` is missing"),
    ("{from: vote}", "vote", "must be an object"),
    ("kind: point", "kind: pont", "`point`?"),
    ("add: guest", "add: gest", "`guest`?"),
    ("default: go", "default: say", "needs text"),
    ("default: go", "default: set", "needs the field `n`"),
    ("free_text: say", "free_text: mute", "takes no text"),
    ("id: seat_them", "id: vote", "is taken"),
    ("id: vote, ", "", "`id` is missing"),
    ("{en: {title: T}}", "{include: nowhere.yaml}", "Cannot include"),
]


def test_the_protocol_that_the_mistakes_are_made_in_is_sound(faults):
    assert faults(SOUND) == []


@pytest.mark.parametrize(("right", "wrong", "told"), MISTAKES)
def test_one_mistake_is_one_fault(faults, right, wrong, told):
    assert SOUND.count(right) == 1
    [problem] = faults(SOUND.replace(right, wrong))
    assert told in f"{problem.message} {problem.hint}"
    assert problem.hint or "must be" in problem.message


def test_faults_of_structure_do_not_hide_the_others(faults):
    body = SOUND.replace("quorum: 3", "quorum: many").replace("sees:", "see:")
    body = body.replace("item.output.answer", "item.output.points").replace(
        "labels.title", "labels.x"
    )
    body = body.replace("cast: {group: panel, add: guest}", "cast: 3")
    lines = [problem.location.text.split()[0] for problem in faults(body)]
    assert lines == ["quorum:", "-", "see:", "prompt:", "prompt:"]


def places(value, path=()):
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


DOCUMENT = parse_yaml(SOUND, "sound").value
JUNK = [
    None,
    0,
    True,
    "",
    "x",
    "{{",
    "{{ x }}",
    [],
    [[]],
    [{}],
    {},
    {"x": []},
    {"include": 1},
    "gone",
    "renamed",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(places(DOCUMENT))), st.sampled_from(JUNK)),
        min_size=1,
        max_size=4,
    )
)
def test_any_damage_gives_located_faults_and_no_crash(faults, damage):
    document = copy.deepcopy(DOCUMENT)
    for path, junk in sorted(dict(damage).items(), key=lambda one: -len(one[0])):
        owner = document
        for step in path[:-1]:
            owner = owner[step]
        if junk in ("gone", "renamed") and isinstance(owner, dict):
            value = owner.pop(path[-1])
            owner.update({f"{path[-1]}x": value} if junk == "renamed" else {})
        else:
            owner[path[-1]] = copy.deepcopy(junk)
    body = "".join(f"{key}: {json.dumps(value)}\n" for key, value in document.items())
    assert all(problem.location for problem in faults(body))


@pytest.mark.parametrize("file", sorted((ROOT / "protocols").glob("*.yaml")), ids=lambda f: f.stem)
def test_bundled_protocols_are_valid(stage, file):
    assert stage.runner().protocol(file).name == file.stem


def test_every_key_of_the_protocol_schema_is_described():
    schema = json.loads((ROOT / "schemas" / "protocol.schema.json").read_text())
    for path in places(schema):
        if path[-2:-1] == ("properties",):
            node = schema
            for step in path:
                node = node[step]
            if node is not True:
                target = schema["$defs"].get(node.get("$ref", "").rpartition("/")[2], {})
                assert "description" in node or "description" in target, path


def test_validate_and_run_print_each_fault_with_its_place(cli, stage):
    stage.write("seats: {a: }\nrounds:\n  - {id: one, ask: b, promt: '{{ nope }}'}\n", "bad.yaml")
    checked = cli("validate", "bad.yaml", "dual-llm", expect=2)
    assert checked.out == "dual-llm: valid\n"
    assert "bad.yaml:5:20: Unknown seat `b`.\n      - {id: one, ask: b," in checked.err
    assert "bad.yaml: 3 faults" in checked.err
    assert cli("run", "bad.yaml", expect=2).err.count("bad.yaml:5:") == 3
    assert not cli.home.exists()
