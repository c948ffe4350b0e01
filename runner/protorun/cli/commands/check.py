import click

from protorun.cli.app import App, pass_app, setup_options


@click.command("check")
@click.argument("validator")
@click.option("--brief", metavar="TEXT|FILE|-", help="What the items are about.")
@click.option("--items", required=True, metavar="FILE|-", help="One item a line.")
@click.option(
    "--runtime", metavar="NAME[:MODEL]", help="The model that the validator may ask. Default: none."
)
@click.option(
    "--setting",
    "pairs",
    multiple=True,
    metavar="NAME=VALUE",
    help="One of the validator's settings. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a list of {text, keep, reason}.")
@setup_options()
@pass_app
def command(
    app: App,
    /,
    validator: str,
    brief: str | None,
    items: str,
    runtime: str | None,
    pairs: tuple[str, ...],
    as_json: bool,
) -> None:
    """Try VALIDATOR, such as anti-slop, on a list."""
    import asyncio

    from protorun.cli.inputs import named_values, text_or_file
    from protorun.cli.output import emit, emit_json, say
    from protorun.errors import UsageError
    from protorun.report.sections import usage_line
    from protorun.text.files import read_file_or_stdin

    if brief == items == "-":
        raise UsageError("--brief and --items cannot both read stdin.", "Put one in a file.")
    settings = named_values(pairs, "--setting")
    subject = None if brief is None else text_or_file(brief)
    if subject is not None and not subject.strip():
        raise UsageError("The brief is empty.", "Give --brief what the items are about.")
    lines = [line.strip() for line in read_file_or_stdin(items).split("\n") if line.strip()]
    if not lines:
        raise UsageError(f"--items {items} holds no items.", "Write one item a line.")
    if runtime:
        say(f"Asking {runtime}.")
    trial = asyncio.run(
        app.runner.check(validator, lines, brief=subject, settings=settings, runtime=runtime)
    )
    for warning in trial.warnings:
        say(f"Warning: {warning}")
    if runtime:
        say(f"{usage_line(trial.usage)}.")
    if as_json:
        emit_json(trial.to_dict()["items"])
        return
    for item in trial.items:
        emit(f"{'keep' if item.keep else 'FAIL'}  {item.text}")
        if item.reason:
            emit(f"      {item.reason}")
