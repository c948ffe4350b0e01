"""Who is let in, how much they may send, and what a browser may do with the answer."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 64_000_000
# With any port, since a tunnel may give it another.
_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NO_TOKEN = """\
This link is not valid. Open the one that `protorun serve` printed. It is new at each start.
Ce lien n'est pas valable. Ouvrez celui que `protorun serve` a affiché. Il change à chaque fois.
此链接无效。请打开 `protorun serve` 显示的链接；每次启动都会生成新链接。
"""


class Guard:
    """The token starts every path. A cookie would go to every other server on this machine too."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        # It can be traded for the token, once.
        self.ticket = secrets.token_urlsafe(24)

    def around(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_with_policy(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message).update(_HEADERS)
                await send(message)

            refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
            await (refusal or app)(scope, receive, send_with_policy)

        return guarded

    def _refusal(self, scope: Scope) -> Response | None:
        headers, only_reads = Headers(scope=scope), scope["method"] in ("GET", "HEAD")
        host = headers.get("host", "")
        if not _HOST.fullmatch(host):
            return PlainTextResponse(f"This page is served only as {LOOPBACK} or localhost.", 403)
        own = f"http://{host}"
        if headers.get("origin", own if only_reads else None) != own:
            return PlainTextResponse("Requests from other pages are refused.", 403)
        given = scope["path"].lstrip("/").partition("/")[0].encode(errors="replace")
        if secrets.compare_digest(given, self.ticket.encode()):
            self.ticket = secrets.token_urlsafe(24)
            return RedirectResponse(f"/{self.token}/", 303)
        if not secrets.compare_digest(given, self.token.encode()):
            return PlainTextResponse(_NO_TOKEN, 403)
        if not only_reads and ("transfer-encoding" in headers or "content-length" not in headers):
            return PlainTextResponse("A request must state its length.", 411)
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return PlainTextResponse(f"A request may hold {MAX_REQUEST_BYTES:,} bytes.", 413)
        return None
