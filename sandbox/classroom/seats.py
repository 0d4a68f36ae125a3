"""Who is in the room, and the folders of those who may come back.

A visitor has one folder and at most one process, however many pages they open.
"""

import asyncio
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web

from sandbox.classroom.programme import Programme, TerminalSize
from sandbox.classroom.visit import Visit

# A folder outlasts its visit by this many times --idle, which sees it through a lunch break.
KEPT_IDLES = 4
FOLDERS_A_SEAT = 10


@dataclass
class Visitor:
    home: Path
    visit: Visit | None = None
    # More than one while a reloaded page waits for the old one's process to end.
    connections: int = 0
    left_at: float = 0
    leave: asyncio.Event = field(default_factory=asyncio.Event)  # of the newest connection
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Seats:
    def __init__(self, programme: Programme, folder: Path, most: int, idle_s: int) -> None:
        self.programme = programme
        self.folder = folder
        self.most = most
        self.idle_s = idle_s
        self.visitors: dict[str, Visitor] = {}

    def has_room_for(self, name: str | None) -> bool:
        present = [other for other, visitor in self.visitors.items() if visitor.connections]
        return name in present or len(present) < self.most

    async def seat(
        self, name: str, request: web.Request, socket: web.WebSocketResponse, size: TerminalSize
    ) -> None:
        """Returns when the visit is over. A visitor's second page takes over from the first."""
        visitor = self.visitors.setdefault(name, Visitor(self.folder / name))
        # Before anything is awaited, so that two cannot take the last seat.
        visitor.connections += 1
        try:
            await socket.prepare(request)
            visitor.leave.set()
            leave = asyncio.Event()
            visitor.leave = leave
            async with visitor.turn:
                if not leave.is_set():  # a still newer page may have come in the meantime
                    await self._attend(visitor, socket, size)
        finally:
            visitor.connections -= 1
            visitor.left_at = time.monotonic()

    async def _attend(
        self, visitor: Visitor, socket: web.WebSocketResponse, size: TerminalSize
    ) -> None:
        visitor.home.mkdir(parents=True, exist_ok=True)
        visitor.visit = Visit(self.programme, visitor.home, socket)
        try:
            await visitor.visit.attend(size, self.idle_s, visitor.leave)
        finally:
            visitor.visit = None

    def tidy(self) -> None:
        """Deletes the folders of those who left long ago, and the oldest if there are too many."""
        absent = [name for name, visitor in self.visitors.items() if not visitor.connections]
        absent.sort(key=lambda name: self.visitors[name].left_at)
        too_many = len(absent) - FOLDERS_A_SEAT * self.most
        for position, name in enumerate(absent):
            away_s = time.monotonic() - self.visitors[name].left_at
            if position < too_many or away_s > KEPT_IDLES * self.idle_s:
                shutil.rmtree(self.visitors.pop(name).home, ignore_errors=True)

    def send_everyone_away(self) -> None:
        for visitor in self.visitors.values():
            visitor.leave.set()
