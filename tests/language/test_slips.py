"""Mistakes that JSON Schema allows, and that used to be found only by paying for calls."""

import pytest

from protorun import InvalidFileError


def rating(output, judge="{use: median, from: rate, field: rating}"):
    return f"""
    seats: {{a: {{}}}}
    rounds:
      - {{id: rate, ask: a, prompt: Rate., output: {output}}}
      - {{id: score, judge: {judge}}}
    """


NUMBER = "{type: object, properties: {rating: {type: integer}}}"


@pytest.mark.parametrize(
    ("protocol", "complaint"),
    [
        (rating("{required: [ratings], properties: {rating: {}}}"), "Did you mean `rating`"),
        (
            rating("{required: [why], properties: {rating: {}}, additionalProperties: false}"),
            "`why` is required",
        ),
        (rating("{properties: {rating: {type: array, min_items: 1}}}"), "Did you mean `minItems`"),
        (rating("{properties: {rating: {minimum: 5, maximum: 1}}}"), "Nothing can meet both"),
        (rating(NUMBER, "{use: median, from: rate}"), "the whole reply is never one"),
        (
            rating("{type: object, properties: {rating: {enum: [low, high]}}}"),
            "`rating` is never one",
        ),
    ],
)
def test_a_slip_is_found_before_any_call(stage, protocol, complaint):
    with pytest.raises(InvalidFileError, match=complaint):
        stage.start(protocol)


@pytest.mark.parametrize(
    "protocol",
    [
        rating(NUMBER),
        rating("{type: integer}", "{use: median, from: rate}"),
        rating(
            "{required: [rating, why], properties: {rating: {enum: [1, 2]}}, x-item: 1, minProperties: 1}"
        ),
    ],
)
def test_a_correct_schema_passes(stage, protocol):
    assert stage.start(protocol).record.protocol == "trial"


@pytest.mark.parametrize(
    "prompt",
    ['Well? {# {% include "old.md" %} #}', '{% raw %}{% include "old.md" %}{% endraw %}', """{{ '{% include "old.md" %}' }}"""],
)  # fmt: skip
def test_an_include_that_is_only_written_about_names_no_file(stage, prompt):
    record = stage.run(
        f"seats: {{a: {{}}}}\nrounds:\n  - id: say\n    ask: a\n    prompt: |\n      {prompt}"
    )
    assert record.status == "completed"
