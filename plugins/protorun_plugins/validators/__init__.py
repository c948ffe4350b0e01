"""What checks a reply. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_validators() -> dict[str, str]:
    return {
        "max-marked": f"{__name__}.max_marked:MaxMarked",
        "words": f"{__name__}.words:Words",
    }
