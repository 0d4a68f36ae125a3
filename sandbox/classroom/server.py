"""The web server: its routes, its start and its end."""

import asyncio
import contextlib
import re
import secrets
import signal
import tempfile
from pathlib import Path

import textual_serve
from aiohttp import web
from aiohttp.typedefs import Handler

from sandbox.classroom.door import Door
from sandbox.classroom.programme import Programme
from sandbox.classroom.seats import Seats
from sandbox.classroom.visit import GRACE_S
from sandbox.cli.output import tell
from sandbox.documents.problems import BadInput

MOST_MESSAGE_BYTES = 512 * 1024  # the longest paste
PAGE = Path(__file__).parent / "page"
_TERMINAL = Path(textual_serve.__path__[0], "static")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NO_CODE = "This room needs its join code. Ask for the whole link, which ends in ?code=…"
_FULL = "The room is full. Try again when someone has left."


class Routes:
    def __init__(self, door: Door, seats: Seats) -> None:
        self.door, self.seats = door, seats
        self.cookie = (
            f"visitor-{secrets.token_hex(4)}"  # two rooms on one host share a browser's cookies
        )

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            if not self.door.knows_host(request.host):
                raise web.HTTPForbidden(text="This room answers only as localhost.")
            origin = request.headers.get("Origin")
            if (origin or request.path == "/ws") and not self.door.knows_origin(
                origin or "", request.host
            ):
                raise web.HTTPForbidden(text="This room answers only its own page.")
            return await handler(request)

        async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
            response.headers.update(_HEADERS)

        application = web.Application(middlewares=[guard])
        application.on_response_prepare.append(add_headers)
        application.add_routes(
            [
                web.get("/", self.page),
                web.get("/ws", self.socket, allow_head=False),
                web.get("/download/{key}", self.download, allow_head=False),
                web.static("/page", PAGE),
                web.static("/terminal", _TERMINAL),
            ]
        )
        return application

    def _holder(self, request: web.Request) -> str | None:
        return self.door.holder(request.cookies.get(self.cookie, ""))

    def _admitted(self, request: web.Request) -> str:
        if name := self._holder(request):
            return name
        raise web.HTTPForbidden(text="Open the room's link first, with cookies allowed.")

    async def page(self, request: web.Request) -> web.Response:
        name = self._holder(request)
        if (not name or "code" in request.query) and not self.door.accepts(
            request.query.get("code", "")
        ):
            raise web.HTTPForbidden(text=_NO_CODE)
        if not self.seats.has_room_for(name):
            raise web.HTTPServiceUnavailable(text=_FULL)
        text = (PAGE / "index.html").read_text(encoding="utf-8")
        response = web.Response(
            text=text, content_type="text/html", headers={"Cache-Control": "no-store"}
        )
        if not name:
            response.set_cookie(
                self.cookie, self.door.new_ticket(), max_age=86400, httponly=True, samesite="Lax"
            )
        return response

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        name = self._admitted(request)
        if not self.seats.has_room_for(name):
            raise web.HTTPServiceUnavailable(text=_FULL)
        socket = web.WebSocketResponse(timeout=2, heartbeat=30, max_msg_size=MOST_MESSAGE_BYTES)
        await self.seats.seat(
            name, request, socket, (_number(request, "width", 80), _number(request, "height", 24))
        )
        await socket.close(drain=False)
        return socket

    async def download(self, request: web.Request) -> web.Response:
        visitor, key = self.seats.visitors.get(self._admitted(request)), request.match_info["key"]
        if visitor and (visit := visitor.visit):
            with contextlib.suppress(KeyError, ValueError):
                name = re.sub(
                    r"[^A-Za-z0-9._-]",
                    "_",
                    (await visit.downloads.get_download_metadata(key)).file_name,
                )
                return web.Response(
                    body=b"".join([chunk async for chunk in visit.downloads.download(key)]),
                    content_type="application/octet-stream",
                    headers={
                        "Content-Disposition": f'attachment; filename="{name}"',
                        "Cache-Control": "no-store",
                    },
                )
        raise web.HTTPNotFound(text="There is no such download. Save again in the app.")


def _number(request: web.Request, name: str, default: int) -> int:
    text = request.query.get(name, "")
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else default


def _stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # Where the system has no such handlers, ctrl+c cancels the server's task instead.
        with contextlib.suppress(AttributeError, NotImplementedError):
            if (
                signal.getsignal(number := getattr(signal, name)) is not signal.SIG_IGN
            ):  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


async def serve(
    programme: Programme, door: Door, port: int, most_visitors: int, idle_s: int
) -> None:
    stop = _stop_signal()
    with tempfile.TemporaryDirectory(
        prefix="autopilot-sandbox-", ignore_cleanup_errors=True
    ) as folder:
        seats = Seats(programme, Path(folder), most_visitors, idle_s)
        application = Routes(door, seats).application()
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=GRACE_S + 5)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, door.host, port).start()
            except (OSError, UnicodeError) as error:
                reason = getattr(error, "strerror", None) or error
                raise BadInput(f"cannot listen on {door.host}, port {port}: {reason}") from None
            print(door.link(runner.addresses[0][1]), flush=True)
            reach = (
                "Only this computer can open the link"
                if door.local
                else "Anyone with the link can join"
            )
            tell(f"{reach}. ctrl+c ends every visit, and deletes what was not downloaded.")
            while not stop.is_set():
                seats.tidy()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), 1)
        finally:
            seats.send_everyone_away()
            await runner.cleanup()
