"""Acme's additions to protorun. Each is named as text, so it is imported only when it is used."""

from pathlib import Path

from protorun import hookimpl


@hookimpl
def protorun_runtimes() -> dict[str, str]:
    return {"acme": "protorun_acme.gateway:Gateway"}


@hookimpl
def protorun_judges() -> dict[str, str]:
    return {"acme-veto": "protorun_acme.veto:Veto"}


@hookimpl
def protorun_validators() -> dict[str, str]:
    return {"acme-policies": "protorun_acme.policies:Policies"}


@hookimpl
def protorun_exporters() -> dict[str, str]:
    return {"acme-adr": "protorun_acme.adr:DecisionRecord"}


@hookimpl
def protorun_libraries() -> list[Path]:
    return [Path(__file__).with_name("library")]
