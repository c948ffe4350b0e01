"""Static checks: whatever can be known to be wrong before the first call."""

from __future__ import annotations

from collections.abc import Mapping

from protorun.language.checks.context import Checking, Plugins
from protorun.language.checks.references import check_references
from protorun.language.checks.template_names import check_templates
from protorun.language.model import Protocol
from protorun.language.source import Node, Source

__all__ = ["Plugins", "check_protocol"]


def check_protocol(
    protocol: Protocol, source: Source, include_nodes: Mapping[str, Node], plugins: Plugins
) -> None:
    checking = Checking(protocol, source, include_nodes, plugins)
    check_references(checking)
    check_templates(checking)
