"""What every request shares: the runner, the debates in hand, and the templates."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from jinja2 import PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse

from protorun import Debate, Protocol, Runner, UsageError, printable, translate
from protorun_plugins.commands.background import Background
from protorun_plugins.commands.serve.gate_text import as_markdown
from protorun_plugins.commands.serve.guard import MAX_REQUEST_BYTES
from protorun_plugins.commands.serve.words import LANGUAGES, language_of, words_in
from protorun_plugins.exporters.html.page import environment_with

_MOST_WATCHED = 64


class Site:
    def __init__(self, runner: Runner, root: str) -> None:
        self.runner, self.root = runner, root
        self.background = Background(runner)
        # By run, so that what two tabs send is taken one after the other.
        self.locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        # Each as it was when its form was last shown.
        self.protocols: dict[str, Protocol] = {}
        self._watched: dict[str, Debate] = {}
        # One, since more would only take the interpreter from the debates and their watchers.
        self._thread = ThreadPoolExecutor(1)
        self._templates = environment_with(PackageLoader(__package__))
        # The content security policy allows no such attribute, so the script applies these.
        self._templates.globals.update(style_attribute="data-style")
        self._templates.filters.update(gate_text=as_markdown)
        found = runner.diagnose()
        ready = [one for one in found.runtimes if one.set_up or one.code == "no_model"]
        self._templates.globals.update(configured=found, runtimes=ready)

    def run_of(self, request: Request) -> str:
        run: str = request.path_params["run"]
        if not self.runner.exists(run):
            raise UsageError(f"There is no run `{run}`.", code="no_run")
        return run

    def watched(self, run: str, *, afresh: bool = False) -> Debate:
        """The run as it is now, to look at and not to change. A new run may have an old name."""
        if own := self.background.advancing.get(run):
            return own.debate
        known = self._watched.pop(run, None)
        debate = self._watched[run] = known if known and not afresh else self.runner.load(run)
        if len(self._watched) > _MOST_WATCHED:
            del self._watched[next(iter(self._watched))]
        debate.refresh()
        return debate

    def filled(self, request: Request, template: str, **scope: Any) -> str:
        language = language_of(request)
        page = self._templates.get_template(template).render(
            scope,
            root=self.root,
            w=words_in(language),
            page_language=language,
            languages=LANGUAGES,
            translated=partial(translate, language=language),
            most_bytes=MAX_REQUEST_BYTES,
        )
        return printable(page)

    async def page(
        self, request: Request, template: str, scope: Callable[[], dict[str, Any]]
    ) -> HTMLResponse:
        """A page can take a while to make, so that is done beside the event loop."""

        def make() -> HTMLResponse:
            return HTMLResponse(self.filled(request, template, **scope()))

        return await asyncio.get_running_loop().run_in_executor(self._thread, make)

    def go_to(self, run: str, section: str = "") -> JSONResponse:
        """The answer to a form that was accepted."""
        return JSONResponse({"go": self.address_of(run, section)})

    def address_of(self, run: str, section: str = "") -> str:
        return f"{self.root}/runs/{run}{section and '#'}{section}"

    async def aclose(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        await self.background.aclose()
