import errno
import json
import stat
from pathlib import Path

import pytest

from protorun.text.files import write_atomically

TALK = """
    seats: {a: {}}
    rounds: [{id: talk, ask: a, prompt: Talk.}]
"""


def test_the_extension_picks_the_format(stage, cli):
    record = stage.run(TALK)
    for name, start in (("a.HTML", "<!doctype html>"), ("a.csv", "\ufefftype,id,"), ("a.md", "# ")):
        assert cli("export", "last", "-o", name).out == ""
        assert (cli.folder / name).read_text(encoding="utf-8").startswith(start)
    cli("export", "last", "-o", "a.md", "--format", "json")
    assert json.loads((cli.folder / "a.md").read_text()) == record.to_dict()


def test_a_dash_is_standard_output(stage, cli):
    record = stage.run(TALK)
    assert cli("export", "last", "--format", "json", "-o", "-").json == record.to_dict()
    assert not (cli.folder / "-").exists()


@pytest.mark.parametrize(("name", "said"), [("a.pdf", ".html"), ("nowhere/a.html", "folder")])
def test_a_bad_destination_is_refused_before_any_call(stage, cli, server, name, said):
    arguments = ("run", stage.write(TALK), "--runtime", "openai:model", "-o", name)
    assert said in cli.use(server)(*arguments, expect=2).err
    assert server.requests == []


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    path = tmp_path / "out" / "report.html"
    path.parent.mkdir()
    path.write_text("old")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, "new")
    assert [(one.name, one.read_text()) for one in path.parent.iterdir()] == [
        ("report.html", "old")
    ]


def test_a_private_file_stays_private(tmp_path):
    path = Path(tmp_path, "report.html")
    path.touch(mode=0o600)
    write_atomically(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)
