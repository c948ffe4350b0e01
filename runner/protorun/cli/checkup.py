"""What `protorun doctor` finds out without the network."""

from __future__ import annotations

import asyncio
import platform
from typing import Any

from protorun.cli.app import App
from protorun.cli.inventory import installed_plugins
from protorun.config import default_config_path
from protorun.engine.calls.pool import RuntimePool
from protorun.engine.seating import FALLBACK_RUNTIME
from protorun.errors import UsageError, describe_crash
from protorun.locations import home_folder
from protorun.version import VERSION


def examine(app: App) -> dict[str, Any]:
    runner, registry = app.runner, app.registry
    config, pool = runner._config, runner._pool
    default_name = (config.default or "").partition(":")[0]
    try:
        choices = [config.default if name == default_name else name for name in pool.names()]
        runtimes = [_runtime(pool, str(choice)) for choice in choices]
        plugins = installed_plugins(app)
        problems = list(registry.problems)
        if config.default and not (found := _runtime(pool, config.default))["set_up"]:
            problems.append(f"The default runtime is not set up. {found['detail']}")
    finally:
        asyncio.run(runner.aclose())
    problems += [f"There is no folder of roles {one}." for one in config.roles if not one.is_dir()]
    store = runner._store_name or str(home_folder() / "runs")
    return {
        "version": VERSION,
        "python": platform.python_version(),
        "config": str(config.path) if config.path else None,
        # An address can hold a password.
        "store": f"{store.partition('://')[0]}://…" if "://" in store else store,
        "default": config.default or FALLBACK_RUNTIME,
        "runtimes": runtimes,
        "plugins": plugins,
        "problems": problems,
    }


def _runtime(pool: RuntimePool, choice: str) -> dict[str, Any]:
    name = choice.partition(":")[0]
    found = {"name": name, "use": pool.plugin_of(name), "set_up": False, "model": None}
    try:
        model = pool.assign(choice).model
    except UsageError as error:
        return {**found, "detail": error.message, "hint": error.hint}
    channel = pool.channel(name)
    try:
        detail = str(getattr(channel.runtime, "describe", str)())
    except Exception as error:
        detail = f"It could not describe itself. {describe_crash(error)}"
    return {**found, "set_up": True, "model": model, "detail": channel.redact(detail), "hint": ""}


def as_text(findings: dict[str, Any]) -> str:
    config = findings["config"] or f"none (it would be {default_config_path()})"
    lines = [
        f"protorun {findings['version']} on Python {findings['python']}",
        f"Configuration: {config}",
        f"Runs: {findings['store']}",
        f"Default runtime: {findings['default']}",
        "",
        "Runtimes",
    ]
    width = max((len(runtime["name"]) for runtime in findings["runtimes"]), default=0)
    for runtime in findings["runtimes"]:
        use = f"uses {runtime['use']}" if runtime["use"] != runtime["name"] else ""
        model = f"model {runtime['model']}" if runtime["model"] else ""
        about = "; ".join(filter(None, (use, model, runtime["detail"])))
        state = "set up" if runtime["set_up"] else "not set up"
        start = f"  {runtime['name']:{width}}  {state:10}  "
        first, *more = f"{about}\n{runtime['hint']}".strip().split("\n")
        lines += [(start + first).rstrip(), *(" " * len(start) + line for line in more)]
    lines += ["", "Plugins"]
    for plugin in findings["plugins"]:
        lines.append(f"  {plugin['name']} ({plugin['origin']})")
        lines += [f"    {kind}: {', '.join(names)}" for kind, names in plugin["provides"].items()]
    if findings["problems"]:
        lines += ["", "Problems", *(f"  {problem}" for problem in findings["problems"])]
    lines += [
        "",
        "No service, key or login was tried. To try one: protorun doctor --probe NAME[:MODEL]",
    ]
    return "\n".join(lines)
