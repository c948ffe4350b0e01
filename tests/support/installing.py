"""Installing a plugin package where only one test sees it."""

import os
import subprocess
import sys


def install(package, cli):
    """Build it with pip, offline, into a scratch folder on the command line's PYTHONPATH."""
    target = cli.folder / "site-packages"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", target, package]
    done = subprocess.run(command, capture_output=True, text=True, env=dict(os.environ))
    assert done.returncode == 0, done.stdout + done.stderr
    cli.env["PYTHONPATH"] = str(target)
    return target


def run_pytest(folder, cli):
    """A package's own tests, which must pass. Returns pytest's last line."""
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    env = {**cli.env, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()[-1]
