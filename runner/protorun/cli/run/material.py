"""Telling the user what a new run's seats will read."""

from protorun import Material
from protorun.cli.app import App
from protorun.cli.inputs import warn_of_unread_stdin
from protorun.cli.output import say
from protorun.cli.run.options import MOST_LISTED


def tell_of_material(app: App, material: Material, *, quiet: bool, in_full: bool = False) -> None:
    """Once the brief is read: say what the seats will get, and what they will not."""
    app.sources += material.files
    material.omissions += app.omissions
    warn_of_unread_stdin()
    gaps = Material(omissions=[one for one in material.omissions if one.is_gap])
    if listing := (gaps if quiet else material).listing(None if in_full else MOST_LISTED):
        say(listing)
