"""Loading a protocol file: parse, resolve, check, build."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from protorun.language.build import build_protocol
from protorun.language.checks import Checking, Plugins, check_protocol
from protorun.language.checks.structure import check_structure
from protorun.language.loading.library import Library
from protorun.language.loading.resolve import Resolver
from protorun.language.loading.yaml import parse_yaml, read_source
from protorun.language.model import Protocol


def load_protocol(file: Path, library: Library, plugins: Plugins) -> Protocol:
    """The protocol, or an InvalidFileError with every fault that could be found."""
    source = parse_yaml(read_source(file), str(file))
    if not isinstance(source.value, dict):
        hint = "A protocol starts with `protorun: 1`, then `name`, `seats` and `rounds`."
        source.fault((), "This file is not a protocol.", hint)
        source.raise_faults()
    resolver = Resolver(source, file, library)
    snapshot: dict[str, Any] = {}
    damaged = check_structure(source, lambda: snapshot.update(resolver.snapshot()))
    protocol = build_protocol(snapshot)
    check_protocol(checking := Checking(protocol, source, resolver.include_nodes, plugins, damaged))
    source.raise_faults()
    return replace(
        protocol,
        files=(file, *resolver.files),
        faulty_roles=tuple(resolver.faulty_roles),
        waste=tuple(checking.waste.problems),
    )
