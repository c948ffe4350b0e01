"""`protorun skill`: the instructions that teach a coding agent to use protorun."""

from pathlib import Path

import click

from protorun import UsageError

_SKILL = Path(__file__).with_name("SKILL.md")
# Claude Code reads the first; Codex and pi read the second.
_USUAL_FOLDERS = ("~/.claude/skills", "~/.agents/skills")


@click.group("skill")
def command() -> None:
    """Teach your coding agent to moderate a round table and to run dual-llm."""


@command.command("show")
def show() -> None:
    """Print SKILL.md."""
    click.echo(_SKILL.read_text(encoding="utf-8"), nl=False)


@command.command("install")
@click.option(
    "--dir",
    "folders",
    multiple=True,
    type=click.Path(file_okay=False),
    help=f"A folder of skills. Default: {' and '.join(_USUAL_FOLDERS)}.",
)
@click.option("--force", is_flag=True, help="Replace a copy that differs.")
def install(folders: tuple[str, ...], force: bool) -> None:
    """Copy SKILL.md to where Claude Code, Codex and pi find it, and print each path."""
    content = _SKILL.read_bytes()
    paths = [
        Path(folder).expanduser().absolute() / "protorun" / _SKILL.name
        for folder in folders or _USUAL_FOLDERS
    ]
    try:
        for path in paths:
            if not force and path.exists() and path.read_bytes() != content:
                message = f"{path} is an edited copy, or is from another version."
                raise UsageError(message, "Add --force to replace it.")
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            click.echo(path)
    except OSError as error:
        hint = "Choose another place with --dir."
        raise UsageError(f"Cannot write {error.filename}: {error.strerror}.", hint) from None
