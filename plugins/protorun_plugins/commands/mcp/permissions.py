"""Which protocols and runtimes the agent may name."""

import os
from collections.abc import Mapping
from pathlib import Path

from protorun import Diagnosis, InvalidFileError, Protocol, Runner, UsageError
from protorun_plugins.commands.startable import startable_protocol

_ENDINGS = (".yaml", ".yml")
# A protocol finds roles and schemas in these folders, both beside it and one level up.
_SHELVES = ("roles", "schemas")


def allowed_protocol(runner: Runner, folder: Path, reference: str) -> Protocol:
    if reference.endswith(_ENDINGS):
        return _protocol_below(runner, folder, reference)
    try:
        return startable_protocol(runner, reference)
    except UsageError as error:
        if error.code == "no_protocol":
            error.hint += " Or give the path of a .yaml file."
        raise


def _protocol_below(runner: Runner, folder: Path, reference: str) -> Protocol:
    path = _file_below(folder, reference)
    for name in _SHELVES if path.parent == folder != folder.parent else ():
        if os.path.isdir(folder.parent / name):
            message = f"A protocol at the top of {folder} would read ../{name}, which is outside."
            raise UsageError(message, "Move it into a subfolder.", code="outside_folder")
    try:
        protocol = runner.protocol(path)
    except InvalidFileError as error:
        raise UsageError(f"{reference} is not valid.\n\n{error}", code=error.code) from None
    # What it includes reaches the models too, so it meets the attachments' check for secrets.
    own = [one for one in protocol.files if one.is_relative_to(folder) and one.read_bytes().strip()]
    try:
        runner.gather(own, within=folder)
    except UsageError as error:
        message = f"{reference} uses a file that may not go to a model. {error.message}"
        raise UsageError(message, code=error.code) from None
    return protocol


def _file_below(folder: Path, reference: str) -> Path:
    named = folder / os.path.expanduser(reference)
    # The file system is asked first, since `realpath` passes over a link that it cannot follow.
    if os.path.isfile(named):
        path = Path(os.path.realpath(named))
        if path.is_relative_to(folder) and path.suffix in _ENDINGS:
            return path
    message = f"{reference} is not a .yaml file below {folder}."
    raise UsageError(message, "Only protocol files in that folder can be used.")


def runtime_choices(found: Diagnosis) -> list[str]:
    """Each `NAME[:MODEL]` that the configuration names and that is set up.

    Being set up is not enough: an agent CLI is so merely by being installed.
    """
    ready = {one.name: one for one in found.runtimes if one.set_up}
    named = [found.default, *found.seats.values(), *filter(None, [found.fallback])]
    choices = []
    for name, _, model in (choice.partition(":") for choice in named):
        if name in ready:
            choices.append(f"{name}:{model}" if model else name)
    for one in ready.values():
        if (one.model or one.name != one.use) and one.name not in choices:
            choices.append(f"{one.name}:{one.model}" if one.model else one.name)
    return list(dict.fromkeys(choices))


def allowed_runtimes(runner: Runner, wanted: Mapping[str, str]) -> dict[str, str]:
    allowed = runtime_choices(runner.diagnose()) if wanted else []
    for choice in wanted.values():
        if choice not in allowed:
            hint = f"Choose from: {', '.join(allowed)}. " if allowed else ""
            hint += "The person can add one with `protorun setup`, and restart this server."
            raise UsageError(f"`{choice}` is not one of the runtimes that you may choose.", hint)
    return dict(wanted)
