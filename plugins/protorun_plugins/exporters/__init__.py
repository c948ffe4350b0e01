"""What writes a record out. Each is imported only when it is used."""

from protorun import hookimpl

GIVES_WAY = {"answer", "madr", "sarif"}


@hookimpl
def protorun_exporters() -> dict[str, str]:
    return {
        "answer": f"{__name__}.answer:Answer",
        "csv": f"{__name__}.csv:Csv",
        "html": f"{__name__}.html:Html",
        "json": f"{__name__}.json:Json",
        "madr": f"{__name__}.madr:Madr",
        "markdown": f"{__name__}.markdown:Markdown",
        "sarif": f"{__name__}.sarif:Sarif",
    }
