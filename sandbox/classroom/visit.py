"""One visit: a process, and the messages between it and a browser."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import time
from asyncio.subprocess import PIPE, Process
from pathlib import Path

from aiohttp import WSMsgType, web
from textual_serve import download_manager
from textual_serve.app_service import AppService

from sandbox.classroom.programme import Programme, bounded

GRACE_S = 10  # for a process to save and end, before it is killed
_INHERITED = (
    "SYSTEMROOT",
    "LD_LIBRARY_PATH",
    "PYTHONHOME",
)  # without these, some Pythons do not start

# After its own 4 s, a download from a busy host would be cut short without a word.
download_manager.DOWNLOAD_TIMEOUT = 60


def environment(home: Path, width: int, height: int) -> dict[str, str]:
    """Nothing of the host's own, where there may be credentials."""
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home)),
        "PYTHONPATH": os.pathsep.join(
            map(os.path.abspath, sys.path)
        ),  # the very packages that the server runs
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",  # each thread's buffers would count against the memory limit
        "TEXTUAL_COLOR_SYSTEM": "truecolor",
        "TEXTUAL_FPS": "30",
        "COLUMNS": str(width),
        "ROWS": str(height),
    }


class Visit(AppService):
    def __init__(self, programme: Programme, home: Path, socket: web.WebSocketResponse) -> None:
        self.programme, self.home, self.socket = programme, home, socket
        self.downloads = download_manager.DownloadManager()
        self._last_input = time.monotonic()
        super().__init__(
            "",
            write_bytes=self._send,
            write_str=self._send,
            close=_nothing,
            download_manager=self.downloads,
        )

    async def attend(self, size: tuple[int, int], idle_s: int, leave: asyncio.Event) -> None:
        """Until the app ends, the browser goes, nothing is typed for too long, or `leave` is set."""
        await self.start(*bounded(*size))
        assert self._task and self._process
        endings = [
            asyncio.create_task(end)
            for end in (self._listen(), self._fall_idle(idle_s), leave.wait())
        ]
        try:
            await asyncio.wait([self._task, *endings], return_when=asyncio.FIRST_COMPLETED)
        finally:
            for ending in endings:
                ending.cancel()
            await self._end(self._process, self._task)

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        if sys.platform == "win32":
            flags, group = (
                subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NEW_PROCESS_GROUP,
                None,
            )
        else:
            flags, group = 0, 0
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "sandbox.classroom.confined", json.dumps(self.programme)),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=self.home,
            env=environment(self.home, width, height),
            creationflags=flags,
            process_group=group,  # ctrl+c reaches only the server, which ends the visits in order
        )
        self._stdin = self._process.stdin
        return self._process

    async def _end(self, process: Process, output: asyncio.Task[None]) -> None:
        await self.downloads.cancel_app_downloads(self.app_service_id)
        try:
            async with asyncio.timeout(GRACE_S):
                await self.send_meta({"type": "quit"})
                await process.wait()
                await asyncio.wait([output])
        except TimeoutError:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            output.cancel()
            await asyncio.wait([output])
            await process.communicate()  # its pipes close only once they are read to the end

    async def _send(self, data: bytes | str) -> None:
        """Output is still read once the browser has gone, or the app would block before it had saved."""
        with contextlib.suppress(ConnectionError):
            await (
                self.socket.send_bytes(data)
                if isinstance(data, bytes)
                else self.socket.send_str(data)
            )

    async def _fall_idle(self, idle_s: int) -> None:
        while (left_s := self._last_input + idle_s - time.monotonic()) > 0:
            await asyncio.sleep(left_s)

    async def _listen(self) -> None:
        async for message in self.socket:
            if message.type is not WSMsgType.TEXT:
                return
            try:
                content = json.loads(message.data)
            except (ValueError, RecursionError):
                return
            match content:
                case ["stdin", str(keys)]:
                    self._last_input = time.monotonic()
                    await self.send_bytes(keys.encode(errors="replace"))
                case ["resize", {"width": int(width), "height": int(height)}]:
                    await self.set_terminal_size(*bounded(width, height))
                case ["focus"]:
                    await self.focus()
                case ["blur"]:
                    await self.blur()


async def _nothing() -> None:
    """The server closes the socket, once the process has ended."""
