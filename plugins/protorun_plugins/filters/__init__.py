"""Filters for templates. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_filters() -> dict[str, str]:
    return {"blocks": f"{__name__}.blocks:blocks", "diagram": f"{__name__}.diagram:diagram"}
