"""Giving a brief, and the mistakes that must stop a run before its first call."""

import pytest

ECHO = """
inputs:
  brief: {type: string, examples: [The example brief.]}
  depth: {type: integer, default: 1}
seats: {a: {}}
rounds:
  - {id: check, gate: {choices: [go], default: go}, when: inputs.depth == 1}
  - {id: say, ask: a, prompt: "{{ inputs.brief }}"}
"""


@pytest.fixture
def run(cli, server, stage):
    cli.use(server)
    path = stage.write(ECHO)
    return lambda *words, **options: cli("run", path, "--runtime", "openai:m", *words, **options)


@pytest.mark.parametrize(
    ("words", "stdin", "brief"),
    [
        (
            ("--brief", "Should we rename README.md or not"),
            None,
            "Should we rename README.md or not",
        ),
        (("--brief", "单体/微服务怎么选"), None, "单体/微服务怎么选"),
        (("--brief", "note.md"), None, "From a file."),
        (("--input", "brief=@note.md"), None, "From a file."),
        (("--brief", "-"), "From a pipe.", "From a pipe."),
        ((), "From a pipe.", "From a pipe."),
    ],
)
def test_ways_to_give_a_brief(run, cli, server, words, stdin, brief):
    (cli.folder / "note.md").write_text("From a file.")
    run("--yes", *words, stdin=stdin)
    assert [request.text for request in server.requests] == [brief]


def test_with_nobody_to_ask_the_example_runs_with_defaults_and_says_so(run, server):
    result = run("--json")
    assert "example brief" in result.err
    assert (server.requests[0].text, result.json["gates"][0]["by_default"]) == (
        "The example brief.",
        True,
    )


def test_a_terminal_is_asked_for_the_brief_and_at_the_gate(cli, server, stage):
    terminal = cli.use(server).in_terminal("run", stage.write(ECHO), "--runtime", "openai:m")
    terminal.expect("> ")
    terminal.send("First linx\x7fe.\nSecond line.\n\x04")
    terminal.expect("Your choice")
    terminal.sendline("og")
    terminal.expect("is not a choice")
    terminal.expect("Your choice")
    terminal.sendline("")
    terminal.expect("is finished")
    assert terminal.wait() == 0
    assert server.requests[0].text == "First line.\nSecond line."
    assert cli("show", "last", "--json").json["gates"][0]["by_default"] is False


@pytest.mark.parametrize(
    ("words", "stdin", "remedy"),
    [
        (("--brief", "  "), None, "The brief is empty"),
        ((), "", "The brief is empty"),
        (("--brief", "notes/plan.md"), None, "There is no file notes/plan.md"),
        (("--brief", "my plan.md"), None, "There is no file my plan.md"),
        (("--brief", "x", "--runtime", "a=opnai"), None, "Did you mean `openai`"),
        (("--brief", "x", "--runtime", "z=manual"), None, "the seat `z`"),
        (("--brief", "x", "--input", "dept=2"), None, "Did you mean `depth`"),
        (("--brief", "x", "--input", "depth=deep"), None, "must be a whole number"),
        (("--brief", "x", "--run-id", "../out"), None, "cannot be a run id"),
        (("--brief", "x", "-o", "missing/report.md"), None, "Create the folder"),
    ],
)
def test_a_mistake_costs_nothing_and_leaves_no_run(run, cli, server, words, stdin, remedy):
    result = run(*words, stdin=stdin, expect=2)
    assert remedy in result.err
    assert (result.out, server.requests, cli.home.exists()) == ("", [], False)


def test_a_missing_key_is_named(cli, server):
    config = cli.folder / "config.yaml"
    config.write_text(
        f"runtimes: {{acme: {{use: openai, base_url: '{server.url}', api_key_env: ACME_KEY}}}}"
    )
    result = cli(
        "--config", config, "run", "dual-llm", "--brief", "x", "--runtime", "acme", expect=2
    )
    assert "ACME_KEY" in result.err
    assert not server.requests


@pytest.mark.parametrize(
    "group", [(), ("round-table",), ("round-table", "round"), ("round-table", "session")]
)
def test_the_help_cuts_no_summary_short(cli, group):
    summaries = cli(*group, "--help").out.partition("Commands:")[2]
    assert summaries.strip().endswith(".") and "..." not in summaries
