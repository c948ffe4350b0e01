import os
import signal
from contextlib import suppress

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import say
from protorun.cli.run.options import jobs_option

_STOPPING = b"Finishing the runs in hand. Interrupt again to hand them back at once.\n"


@click.command("worker")
@jobs_option("How many runs advance at once.")
@click.option("--until-idle", is_flag=True, help="Exit once no queued run is left to advance.")
@setup_options()
@pass_app
def command(app: App, jobs: int, until_idle: bool) -> int:
    """Advance queued runs with this machine's runtimes and keys.

    Needs a PostgreSQL store. Runs are queued by: protorun batch --queue
    """
    import asyncio

    worker = app.runner.worker(say)
    signals: list[int] = []

    def on_signal(number: int, frame: object) -> None:
        signals.append(number)
        if len(signals) > 1:
            worker.interrupt()
        else:
            worker.stop()
            with suppress(OSError):
                os.write(2, _STOPPING)  # `say` may be what was interrupted.

    async def work() -> None:
        async with app.runner:
            await worker.work(jobs, until_idle=until_idle)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, 0)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, on_signal)
    app.warn_of_plugins()
    say(f"Working on {worker.address}, {jobs} at a time.")
    asyncio.run(work())
    if signals:
        return 130 if len(signals) > 1 else 0
    if worker.leaves_work:
        say("Runs are still queued that this worker cannot play.")
        return 1
    return 0
