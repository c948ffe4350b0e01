"""The socket, the link, and the web server's life."""

import asyncio
import socket
import threading
import webbrowser

import click
import uvicorn

from protorun import Runner, UsageError
from protorun_plugins.commands.serve.guard import LOOPBACK, Guard
from protorun_plugins.commands.serve.routes import application
from protorun_plugins.commands.serve.site import Site


def listen(port: int | None, usual: int) -> socket.socket:
    try:
        listening = socket.create_server((LOOPBACK, usual if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0, usual)
        message = f"Cannot listen on port {port}: {error.strerror}."
        raise UsageError(message, "Name another with --port, or leave that out.") from None
    # Otherwise each answer's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def serve(runner: Runner, listening: socket.socket, *, opens_browser: bool) -> None:
    runner.exists("any")  # A store or configuration that cannot be used is an error now.
    guard = Guard()
    site = Site(runner, f"/{guard.token}")
    address = f"http://{LOOPBACK}:{listening.getsockname()[1]}"
    click.echo(f"{address}{site.root}/")
    click.echo("Whoever has this link can read your runs and spend on your models.", err=True)
    click.echo("Stop with Ctrl-C. Debates under way can be resumed.", err=True)
    if opens_browser:
        # Other users can read a browser's command line, so it gets a link that works once.
        once = f"{address}/{guard.ticket}"
        threading.Thread(target=webbrowser.open, args=(once,), daemon=True).start()
    config = uvicorn.Config(
        guard.around(application(site)),
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    asyncio.run(uvicorn.Server(config).serve([listening]))
