"""Who is in the room, and the folders of those who may come back."""

import asyncio
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web

from sandbox.classroom.programme import Programme
from sandbox.classroom.visit import Visit

KEPT_IDLES = (
    4  # a folder outlasts its visit by this many times --idle, which sees it through a lunch break
)
FOLDERS_A_SEAT = 10


@dataclass
class Visitor:
    home: Path
    visit: Visit | None = None
    connections: int = (
        0  # more than one while a reloaded page waits for the old one's process to end
    )
    left_at: float = 0
    leave: asyncio.Event = field(default_factory=asyncio.Event)  # of the newest connection
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Seats:
    def __init__(self, programme: Programme, folder: Path, most: int, idle_s: int) -> None:
        self.programme, self.folder, self.most, self.idle_s = programme, folder, most, idle_s
        self.visitors: dict[str, Visitor] = {}

    def has_room_for(self, name: str | None) -> bool:
        present = [other for other, visitor in self.visitors.items() if visitor.connections]
        return name in present or len(present) < self.most

    async def seat(
        self, name: str, request: web.Request, socket: web.WebSocketResponse, size: tuple[int, int]
    ) -> None:
        """For the length of a visit. A visitor has one process, so a second page takes over from the first."""
        visitor = self.visitors.setdefault(name, Visitor(self.folder / name))
        visitor.connections += (
            1  # before anything is awaited, so that two cannot take the last seat
        )
        try:
            await socket.prepare(request)
            visitor.leave.set()
            visitor.leave = leave = asyncio.Event()
            async with visitor.turn:
                if not leave.is_set():
                    visitor.home.mkdir(parents=True, exist_ok=True)
                    visitor.visit = Visit(self.programme, visitor.home, socket)
                    try:
                        await visitor.visit.attend(size, self.idle_s, leave)
                    finally:
                        visitor.visit = None
        finally:
            visitor.connections -= 1
            visitor.left_at = time.monotonic()

    def tidy(self) -> None:
        absent = sorted((v.left_at, name) for name, v in self.visitors.items() if not v.connections)
        too_many = len(absent) - FOLDERS_A_SEAT * self.most
        for position, (left_at, name) in enumerate(absent):
            if position < too_many or time.monotonic() - left_at > KEPT_IDLES * self.idle_s:
                shutil.rmtree(self.visitors.pop(name).home, ignore_errors=True)

    def send_everyone_away(self) -> None:
        for visitor in self.visitors.values():
            visitor.leave.set()
