"""The final document: the closing sections that the caller supplies, and the file it goes in."""

import itertools
import os
import re
from pathlib import Path

from protorun import ProtorunError, UsageError
from protorun_plugins.commands.round_table.session import VARIABLE, Session

# With the date and the id, well under the 255 bytes that a file's name may have.
_SLUG_BYTES = 120
_HEADING = re.compile(r"(?:#{1,6} +|(?=\*\*))\**(?:[\d一二三][.、)] *)?(.+?)[\s*#:：]*")
_TITLES = {
    "conclusions": r"(final )?conclusions?( finales?)?|(最终)?结论",
    "open_questions": r"(open|unresolved) (questions|issues)|questions (ouvertes|en suspens)"
    r"|[未待]解决的?问题",
    "actions": r"((suggested|recommended) )?actions|action items|next steps"
    r"|actions (suggérées|recommandées)|行动建议|建议行动",
}


def closing_sections(text: str) -> dict[str, str]:
    """The text under each of the three headings. Whatever comes before any is a conclusion."""
    lines: dict[str, list[str]] = {name: [] for name in _TITLES}
    current = "conclusions"
    for line in text.split("\n"):
        title = found[1].casefold() if (found := _HEADING.fullmatch(line)) else ""
        if name := next((name for name in _TITLES if re.fullmatch(_TITLES[name], title)), None):
            current = name
        else:
            lines[current].append(line)
    sections = {name: "\n".join(own).strip("\n") for name, own in lines.items()}
    return {name: section for name, section in sections.items() if section.strip()}


def prepare_folder(folder: Path) -> None:
    """Refuse a bad place while the session is still open."""
    hint = "Choose another place with --output-dir."
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot create {folder}: {error.strerror}.", hint) from None
    if not os.access(folder, os.W_OK):
        raise UsageError(f"Cannot write in {folder}.", hint)


def save(session: Session, folder: Path) -> Path:
    """Write the document. No existing file is ever changed, not even an edited copy of it."""
    slug = "-".join(re.findall(r"[^\W_]+", session.topic.split("\n")[0].lower()))
    slug = slug.encode()[:_SLUG_BYTES].decode(errors="ignore").strip("-") or "round-table"
    stem = f"{session.record.started[:10]}-{slug}-{session.id}"
    content = session.record.report().encode()
    try:
        paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.md" for n in itertools.count(1))
        return next(path for path in paths if _holds(path, content))
    except OSError as error:
        again = f"{VARIABLE}={session.id} protorun round-table session end --output-dir FOLDER"
        message = f"Cannot write in {folder}: {error.strerror}."
        raise ProtorunError(message, f"The session is intact. Try again: {again}") from None


def _holds(path: Path, content: bytes) -> bool:
    """Whether the file has this content, which is written to it if it is new."""
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return path.is_file() and path.read_bytes() == content
    return True
