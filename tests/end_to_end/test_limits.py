"""Past a limit, the installed command says so, within a gigabyte of memory."""

import json
import subprocess
import sys

import pytest

from protorun import InvalidFileError, UsageError, limits
from protorun.engine import walk
from protorun.engine.replies import call as calls
from protorun.engine.replies.extract import read_reply
from protorun.engine.rounds import ask
from protorun.language.schemas.validate import schema_faults

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
HEAD = "protorun: 1\nname: trial\ninputs: {brief: {type: string}}\nseats: {a: {}}\n"
PLAIN = HEAD + "rounds: [{id: r, ask: a, prompt: '{{ inputs.brief | quote }}'}]\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
RUNTIMES = """
from protorun import Reply, hookimpl

class Brief:
    def __init__(self, settings): ...
    async def complete(self, request):
        return Reply("Fine.")

class Endless(Brief):
    async def complete(self, request):
        pieces = []
        while True:
            pieces.append("and so on " * 100)
            request.stream(pieces[-1])

@hookimpl
def protorun_runtimes():
    return {"brief": Brief, "endless": Endless}
"""


def capped(cli, *arguments, stdin=subprocess.DEVNULL):
    import resource

    (cli.folder / "runtimes.py").write_text(RUNTIMES)
    done = subprocess.run(
        [cli.program, "--plugin", "runtimes.py", *arguments],
        cwd=cli.folder,
        env=cli.env,
        stdin=stdin,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert "Traceback" not in done.stderr and "MemoryError" not in done.stderr, done.stderr
    return done


@linux_only
def test_oversized_protocols_are_refused(cli):
    many = "rounds:\n" + "".join(
        f"- {{id: r{n}, ask: a, prompt: {{include: long.md}}}}\n" for n in range(2000)
    )
    (cli.folder / "long.md").write_text("x" * 1_000_000)
    cases = [
        (PLAIN + "#" * 2_000_000, "larger than the limit of 2 MB"),
        (LAUGHS, "expands to over 50,000 values"),
        (f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 9000}]", "expands to over 2,000,000 characters"),
        ("a: " + "[" * 500 + "]" * 500, "nested over 64 deep"),
        (HEAD + many, "With all that it names, the protocol is over 2,000,000 characters"),
        (PLAIN.replace("quote }}", "quote }}" + "{{1}}" * 300_000), "limit of 200,000 characters"),
        (PLAIN.replace("quote }}", "quote }}" + "{{1}}" * 30_000), "limit of 30,000 tokens"),
    ]
    for number, (text, _) in enumerate(cases):
        (cli.folder / f"p{number}.yaml").write_text(text)
    done = capped(cli, "validate", *(f"p{number}.yaml" for number in range(len(cases))))
    assert done.returncode == 2
    assert [said for _, said in cases if said not in done.stdout + done.stderr] == []


@linux_only
def test_an_endless_brief_is_refused(cli):
    (cli.folder / "p.yaml").write_text(PLAIN)
    with open("/dev/zero", "rb") as endless:
        done = capped(cli, "run", "p.yaml", "--brief", "-", "--runtime", "brief", stdin=endless)
    assert (done.returncode, "larger than the limit of 64 MB" in done.stderr) == (2, True)


@linux_only
def test_the_longest_brief_is_sent_whole_and_a_longer_one_is_not_cut(cli):
    (cli.folder / "p.yaml").write_text(PLAIN)
    brief = ("⚡😀 Ship it? " * 500_000)[: limits.MAX_INPUT_CHARACTERS - 1] + "!"
    (cli.folder / "b.md").write_text(brief, "utf-8")
    run = ("run", "p.yaml", "--runtime", "brief", "--json", "--brief", "b.md")
    assert brief in json.loads(capped(cli, *run).stdout)["calls"][0]["messages"][0]["content"]
    done = capped(cli, *run, "--brief", "One more word.")
    assert (done.returncode, "over 5,000,000 characters" in done.stderr) == (2, True)


@linux_only
@pytest.mark.parametrize("runtime", ["endless", "program"])
def test_a_runtime_that_never_ends_is_stopped(cli, runtime):
    (cli.folder / "p.yaml").write_text(PLAIN)
    (cli.folder / "c.yaml").write_text("runtimes: {program: {use: command, command: [yes]}}")
    done = capped(cli, "--config", "c.yaml", "run", "p.yaml", "--brief", "x", "--runtime", runtime)
    assert (done.returncode, "reply is over 2,000,000 characters" in done.stderr) == (1, True)


def round_with(output):
    return f"seats: {{a: {{}}}}\nrounds: [{{id: r, ask: a, prompt: Go., repairs: 0, output: {json.dumps(output)}}}]\n"


def test_a_long_reply_is_not_recorded_whether_a_runtime_or_a_person_brings_it(stage):
    long = "x" * (limits.MAX_REPLY_CHARACTERS + 1)
    stage.script({"a": long})
    record = stage.run(round_with({}))
    assert ("reply is over" in record.error, record.calls) == (True, [])
    waiting = stage.load(stage.run(round_with({}), runtime="manual").run)
    with pytest.raises(UsageError, match="reply is over"):
        waiting.reply(long)


def test_inputs_are_bounded_together_and_in_depth(stage):
    protocol = "inputs: {a: {type: string}, b: {}}\n" + round_with({})
    with pytest.raises(UsageError, match="With `b`, the inputs are over"):
        stage.run(protocol, {"a": "x" * 3_000_000, "b": ["x" * 3_000_000]})
    with pytest.raises(UsageError, match="nested over 64 deep"):
        stage.run(protocol, {"a": "x", "b": json.loads("[" * 65 + "]" * 65)})
    with pytest.raises(UsageError, match="not text or JSON data"):
        stage.run(protocol, {"a": "x", "b": float("inf")})


def test_a_run_stops_at_its_most_calls(stage, monkeypatch):
    monkeypatch.setattr(calls, "MAX_CALLS_PER_RUN", 3)
    loop = "{id: loop, repeat: {max: 9}, rounds: [{id: r, ask: a, prompt: Go.}]}"
    record = stage.run(f"seats: {{a: {{}}}}\nrounds: [{loop}]\n")
    assert ("at most 3 calls" in record.error, len(stage.requests)) == (True, 3)


def test_loops_that_make_no_call_are_stopped_too(stage, monkeypatch):
    monkeypatch.setattr(walk, "MAX_PASSES_PER_RUN", 30)
    skipped = "{id: r, ask: a, prompt: Go., when: iteration < 0}"
    inner = f"{{id: inner, repeat: {{max: 99}}, rounds: [{skipped}]}}"
    outer = f"{{id: outer, repeat: {{max: 99}}, rounds: [{inner}]}}"
    assert "at most 30 passes" in stage.run(f"seats: {{a: {{}}}}\nrounds: [{outer}]\n").error


def test_a_round_that_cannot_finish_makes_no_call(stage, monkeypatch):
    monkeypatch.setattr(ask, "MAX_CALLS_PER_RUN", 30)
    fan_out = "{id: r, ask: a, for_each: range(6), prompt: '{{ item }}'}"
    record = stage.run(f"seats: {{a: {{replicas: 6}}}}\nrounds: [{fan_out}]\n")
    assert ("more than the 30 calls" in record.error, stage.requests) == (True, [])


@linux_only
@pytest.mark.parametrize("key", ["preamble", "prompt"])
def test_a_crowd_with_long_prompts_makes_no_call(cli, key):
    texts = {"preamble": "Hello.", "prompt": "Go.", key: "{{ 'x' * 9000000 }}"}
    (cli.folder / "crowd.yaml").write_text(
        "protorun: 1\nname: trial\nseats: {a: {replicas: 1000}}\n"
        f'preamble: "{texts["preamble"]}"\nrounds: [{{id: r, ask: a, prompt: "{texts["prompt"]}"}}]'
    )
    done = capped(cli, "run", "crowd.yaml", "--runtime", "brief", "--json")
    assert "over 100,000,000 characters" in done.stderr and json.loads(done.stdout)["calls"] == []


@pytest.mark.skipif(sys.platform == "win32", reason="the time limit needs signals")
def test_a_long_reply_against_a_short_schema_has_the_time_limit_too(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCHEMA_SECONDS", 0.1)
    schema = {"type": "array", "items": {"allOf": [{"minimum": 0}] * 300}}
    assert "takes over 0.1 s" in read_reply(json.dumps([0] * 45_000), "stop", schema).faults[0]


def multiplying(keyword):
    def level(number):
        below = {"$ref": f"#/$defs/d{number + 1}"}
        if keyword == "properties":
            return {"type": "object", "properties": dict.fromkeys("abcdefghij", below)}
        return {keyword: [below] * 10}

    levels = {f"d{number}": level(number) for number in range(11)}
    return {"$ref": "#/$defs/d0", "$defs": {**levels, "d11": {"type": "integer"}}}


@pytest.mark.skipif(sys.platform == "win32", reason="the time limit needs signals")
@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"x": {"pattern": "^(a+)+$"}}},
        {"patternProperties": {"^(a+)+$": {}}},
    ],
    ids=range(2),
)
def test_a_schema_that_takes_for_ever_is_a_fault(stage, monkeypatch, schema):
    monkeypatch.setattr(limits, "MAX_SCHEMA_SECONDS", 0.05)
    stage.respond = lambda _: {"x": "a" * 60 + "!", "a" * 60 + "!": 1}
    assert "takes over 0.05 s to check" in stage.run(round_with(schema)).error


def test_a_recursive_schema_is_not_spelt_out_in_the_prompt(stage):
    stage.respond = lambda _: {}
    tree = {"type": "object", "properties": {name: {"$ref": "#"} for name in "abcdefghij"}}
    assert stage.run(round_with(tree)).status == "completed"
    assert len(stage.prompt("r.a")) < 10_000


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"$ref": "#"}, "leads nowhere"),
        ({"allOf": [{"$ref": "#"}]}, "round in a circle"),
        ({"$defs": {"a": {"not": {"$ref": "#/$defs/a"}}}}, "round in a circle"),
        ({"$ref": "#/default", "default": {"type": 5}}, "leads nowhere"),
        (multiplying("anyOf"), "expand to over 50,000 parts"),
        (multiplying("properties"), "expand to over 50,000 parts"),
        ({"pattern": "a{99999999999999}"}, "is not a 'regex'"),
        ({"pattern": "(" * 5000}, "is not a 'regex'"),
    ],
    ids=range(8),
)
def test_a_schema_that_cannot_work_is_refused_before_any_call(stage, schema, said):
    with pytest.raises(InvalidFileError, match=said):
        stage.run(round_with(schema))


def test_a_tree_may_refer_to_itself(stage):
    tree = {"type": "object", "properties": {"not": {"items": {"$ref": "#"}}}}
    stage.script({"a": {"not": [{"not": []}]}})
    assert stage.run(round_with(tree)).turns[0].output == {"not": [{"not": []}]}


def test_a_number_too_large_to_divide_is_a_fault():
    assert "cannot be checked" in str(schema_faults(10**400, {"multipleOf": 0.5})[0])
