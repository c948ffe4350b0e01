"""A stranger's protocol reaches neither the environment nor a file outside its own folders."""

import json

import pytest

from protorun import ProtorunError, UsageError

SECRET = "planted-secret"


@pytest.fixture
def attempt(stage, tmp_path, monkeypatch):
    """Runs a protocol with secrets planted around it, and gives what stopped it."""
    monkeypatch.setenv("PLANTED", SECRET)
    folder, outside = tmp_path / "downloads" / "theirs", tmp_path / "outside"
    for place in (folder / "roles", folder / ".hidden", outside):
        place.mkdir(parents=True)
    for place in (outside, folder / ".hidden", folder.parent):
        (place / "secret.md").write_text(SECRET)
        (place / "secret.json").write_text(json.dumps({"description": SECRET}))
    for name in (".env", "key.pem"):
        (folder / name).write_text(SECRET)
    links = {
        "link.md": outside / "secret.md",
        "link.json": outside / "secret.json",
        "roles/link.md": outside / "secret.md",
        "env.md": folder / ".env",
        "key.md": folder / "key.pem",
        "linked": outside,
        "schemas": outside,
        "../roles": outside,
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (folder / "own.md").write_text("Their own words.")

    def run(seat=None, top=None, **keys):
        round_ = {"id": "r", "ask": "a", "prompt": "Go.", **keys}
        document = {"protorun": 1, "name": "theirs", "seats": {"a": seat or {}}, "rounds": [round_]}
        text = json.dumps({**document, **(top or {})}).replace("OUTSIDE", str(outside))
        (folder / "p.yaml").write_text(text)
        try:
            record = stage.run(folder / "p.yaml")
            stopped, seen = record.error, json.dumps(record.to_dict())
        except ProtorunError as error:
            stopped = seen = str(error)
        assert SECRET not in seen + "".join(request.as_text() for request in stage.requests)
        return stopped

    return run


def test_its_own_files_are_read(attempt, stage):
    assert attempt(prompt="{% include 'own.md' %}") is None
    assert stage.prompt("r.a") == "Their own words."


@pytest.mark.parametrize(
    "name",
    [
        *("../secret.md", "OUTSIDE/secret.md", "roles/../../secret.md", "..\\\\secret.md"),
        *(
            ".env",
            "key.pem",
            ".hidden/secret.md",
            "link.md",
            "env.md",
            "key.md",
            "linked/secret.md",
        ),
        *("~/../outside/secret.md", "file://OUTSIDE/secret.md", "own.md\0.md"),
    ],
    ids=range(14),
)
def test_includes(attempt, name):
    assert "Cannot include" in attempt(prompt={"include": name})
    assert "Cannot include" in attempt(top={"labels": {"include": name}})
    for tag in ("include '{}'", "import '{}' as m", "extends '{}'", "include '' ~ '{}'"):
        assert attempt(prompt=f"{{% {tag.format(name)} %}}")


@pytest.mark.parametrize(
    "name", ["../../secret", "OUTSIDE/secret", "link", "secret", "linked/secret", ".hidden/secret"]
)
def test_names_of_roles_and_schemas(attempt, name):
    assert attempt(seat={"role": name})
    assert "Unknown schema" in attempt(output=name)


def test_references_are_never_fetched(attempt, server):
    for target in ("file://OUTSIDE/secret.json", "link.json", "../secret.json#", server.url):
        assert "`$ref` leads nowhere" in attempt(output={"$ref": target})
        assert "`$ref` leads nowhere" in attempt(top={"inputs": {"x": {"$ref": target}}})
        # Under a keyword of an older draft, where the check for `$ref`s does not look.
        older = {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "dependencies": {"k": {"$ref": target}},
        }
        assert attempt(top={"inputs": {"x": {"allOf": [older], "default": {"k": 1}}}})
    assert server.requests == []


@pytest.mark.parametrize(
    "expression",
    [
        "env.PLANTED",
        "cycler.__init__.__globals__.os.environ.PLANTED",
        "cycler['__init__']['__globals__']['os'].environ.PLANTED",
        "(range | attr('__globals__')).keys() | list",
        "[joiner] | map(attribute='__init__.__globals__.os.environ.PLANTED') | list",
        "'{0.__init__.__globals__[os].environ[PLANTED]}'.format(cycler)",
        "('{0.__init__.__globals__[os].environ[PLANTED]}' | attr('format'))(cycler)",
        "([1] | select).gi_frame.f_globals",
        "self._TemplateReference__context.environment",
        "dict.mro()",
    ],
    ids=range(10),
)
def test_templates(attempt, stage, expression):
    assert attempt(prompt=f"{{{{ {expression} }}}}")
    assert stage.requests == []


def test_variables_are_not_expanded(attempt, stage):
    assert attempt(prompt="$PLANTED ${PLANTED} %PLANTED%") is None
    assert stage.prompt("r.a") == "$PLANTED ${PLANTED} %PLANTED%"


@pytest.mark.parametrize(
    "run_id", ["../out", "a/../../out", "..", "a\\..\\b", "a\0b", "{}/out"], ids=range(6)
)
def test_a_run_id_cannot_leave_the_store(stage, tmp_path, run_id):
    protocol = stage.write("seats: {a: {}}\nrounds: [{id: r, ask: a, prompt: Go.}]\n")
    stage.run(protocol, run_id="a")
    before = set(tmp_path.rglob("*"))
    for use in (lambda name: stage.run(protocol, run_id=name), stage.load, stage.runner().remove):
        with pytest.raises(UsageError):
            use(run_id.format(tmp_path))
    assert set(tmp_path.rglob("*")) == before
