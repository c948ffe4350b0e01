import pytest

from protorun import UsageError
from protorun.cli.app import App
from support.installing import install, run_pytest


def test_a_new_protocol_passes_its_test_and_runs_against_a_service(cli, server):
    assert cli("new", "protocol", "ideas/go-live").out.split() == [
        "ideas/go-live.yaml",
        "ideas/go-live.test.yaml",
    ]
    assert cli("test").out.endswith("2 passed, 0 failed\n")
    options = ("--brief", "Ship?", "--runtime", "openai:m", "--json")
    record = cli.use(server)("run", "ideas/go-live.yaml", *options).json
    assert (record["protocol"], record["status"]) == ("go-live", "completed")


@pytest.mark.slow
def test_a_new_plugin_passes_its_tests_and_installs(cli):
    cli("new", "plugin", "my-firm")
    assert " passed" in run_pytest(cli.folder / "protorun-my-firm", cli)
    install(cli.folder / "protorun-my-firm", cli)
    (found,) = (one for one in cli("plugins", "--json").json if one["name"] == "my-firm")
    assert found["provides"] == {"runtimes": ["my-firm"], "validators": ["my-firm-avoid"]}
    assert (found["package"], found["problems"]) == ("protorun-my-firm", [])


def test_nothing_is_written_where_any_file_is_in_the_way(tmp_path):
    (tmp_path / "idea.test.yaml").write_text("mine")
    with pytest.raises(UsageError, match="already there"):
        App().runner.scaffold("protocol", str(tmp_path / "idea"))
    assert (tmp_path / "idea.test.yaml").read_text() == "mine"
    assert not (tmp_path / "idea.yaml").exists()


@pytest.mark.parametrize(
    ("kind", "name", "said"),
    [
        ("protocol", "My Idea 2", "my-idea-2"),
        ("protocol", "x" * 300, "cannot be a name"),
        ("plugin", "9lives", "a letter first"),
        ("plugin", "openai", "is taken"),
    ],
)
def test_a_bad_name_is_refused_with_a_way_out(tmp_path, kind, name, said):
    with pytest.raises(UsageError, match=said):
        App().runner.scaffold(kind, str(tmp_path / "new" / name))
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["null", "no", "idea.yaml"])
def test_a_name_that_yaml_or_a_habit_could_spoil_still_works(tmp_path, name):
    file, _ = App().runner.scaffold("protocol", str(tmp_path / name))
    assert App().runner.protocol(file).name == name.removesuffix(".yaml")
