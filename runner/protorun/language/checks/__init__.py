"""Static checks: whatever can be known to be wrong before the first call.

They never reject a protocol that works: where they cannot know, they stay quiet.
"""

from contextlib import suppress

from protorun.language.checks.context import Checking, Plugins
from protorun.language.checks.fields import check_fields
from protorun.language.checks.outcomes import Outcomes
from protorun.language.checks.references import check_references
from protorun.language.checks.sites import check_templates
from protorun.language.checks.timeline import Timeline

__all__ = ["Checking", "Plugins", "check_protocol"]


def check_protocol(checking: Checking) -> None:
    timeline, outcomes = Timeline(checking), Outcomes(checking)
    check_references(checking, timeline)
    # What is nested too deeply to follow is among the things that cannot be known.
    with suppress(RecursionError):
        check_fields(checking, outcomes)
        check_templates(checking, timeline, outcomes)
