from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import RunOptions, run_options


@click.command("ask")
@click.argument("run")
@click.argument("question")
@click.option("--seat", metavar="SEAT", help="Ask this seat alone. It knows only what it saw.")
@click.option("--protocol", default="ask", metavar="FILE", help="A protocol that extends `ask`.")
@run_options
@pass_app
def command(
    app: App, /, run: str, question: str, seat: str | None, protocol: str, **options: Any
) -> int:
    """Ask a QUESTION about RUN, which its models answer from the debate.

    Use - for stdin. Each question builds on those before it.
    """
    from protorun.cli.inputs import read_file, runtime_options
    from protorun.cli.output import say
    from protorun.cli.run.advance import advance_run
    from protorun.cli.run.outputs import check_outputs

    given, answering = RunOptions(**options), app.runner.protocol(protocol)
    check_outputs(app, answering, given, app.runner.load(run).record.inputs)
    question, runtime = (
        read_file("-") if question == "-" else question,
        runtime_options(given.runtime),
    )
    asked = app.runner.ask(run, question, seat=seat, protocol=answering, runtime=runtime)
    record = asked.record
    if not given.quiet:
        say(f"Run {asked.id}: a question about {record.asked_of}")
        if record.status == "completed":
            say("It is the last question again, so here is its answer. No call is made.")
        elif not seat and (name := record.inputs.get("as_seat")):
            say(f"The debate had private material, so {name} answers from what it saw.")
    return advance_run(app, asked, given)
