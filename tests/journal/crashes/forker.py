"""Runs the command line in forked children, so that hundreds of real kills take seconds.

Each line of stdin is a job; the child's exit code goes to stdout. This process has no threads
and has imported everything, which the test process cannot promise.
"""

import json
import os
import pkgutil
import resource
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module

from protorun.cli.main import main


def import_everything():
    for name in ("protorun", "protorun_plugins"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            if "__main__" not in module.name and ".local" not in module.name:
                import_module(module.name)
    for name in ("httpcore", "h11", "anyio._backends._asyncio", "encodings.idna", "platformdirs"):
        with suppress(ImportError):
            import_module(name)


def give_up_root():
    """Permissions then bind this process as they bind any owner of the files."""
    if os.geteuid() == 0:
        import ctypes

        version_3, this_process = 0x20080522, 0
        header, nothing = (ctypes.c_uint32 * 2)(version_3, this_process), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, nothing) == 0


def become(job):
    os.chdir(job["folder"])
    os.environ.clear()
    os.environ.update(job["env"])
    os.umask(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if job.get("unprivileged"):
        give_up_root()
    if (limit := job.get("file_size")) is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    if job.get("die_at_limit"):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    sys.argv = ["protorun", *job["arguments"]]
    main()


def run(job):
    # Pipes, since a limit on file size would apply to files. Progress never fills stderr's.
    (out, to_out), (err, to_err) = os.pipe(), os.pipe()
    if (child := os.fork()) == 0:
        code = 70
        try:
            os.dup2(to_out, 1)
            os.dup2(to_err, 2)
            become(job)
        except SystemExit as stop:
            code = stop.code
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)
    os.close(to_out)
    os.close(to_err)
    with open(out, encoding="utf-8") as stdout, open(err, encoding="utf-8") as stderr:
        said = [stdout.read(), stderr.read()]
    return [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), *said]


if __name__ == "__main__":
    import_everything()
    sys.dont_write_bytecode = True
    for line in sys.stdin:
        print(json.dumps(run(json.loads(line))), flush=True)
