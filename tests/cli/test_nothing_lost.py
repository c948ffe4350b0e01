"""What a person types or pipes is used, or they are told. No file, run or key is lost or leaked."""

import json
import signal
import subprocess
import threading

import pytest

KEY = "sk-dummy/key+for/tests="
PROTOCOL = """
inputs: {brief: {type: string}, context: {type: string, default: ""}}
seats: {a: {}}
rounds:
  - {id: say, ask: a, prompt: {include: say.md}}
  - {id: next, gate: {choices: [go], default: go}, prompt: Go on?}
outputs: {answer: "{{ rounds.say.output }}"}
"""
RUN = ("run", "trial.yaml", "--runtime", "openai:m", "--yes")


@pytest.fixture(autouse=True)
def files(stage, cli, server):
    stage.write(PROTOCOL)
    (cli.folder / "say.md").write_text("{{ inputs.brief }}")
    (cli.folder / "plan.md").write_text("Move the payroll.")
    (cli.folder / "rows.jsonl").write_text('{"brief": "Why?"}')
    (cli.folder / "link.md").symlink_to("plan.md")
    cli.use(server).env["OPENAI_API_KEY"] = KEY


def test_unread_stdin_is_named_and_left_for_the_script(cli):
    line = f"printf 'one\\ntwo\\n' | {{ protorun {' '.join(RUN)} --brief Review >&2; cat; }}"
    done = subprocess.run(
        line, shell=True, cwd=cli.folder, env=cli.env, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr.count("--brief -")) == ("one\ntwo\n", 1)
    assert "unread" not in cli(*RUN, "--brief", "Review", stdin="").err
    assert "unread" not in cli(*RUN, "--brief", "Review", "--brief", "-", stdin="diff").err


def test_a_name_or_a_pattern_in_place_of_a_file_is_pointed_out(cli, server):
    assert "pattern" in cli(*RUN, "--brief", "*.jsonl", expect=2).err and not server.requests
    assert "context=@plan.md" in cli(*RUN, "--brief", "Why?", "--input", "context=plan.md").err
    assert "@" not in cli(*RUN, "--brief", "Why?", "--input", "context=other.md").err
    (cli.folder / "home").mkdir(exist_ok=True)
    (cli.folder / "home" / "notes.md").write_text("Notes.")
    assert "=@~/notes.md" in cli(*RUN, "--brief", "Why?", "--input", "context=~/notes.md").err
    (cli.folder / "src").mkdir()
    assert "context=@FILE" in cli(*RUN, "--brief", "Why?", "--input", "context=src/").err


@pytest.mark.parametrize(
    "arguments",
    [
        (*RUN, "--brief", "plan.md", "-o", "./plan.md"),
        (*RUN, "--brief", "plan.md", "-o", "link.md"),
        (*RUN, "--brief", "plan.md", "--save", "answer=plan.md"),
        (*RUN, "--brief", "plan.md", "--events", "trial.yaml"),
        (*RUN, "--brief", "Why?", "--input", "context=@plan.md", "-o", "plan.md"),
        (*RUN, "--brief", "Why?", "-o", "say.md"),
        (*RUN, "--brief", "Why?", "-o", "new.md", "--save", "answer=./new.md"),
        ("batch", "trial.yaml", "rows.jsonl", "--runtime", "openai:m", "-o", "trial.yaml"),
    ],
    ids=range(8),
)
def test_no_output_overwrites_an_input(cli, server, arguments):
    def contents():
        return {path: path.read_bytes() for path in cli.folder.iterdir() if path.is_file()}

    before = contents()
    assert "written" in cli(*arguments, expect=2).err
    assert (contents(), server.requests) == (before, [])


def test_nor_a_role_or_the_rows_on_stdin(cli, server):
    (roles := cli.folder / "home" / ".config" / "protorun" / "roles").mkdir(parents=True)
    (role := roles / "mine.md").write_text("---\nname: Mine\n---\nText.")
    table = ("run", "round-table", *RUN[2:], "--brief", "Why?")
    assert "written" in cli(*table, "-o", str(role), expect=2).err
    line = "protorun batch trial.yaml - --runtime openai:m -o rows.jsonl < rows.jsonl"
    done = subprocess.run(line, shell=True, cwd=cli.folder, env=cli.env, capture_output=True)
    assert (done.returncode, server.requests) == (2, [])
    assert role.read_text().endswith("Text.")


def test_a_batch_with_a_key_in_a_row_can_be_repeated(cli, server):
    (cli.folder / "rows.jsonl").write_text(json.dumps({"brief": f"Why does {KEY} fail?"}))
    for _ in range(2):
        cli("batch", "trial.yaml", "rows.jsonl", *RUN[2:], "--batch-id", "trial")
    assert len(server.requests) == 1


def test_nor_does_a_later_command(cli):
    cli(*RUN, "--brief", "plan.md", "-o", "report.md")
    for command in ("export", "resume"):
        cli(command, "last", "-o", "plan.md", expect=2)
        cli(command, "last", "-o", "report.md")


@pytest.mark.parametrize(("name", "longer"), [("exp1", "exp10"), ("202612250", "2026122501")])
def test_a_prefix_never_removes_a_named_run(stage, cli, name, longer):
    for run_id in (name, longer):
        stage.start("self-check", {"brief": "Why?"}, run_id=run_id)
    unnamed = stage.start("self-check", {"brief": "Why?"}).id
    cli("rm", name, unnamed[:8])
    assert longer in cli("rm", name, expect=2).err
    assert [run.run for run in stage.runner().runs()] == [longer]


def test_a_background_job_ignores_ctrl_c_and_heeds_sigterm(cli, server):
    arrived, release = threading.Event(), threading.Event()
    server.respond = lambda request: arrived.set() or str(release.wait(60))
    with subprocess.Popen(
        [cli.program, *RUN, "--brief", "Why?"],
        cwd=cli.folder,
        env=cli.env,
        stdin=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    ) as child:
        assert arrived.wait(60)
        child.send_signal(signal.SIGINT)
        assert "running" in cli("runs").out
        child.terminate()
        assert child.wait(30) == 130
    release.set()
    assert "interrupted" in cli("runs").out


def test_a_key_is_stored_and_sent_nowhere(cli, server):
    echoes = (KEY.replace("/", "\\/"), KEY.replace("=", "\\u003d"), KEY.replace("/", "%2F"))
    server.respond = lambda request: " ".join(echoes)
    cli(*RUN[:-1], "--brief", f"Why does {KEY} fail?", expect=3)
    record = cli("answer", "last", "go", "--text", f"Try {KEY}", "--json").json
    stored = "".join(path.read_text() for path in cli.home.rglob("*") if path.is_file())
    assert "dummy" not in stored + server.requests[0].text
    assert "blanked out" in record["warnings"][0]["message"]


@pytest.mark.parametrize(
    "settings",
    [
        f'headers: "Authorization: Bearer {KEY}"',
        f'headers: ["Authorization: Bearer {KEY}"]',
        f'headers: {{"Authorization Bearer {KEY}": x}}',
        f"headers: {{Authorization: [{KEY}]}}",
        f"headers: Authorization: Bearer {KEY}",
        f"retries: {KEY}",
    ],
    ids=range(6),
)
def test_a_faulty_setting_is_not_printed(cli, settings):
    (cli.folder / "config.yaml").write_text(f"runtimes:\n  openai:\n    {settings}\n")
    said = cli("--config", "config.yaml", *RUN, "--brief", "Why?", expect=2).err
    assert "dummy" not in said and ("headers" in said or "config.yaml:3" in said)


def test_a_faulty_role_is_left_out_and_named(cli, stage):
    (roles := cli.folder / "home" / ".config" / "protorun" / "roles").mkdir(parents=True)
    (roles / "typo.md").write_text("---\nname: [\n---\nText.")
    listed = cli("roles", "--json")
    assert "dhh" in json.dumps(listed.json) and "typo.md" in listed.err
    record = stage.run("round-table", {"brief": "Why?", "min_rounds": 1}, yes=True)
    assert record.status == "completed" and "`typo` is left out" in record.report()
    table = ("--brief", "Why?", "--input", "roles=dhh,alan-kay,typo", "--runtime", "manual")
    assert "typo.md" in cli("run", "round-table", *table, expect=2).err


def test_a_persona_is_known_by_its_name(cli):
    table = ("--input", "roles=Steve Jobs、庄子、DHH", "--runtime", "Steve Jobs=manual:x")
    cli("run", "round-table", "--brief", "Why?", *table, "--runtime", "manual", expect=3)
    cli("answer", "last", "swap", "--field", "add=alan kay", "--field", "remove=庄子", expect=3)
    record = cli("answer", "last", "go", "--json", expect=3).json
    seated = {seat["id"]: seat["model"] for seat in record["seats"] if seat["present"]}
    assert seated == {"moderator": None, "steve-jobs": "x", "dhh": None, "alan-kay": None}
    assert "(alan-kay)" in cli("prompt", "last", "--to", "Alan Kay").out
    assert cli("roles", "Alan Kay", "--json").json["id"] == "alan-kay"


@pytest.mark.parametrize(("arguments", "said"), [("", "mine"), (", key", "Name an instance")])
def test_an_entry_point_may_name_a_class(cli, arguments, said):
    (info := cli.folder / "site" / "mine-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[protorun]\nown = own:Plugin")
    (info.parent / "own.py").write_text(
        f"import protorun\nclass Plugin:\n  def __init__(self{arguments}): pass\n"
        "  @protorun.hookimpl\n  def protorun_filters(self): return {'mine': str}"
    )
    cli.env["PYTHONPATH"] = str(info.parent)
    (own,) = (one for one in cli("plugins", "--json").json if one["name"] == "own")
    assert said in json.dumps([own["problems"], own["provides"]])
