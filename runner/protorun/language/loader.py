"""Loading a protocol file: parse, resolve, check, build."""

from __future__ import annotations

from pathlib import Path

from protorun.language.build import build_protocol
from protorun.language.checks import Plugins, check_protocol
from protorun.language.checks.structure import check_structure
from protorun.language.library import Library
from protorun.language.model import Protocol
from protorun.language.resolve import Resolver
from protorun.language.source import parse_yaml
from protorun.text.files import read_text


def load_protocol(file: Path, library: Library, plugins: Plugins) -> Protocol:
    """The protocol, or an InvalidFileError with every fault that could be found."""
    source = parse_yaml(read_text(file), str(file))
    if not isinstance(source.value, dict):
        hint = "A protocol starts with `protorun: 1`, then `name`, `seats` and `rounds`."
        source.fault((), "This file is not a protocol.", hint)
        source.raise_faults()
    resolver = Resolver(source, file, library)
    snapshot = resolver.snapshot()
    if not check_structure(source):
        source.raise_faults()
    protocol = build_protocol(snapshot)
    check_protocol(protocol, source, resolver.include_nodes, plugins)
    source.raise_faults()
    return protocol
