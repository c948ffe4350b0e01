"""What the runtimes that speak HTTP share."""

import sys

# httpx imports its own command line, and with it rich and pygments, whenever they are installed.
# That is half of its import time. It does without when the module cannot be imported.
if "httpx" not in sys.modules:
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    try:
        import httpx  # noqa: F401
    finally:
        del sys.modules["httpx._main"]
