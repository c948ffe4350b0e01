"""Answering a gate with a real keyboard."""

import pytest

PROTOCOL = """
seats: {a: {}}
rounds:
  - {id: ask, ask: a, prompt: Ask., output: {type: array}, ledger: {question: {at: "", prefix: Q}}}
  - {id: clarify, prompt: Well?, gate: {choices: {answer: {about: question}}}}
"""


@pytest.mark.parametrize(
    ("keys", "answer"),
    [
        ("\x1b[200~first\rsecond\x1b[201~\r", "first\nsecond"),
        ("first\rsecond\r", "first\nsecond"),
        ("first\r\n\r\nsecond\r\n", "first\n\nsecond"),
        ("wrong\x15frst\x1b[D\x1b[D\x1b[Di\r", "first"),
        ("first \x1bdraft\r", "first draft"),
    ],
    ids=range(5),
)
def test_an_answer_is_what_was_typed_or_pasted(stage, cli, puppets, terminal, keys, answer):
    puppets({"a": [["say", '["Who?", "When?"]']]})
    screen = terminal("run", stage.write(PROTOCOL))
    for shown, typed in (("Your choice", "answer\r"), ("Q1:", keys), ("Q2:", "June\r")):
        screen.sees(shown)
        screen.child.send(typed)
    assert screen.ends() == 0
    entries = cli("show", "last", "--json").json["gates"][0]["entries"]
    assert [entry["answer"] for entry in entries] == [answer, "June"]
