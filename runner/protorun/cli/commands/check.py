from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options


@click.command("check")
@click.argument("validator")
@click.option("--brief", metavar="TEXT|FILE|-", help="What the items are about.")
@click.option("--items", required=True, metavar="FILE|-", help="One item a line.")
@click.option("--runtime", metavar="NAME[:MODEL]", help="A model for it. Default: none.")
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
    from protorun.cli.checking import check_items, typed_settings
    from protorun.cli.inputs import named_values, text_or_file
    from protorun.cli.output import emit, emit_json
    from protorun.errors import UsageError
    from protorun.text.files import read_file_or_stdin

    if brief == items == "-":
        raise UsageError("--brief and --items cannot both read stdin.", "Put one in a file.")
    settings = typed_settings(app, validator, named_values(pairs, "--setting"))
    inputs = {} if brief is None else {"brief": text_or_file(brief)}
    if not inputs.get("brief", "absent").strip():
        raise UsageError("The brief is empty.", "Give --brief what the items are about.")
    lines = [line.strip() for line in read_file_or_stdin(items).split("\n") if line.strip()]
    if not lines:
        raise UsageError(f"--items {items} holds no items.", "Write one item a line.")
    results = check_items(app, validator, settings, inputs, lines, runtime)
    if as_json:
        emit_json(results)
        return
    for result in results:
        emit(f"{'keep' if result['keep'] else 'FAIL'}  {result['text']}")
        if result["reason"]:
            emit(f"      {result['reason']}")
