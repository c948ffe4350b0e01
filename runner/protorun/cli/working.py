"""`protorun worker`."""

from __future__ import annotations

import asyncio
import os
import signal
from contextlib import suppress

from protorun.cli.app import App
from protorun.cli.output import say
from protorun.journal.stores.postgres.queue import Queue

_STOPPING = b"Finishing the runs in hand. Interrupt again to hand them back at once.\n"


def run_worker(app: App, jobs: int, *, until_idle: bool) -> int:
    queue = Queue.required(app.runner, "A worker")
    queue.has_work()  # A wrong address is an error now. Later, an outage is waited for.
    from protorun.api.queue.worker import Worker

    worker = Worker(app.runner, queue, say)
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
    for problem in app.registry.problems:
        say(f"Warning: {problem}")
    say(f"Working on {queue.database.address.shown}, {jobs} at a time.")
    asyncio.run(work())
    if signals:
        return 130 if len(signals) > 1 else 0
    if queue.names():
        say("Runs are still queued that this worker cannot play.")
        return 1
    return 0
