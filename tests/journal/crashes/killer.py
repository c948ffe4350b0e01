"""A plugin that kills its process just after the journal's event number KILL_AT is written."""

import os
import signal

from protorun import hookimpl


@hookimpl
def protorun_event(event):
    if str(event.get("seq")) == os.environ.get("KILL_AT"):
        os.kill(os.getpid(), signal.SIGKILL)
