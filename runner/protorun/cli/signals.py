"""How the process is told to end."""

import signal


def end_as_on_ctrl_c() -> None:
    """Treat a request to end as Ctrl-C, so that runtimes can end their processes."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
