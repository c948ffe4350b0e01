"""Seats played by pasting into chat windows."""

import json

VOTE = """
seats: {a: {system: You are A.}, b: {}}
rounds:
  - id: vote
    ask: [a, b]
    prompt: Vote now.
    output: {type: object, required: [answer], properties: {answer: {enum: [yes, no]}, why: {type: string}}}
"""


def test_replies_by_file_get_the_same_checks(cli, stage):
    cli("run", stage.write(VOTE), "--runtime", "manual", expect=3)
    prompt = cli("prompt", "last", "--to", "a").out
    assert prompt.startswith("You are A.\n\nVote now.")
    assert '"yes" | "no"' in prompt
    (cli.folder / "reply.txt").write_text('Sure!\n```json\n{"answer": "yes"}\n```')
    assert "--to" in cli("reply", "last", "reply.txt", expect=2).err
    cli("reply", "last", "reply.txt", "--to", "vote.a/1", expect=3)
    rejected = cli("reply", "last", "-", stdin='{"answer": "maybe"}', expect=3)
    assert 'answer: cannot be "maybe"' in rejected.err
    record = cli("reply", "last", "-", "--json", stdin='{"answer": "no"}').json
    assert [
        (turn["runtime"], turn["output"]["answer"], turn["repairs"]) for turn in record["turns"]
    ] == [
        ("manual", "yes", 0),
        ("manual", "no", 1),
    ]


def test_a_long_line_pasted_in_a_terminal_arrives_whole(cli, stage, server):
    seats = ("--runtime", "a=manual", "--runtime", "b=openai:m")
    terminal = cli.use(server).in_terminal("run", stage.write(VOTE), *seats)
    terminal.expect("You are A.")
    terminal.expect("\n> ")
    reply = json.dumps({"answer": "no", "why": "因为 " * 2000}, ensure_ascii=False)
    terminal.delaybeforesend = None
    for start in range(0, len(reply), 200):
        terminal.send(reply[start : start + 200])
        terminal.read_nonblocking(10_000, timeout=60)
    terminal.send("\n.\n")
    terminal.expect("is finished")
    assert terminal.wait() == 0
    assert cli("show", "last", "--json").json["turns"][0]["output"] == json.loads(reply)
