"""With `within`, nothing outside the folder is read."""

import pytest

from api.material.project import Project, names, reasons, require_git, texts
from protorun import Runner, UsageError

OUTSIDE = "It is a link that leads outside the folder."


@pytest.fixture(autouse=True)
def surroundings(project, tmp_path):
    project.write({"a.md": "Mine.", "src/b.py": "b = 1\n"})
    Project(tmp_path / "project-2").write({"diary.md": "Private."})
    (tmp_path / "home/diary.md").write_text("Private.")
    (project.path / "linked.md").symlink_to("../project-2/diary.md")
    (project.path / "linked").symlink_to("../project-2")


def gather(folder, *given, diff=None):
    return Runner().gather(given, diff, within=folder)


def refusal(folder, *given, diff=None):
    with pytest.raises(UsageError) as raised:
        gather(folder, *given, diff=diff)
    return raised.value


def test_paths_are_taken_from_the_folder_however_they_are_spelt(project, tmp_path):
    (tmp_path / "shortcut").symlink_to(project.path)
    for folder in (project.path, tmp_path / "shortcut"):
        for name in ("a.md", "src/../a.md", "../project/a.md", str(project.path / "a.md")):
            assert texts(gather(folder, name)) == {"a.md": "Mine."}
    (only,) = gather(project.path, "b=src/*.py").attachments
    assert (only.name, only.private_to) == ("src/b.py", ["b"])


@pytest.mark.parametrize(
    "name",
    [
        *("..", "../project-2/diary.md", "src/../../project-2", "a=../project-2/diary.md"),
        *("{top}/project-2/diary.md", "/", "~", "~/diary.md", "a=~/diary.md"),
        *("linked.md", "linked", "linked/diary.md", "linked/../home/diary.md"),
        *("../*/diary.md", "../**", "linked/*.md", "~/*.md", "{top}/*/diary.md"),
    ],
)
def test_what_lies_outside_is_refused(project, tmp_path, name):
    assert refusal(project.path, name.format(top=tmp_path)).code == "outside_folder"


def test_a_refusal_does_not_tell_what_exists_outside(project):
    there, missing = (refusal(project.path, f"linked/{name}.md") for name in ("diary", "diarx"))
    assert str(missing).replace("diarx", "diary") == str(there)


def test_folders_and_patterns_follow_no_link_out(project):
    for name in (".", "**/*", "*"):
        material = gather(project.path, name)
        assert names(material) == ["a.md", "src/b.py"]
        assert reasons(material) == {"linked": OUTSIDE, "linked.md": OUTSIDE}
    for name in ("*/diary.md", "*/../../project-2/diary.md"):
        assert refusal(project.path, name).code == "nothing_to_attach"


def test_a_link_that_cannot_be_followed_is_not_read_by_its_spelling(project):
    (project.path / "loop").symlink_to("loop")
    (project.path / "odd.md").symlink_to("loop/../linked/diary.md")
    assert texts(gather(project.path, ".")) == {"a.md": "Mine.", "src/b.py": "b = 1\n"}
    assert "Private." not in str(refusal(project.path, "odd.md"))


def test_a_diff_is_of_the_folders_repository_and_shows_a_link_but_not_its_file(repository):
    repository.git("commit", "-q", "--allow-empty", "-m", "A start")
    found = texts(gather(repository.path, diff="HEAD"))
    assert "+Mine." in found["a.md"] and "a link to ../project-2/diary.md" in found["linked.md"]
    assert "Private." not in "".join(found.values())


def test_a_repository_whose_root_lies_above_gives_files_but_no_diff(repository):
    repository.commit()
    repository.write({"a.md": "Changed.", "src/b.py": "b = 2\n"})
    error = refusal(repository.path / "src", diff="HEAD")
    assert error.code == "outside_folder" and "Attach the changed files" in error.hint
    assert names(gather(repository.path / "src", ".")) == ["b.py"]


@pytest.mark.parametrize("by", ["file", "link", "commondir", "alternates"])
def test_a_folder_cannot_borrow_the_history_of_another_repository(project, tmp_path, by):
    require_git()
    other = Project(tmp_path / "other")
    other.git("init", "-q", "-b", "main")
    other.commit({"diary.md": "Private."})
    if by == "link":
        (project.path / ".git").symlink_to(other.path / ".git")
    elif by == "file":
        project.write({".git": f"gitdir: {other.path}/.git\n"})
    elif by == "alternates":
        project.git("init", "-q", "-b", "main")
        project.write({".git/objects/info/alternates": f"{other.path}/.git/objects\n"})
        project.write({".git/refs/heads/main": other.git("rev-parse", "HEAD")})
    else:
        head = "ref: refs/heads/main\n"
        project.write({".git/commondir": f"{other.path}/.git\n", ".git/HEAD": head})
    assert "-Private." in texts(project.gather(diff="HEAD"))["diary.md"]
    assert refusal(project.path, diff="HEAD").code == "outside_folder"


def test_a_linked_worktree_and_a_submodule_have_their_diffs(repository, tmp_path):
    repository.commit()
    repository.git("worktree", "add", "-q", str(tmp_path / "tree"))
    outer = Project(tmp_path / "outer")
    outer.git("init", "-q")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", str(repository.path), "inner")
    for folder in (tmp_path / "tree", outer.path / "inner"):
        (folder / "a.md").write_text("Changed.")
        assert names(gather(folder, diff="HEAD")) == ["a.md"]
