"""What the forms that leave the team have in common."""

from dataclasses import replace

from protorun import Gist, Record, gist, outline, wording


def shared_gist(record: Record) -> Gist:
    """A protocol whose answer prints inputs gives another that does not."""
    said = gist(record)
    return replace(said, answer=outline(record.outputs.get("shared_answer") or said.answer))


def small_print(record: Record) -> list[str]:
    """A warning's words can quote an input or name a file, so only their number is given."""
    words = wording(record.language, "report")
    warnings = [words["shared_warnings"].format(len(record.warnings))] if record.warnings else []
    about = f"{record.run} ({record.protocol}, {record.started[:10]})"
    return [*record.caveats(), *warnings, words["shared"].format(about)]
