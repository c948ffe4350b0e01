"""What plays a seat. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_runtimes() -> dict[str, str]:
    return {
        "local": f"{__name__}.local.runtime:Local",
        "manual": f"{__name__}.manual:Manual",
        "openai": f"{__name__}.openai:OpenAI",
    }
