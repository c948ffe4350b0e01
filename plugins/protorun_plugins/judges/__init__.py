"""What decides a `judge` round. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_judges() -> dict[str, str]:
    return {
        "majority": f"{__name__}.majority:Majority",
    }
