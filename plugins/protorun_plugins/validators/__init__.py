"""What checks a reply. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_validators() -> dict[str, str]:
    return {
        "anti-slop": f"{__name__}.anti_slop.validator:AntiSlop",
        "distinct": f"{__name__}.distinct:Distinct",
        "max-marked": f"{__name__}.max_marked:MaxMarked",
        "opposed-pair": f"{__name__}.opposed_pair:OpposedPair",
        "quotes": f"{__name__}.quotes:Quotes",
        "refers-to": f"{__name__}.refers_to:RefersTo",
        "words": f"{__name__}.words:Words",
    }
