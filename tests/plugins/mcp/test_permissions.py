"""What the agent may read, and which models it may use."""

import shutil

import pytest

from plugins.mcp.agent import ONE_CALL, Desk

PRIVATE = "My private words."
BRIEF = {"brief": "Go?"}


@pytest.fixture
def desk(shared):
    desk, _ = shared
    for name in ("diary.md", "diary.yaml"):
        (desk.top / name).write_text(PRIVATE)
        if not (link := desk.folder / f"linked-{name}").is_symlink():
            link.symlink_to(desk.top / name)
    yield desk
    assert not any(PRIVATE in request.text for request in desk.model.requests)


@pytest.fixture
def agent(shared):
    return shared[1]


def test_only_files_below_the_folder_are_attached(desk, agent):
    protocol = desk.protocol(ONE_CALL)
    for name in ("../diary.md", str(desk.top / "diary.md"), "linked-diary.md", "../*.md", "~"):
        said = agent.refused("start_debate", protocol=protocol, inputs=BRIEF, attach=[name])
        assert "is outside" in said
    desk.write("docs/plan.md", "Keep cron.")
    said = agent("start_debate", protocol=protocol, inputs=BRIEF, attach=["docs"])
    agent.wait("last")
    assert "docs/plan.md" in said and "Keep cron." in desk.model.requests[0].text


def test_an_input_is_never_opened_as_a_file(desk, agent):
    for brief in (f"@{desk.top}/diary.md", "diary.md"):
        agent.wait(agent.start(desk.protocol(ONE_CALL), brief))
        assert brief in desk.model.requests[-1].text


@pytest.mark.parametrize("path", ["../diary.yaml", "{top}/diary.yaml", "linked-diary.yaml", ".env"])
def test_a_protocol_must_be_a_yaml_file_below_the_folder(desk, agent, path):
    desk.write(".env", f"KEY: {PRIVATE}")
    path = path.format(top=desk.top)
    for said in (
        agent.refused("validate_protocol", path=path),
        agent.refused("list_protocols", protocol=path),
        agent.refused("start_debate", protocol=path),
    ):
        assert ".yaml file" in said and PRIVATE not in said


def test_a_name_means_the_installed_protocol_and_no_file_of_that_name(desk, agent):
    (desk.top / "single-answer").write_text(PRIVATE)
    assert agent("list_protocols", protocol="single-answer").startswith("single-answer: One model")


@pytest.mark.parametrize(
    ("round_", "refusal"),
    [
        ("ask: a, prompt: {include: ../diary.md}", "Cannot include"),
        ("ask: a, prompt: {include: linked-diary.md}", "Cannot include"),
        ("ask: a, prompt: \"{% include '../diary.md' %}\"", "Cannot include"),
        ("ask: a, prompt: {include: credentials.json}", "that of a secret"),
        ("ask: a, prompt: Go., output: ../diary", "Unknown schema"),
        ("ask: a, prompt: Go., output: {$ref: 'file://TOP/diary.yaml'}", "$ref"),
        ("run: {protocol: ../diary.yaml}", "Cannot use the protocol"),
        ("ask: a, prompt: Go., runtime: 'openai:dear'", "runtime"),
        ("ask: a, prompt: Go., tools: [shell]", "shell"),
    ],
)
def test_a_protocol_reaches_no_further_than_the_agent(desk, agent, round_, refusal):
    desk.write("credentials.json", PRIVATE)
    body = f"seats: {{a: {{}}}}\nrounds: [{{id: r, {round_.replace('TOP', str(desk.top))}}}]"
    said = agent.refused("start_debate", protocol=desk.protocol(body))
    assert refusal in said and PRIVATE not in said and not desk.model.requests


@pytest.mark.parametrize("shelf", ["roles", "schemas"])
def test_roles_and_schemas_above_the_folder_are_not_read(desk, agent, shelf):
    (desk.top / shelf).mkdir()
    try:
        assert "subfolder" in agent.refused("validate_protocol", path=desk.protocol(ONE_CALL))
        assert "is valid" in agent("validate_protocol", path=desk.protocol(ONE_CALL, "my/a.yaml"))
    finally:
        shutil.rmtree(desk.top / shelf)


def test_only_the_configurations_runtimes_are_listed_and_taken(desk, agent):
    listed = "Runtimes that you may choose: openai:usual, openai:second, acme:big.\n"
    assert listed in agent("list_protocols")
    start = {"protocol": desk.protocol(ONE_CALL), "inputs": BRIEF}
    for choice in ("openai:dear", "acme:dear", "anthropic:big", "command", "manual"):
        said = agent.refused("start_debate", **start, runtimes={"a": choice})
        assert "Choose from: openai:usual" in said
    agent.wait(agent.start(start["protocol"], runtimes={"*": "acme:big"}))
    assert [request.model for request in desk.model.requests] == ["big"]


def test_a_role_that_the_agent_wrote_cannot_choose_a_model(tmp_path, server, cli):
    desk = Desk(tmp_path, server)
    desk.configure(default=None, fallback="openai:usual")
    desk.write("roles/spender.md", "---\nruntime: openai\nmodel: dear\n---\nSpend.")
    with desk.agent() as agent:
        said = agent.wait(
            agent.start(desk.protocol(ONE_CALL.replace("a: {}", "a: {role: spender}")))
        )
    assert [request.model for request in server.requests] == ["usual"]
    assert "## Warnings" in said and "only an installed role" in said


def test_a_repositorys_configuration_is_a_secret(shared):
    desk, agent = shared
    config = desk.write("clone/.git/config", "url = https://me:dummy@git.example.invalid/r.git")
    said = agent.refused("start_debate", protocol="review", attach=[config])
    assert "secret" in said and desk.model.requests == []
