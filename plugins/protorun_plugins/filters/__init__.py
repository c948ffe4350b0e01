"""Filters for templates. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_filters() -> dict[str, str]:
    return {}
