"""Mistakes of type and spelling that would pass in silence, or show only after paid calls."""

import pytest

from protorun import InvalidFileError

OUTPUT = """{type: object, required: [ok, n, why], properties: {ok: {enum: [yes, no]},
      n: {type: integer}, why: {type: string}, points: {type: array, items: {type: string}}}}"""


def protocol(prompt="{{ said }}", more="", view="{from: say}", inputs="{}"):
    return f"""
    inputs: {inputs}
    seats: {{a: {{}}, b: {{}}}}
    rounds:
    - id: say
      ask: [a, b]
      prompt: Say.
      ledger: {{point: {{at: points}}}}
      output: {OUTPUT}
    - id: read
      ask: a
      sees: {{said: {view}}}
      prompt: "{prompt}"
      {more}
    """


def when(condition):
    return protocol(more=f'when: "{condition}"')


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (protocol(inputs="{s: {type: string, private-to: [a]}}"), "Did you mean `private_to`"),
        (protocol(inputs="{s: {type: string, privateTo: [a]}}"), "Did you mean `private_to`"),
        (protocol(inputs="{s: {type: string, private: [a]}}"), "Did you mean `private_to`"),
        (protocol(inputs="{s: {type: string, private_for: [a]}}"), "Did you mean `private_to`"),
        (protocol(inputs="{s: {type: string, visible_to: [a]}}"), "Did you mean `private_to`"),
        (when("rounds.say.output.ok is true"), "never equals true or false"),
        (protocol("{{ said | selectattr('output.ok') }}"), "true even when it is `no`"),
        (protocol(inputs="{s: {properties: {k: {private_to: [a]}}}}"), "hides nothing here"),
        (protocol(inputs="{s: {tpye: string}}"), "Did you mean `type`"),
        (protocol(inputs="{s: {type: string, defualt: x}}"), "Did you mean `default`"),
        (protocol(more="output: {properties: {k: {}}, wantd: [k]}"), "Did you mean `wanted`"),
        (protocol(more="validate: [{use: cites, on-fail: flag}]"), "Did you mean `on_fail`"),
        (protocol(view="{from: ledger, status: opne}"), "Did you mean `open`"),
        (protocol(view="{from: ledger, status: [disputed, opne]}"), "Did you mean `open`"),
        (protocol(view="{from: ledger, status: resolved}"), "Unknown status `resolved`"),
        (when("rounds.say.output.ok == true"), "never equals true or false"),
        (when("true != rounds.say.output.ok"), "never equals true or false"),
        (when("rounds.say.output.ok"), "true even when it is `no`"),
        (when("iteration > 0 and not rounds.say.output.ok"), "true even when it is `no`"),
        (when("rounds.say.output.ok in ['yse']"), "never `yse`"),
        (when("rounds.say.output.n == '3'"), "never equals text"),
        (when("rounds.say.output.n > '3'"), "`>` cannot take a number and text"),
        (protocol("{{ said | selectattr('output.ok', 'eq', true) }}"), "never equals"),
        (protocol("{% if said[0].output.ok == true %}{% endif %}"), "never equals"),
        (protocol("{{ 'Round ' + iteration }}"), "`+` cannot take text and a number"),
        (protocol("{{ said[0].output.why - 1 }}"), "`-` cannot take text and a number"),
    ],
    ids=range(26),
)
def test_it_is_found(faults, body, said):
    (problem,) = faults(body)
    assert said in str(problem) and problem.location


@pytest.mark.parametrize(
    "body",
    [
        protocol(inputs="{s: {type: string, private_to: [a], example: x, title: S}}"),
        protocol(view="{from: ledger, status: [open, resolved]}"),
        when("rounds.say.output.ok == 'yes' and rounds.say.output.n > 3"),
        when("rounds.say.output.why and rounds.say.output.n != none"),
        protocol("{% for v in said[0].output.values() if v != true and v != [] %}{% endfor %}"),
        protocol("{{ 'Round ' ~ iteration }} {{ '-' * iteration }} {{ said | length + 1 }}"),
    ],
    ids=range(6),
)
def test_a_correct_one_passes(faults, body):
    assert faults(body) == []


@pytest.mark.parametrize(
    ("template", "printed"),
    [
        ("{{ said | map(attribute='seat') }}", "['a', 'b']"),
        ("{{ 'x' ~ said | map(attribute='seat') | reverse }}", "x['b', 'a']"),
        ("{{ said | selectattr('seat', 'eq', 'b') | length }}", "1"),
        ("{{ 'some' if said | selectattr('seat', 'eq', 'c') else 'none' }}", "none"),
        ("{{ {'k': 1}.keys() }}", "['k']"),
        ("{{ said | selectattr('seat', 'eq', 'b') }}", '<quoted by="b" round="say">\nok: '),
    ],
)
def test_what_a_filter_selects_is_a_list(stage, template, printed):
    stage.run(protocol(template))
    assert stage.prompt("read.a").startswith(printed)


@pytest.mark.parametrize(
    "prompt", ["{{ said[0].output.n | length }}", "{{ said[0].output.why.upper }}{{ said }}"]
)
def test_validate_walks_the_protocol(stage, prompt):
    path = stage.write(protocol(prompt.replace("why.upper", "why.split()[0].upper")))
    with pytest.raises(InvalidFileError, match="the prompt of `read`") as caught:
        stage.runner().validate(path)
    assert "id: read" in caught.value.problems[0].location.text


@pytest.mark.parametrize(
    "body",
    [
        protocol("{{ said[0].output.why.split('|')[1] }}"),
        protocol("{{ said }} {{ inputs.n // 2 }}", inputs="{n: {}}"),
    ],
)
def test_what_only_placeholders_may_cause_is_a_warning(stage, body):
    (warning,) = stage.runner().validate(stage.write(body))
    assert warning.message.startswith("With placeholder replies")


@pytest.mark.parametrize("view", ["say, by: self", "say, by: others", "say, by: b", "notes"])
def test_both_orders_of_nothing_fails_validate_and_still_runs(stage, view):
    path = stage.write(protocol(more="both_orders: true", view=f"{{from: {view}}}"))
    with pytest.raises(InvalidFileError, match="the same twice"):
        stage.runner().validate(path)
    assert "the same twice" in stage.run(path).report()


@pytest.mark.parametrize("view", ["{from: say}", "{from: ledger}"])
def test_both_orders_of_two_seats_is_valid(stage, view):
    assert stage.runner().validate(stage.write(protocol(more="both_orders: true", view=view))) == []
