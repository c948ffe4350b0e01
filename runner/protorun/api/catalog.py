"""What is installed and where it came from."""

from contextlib import suppress
from dataclasses import dataclass

from protorun.api.workspace import Workspace
from protorun.errors import UsageError
from protorun.journal.record import Part
from protorun.language.loading.library import Library, shelves_in
from protorun.language.loading.yaml import parse_yaml
from protorun.plugin.registry import KINDS, reserved_filters
from protorun.text.files import read_text


@dataclass
class ProtocolInfo(Part):
    """`hides` has the `origin` and `path` of each file of the same name that loses to this one."""

    name: str
    title: str
    description: str
    problem: str | None
    origin: str
    path: str
    hides: list[dict[str, str]]


@dataclass
class PluginInfo(Part):
    """`provides` has the names of its runtimes, judges and so on, under those words."""

    name: str
    origin: str
    package: str | None
    version: str | None
    provides: dict[str, list[str]]
    problems: list[str]


def installed_protocols(library: Library) -> list[ProtocolInfo]:
    return [_protocol(library, name) for name in library.names("protocols")]


def _protocol(library: Library, name: str) -> ProtocolInfo:
    """Read without the full check, which would make the list slow."""
    (path, shelf), *hidden = library.candidates("protocols", name)
    document, problem = None, library.clash(name)
    with suppress(UsageError):
        document = parse_yaml(read_text(path), str(path)).value
    if not isinstance(document, dict):
        document, problem = {}, problem or f"It cannot be read. To see why, validate {path}"
    title, about = (
        " ".join(str(document.get(key) or "").split()) for key in ("title", "description")
    )
    others = [{"origin": other.origin, "path": str(file)} for file, other in hidden]
    return ProtocolInfo(name, title, about, problem, shelf.origin, str(path), others)


def installed_plugins(workspace: Workspace) -> list[PluginInfo]:
    """Everything that each plugin offers is loaded, so that what is broken shows here."""
    registry = workspace.registry
    registry.withdraw("filter", reserved_filters())
    provides: dict[str, dict[str, list[str]]] = {plugin: {} for plugin in registry.origins}
    for kind in KINDS:
        for name in registry.names(kind):
            offers = registry.offers[kind][name]
            for offer in offers:
                provides[offer.plugin].setdefault(f"{kind}s", []).append(name)
            try:
                if len(offers) == 1:
                    registry.settings_schema(kind, name)
            except UsageError as error:
                registry.report(offers[0].plugin, f"{error.message} {error.hint}")
    for plugin, folder in registry.libraries:
        own = Library(shelves_in(folder, plugin))
        for kind in ("protocols", "roles", "schemas"):
            for name in own.names(kind, nested=kind == "schemas"):
                provides[plugin].setdefault(kind, []).append(name)
        for name in own.names("protocols"):
            if clash := workspace.library.clash(name):
                registry.report(plugin, clash)
    return [
        PluginInfo(
            plugin,
            registry.origins[plugin],
            package.name if (package := registry.packages.get(plugin)) else None,
            package.version if package else None,
            provides[plugin],
            registry.problems_of[plugin],
        )
        for plugin in sorted(provides, key=lambda plugin: not registry.is_built_in(plugin))
    ]
