"""Reading a document in another process, so that a file that hangs or crashes its parser harms nothing else."""

import asyncio
import hashlib
import json
import os
import subprocess
import sys
from collections import OrderedDict
from contextlib import suppress
from email.message import Message
from functools import cache
from pathlib import Path

from ...formats.documents.kinds import kind_of, plain_text
from ...formats.documents.model import Content, Page
from ...plan.errors import InputError
from ...plan.values import Json
from ..context import CallContext
from ..threads import on_thread, start_thread
from . import worker

SECONDS = 90.0
AT_ONCE = 2
_IDLE_SECONDS = 60
_KEPT_LENGTH = 20_000_000
# The top package is stood in for, since importing it would load the whole engine.
_START = """import importlib, json, sys, types
module, folder, sys.path[:] = json.loads(sys.argv[1])
top = sys.modules[module.partition(".")[0]] = types.ModuleType(module.partition(".")[0])
top.__path__ = [folder]
importlib.import_module(module).serve()"""
_PASSED_ON = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "TMPDIR", "TEMP", "TMP")


class PassingFailure(InputError):
    """The machine may be the cause, and not the file, so another try may read it."""


class _ParserProcess:
    """It gets none of the environment's keys, and ends when its input is closed."""

    def __init__(self) -> None:
        place = json.dumps([worker.__name__, str(Path(__file__).parents[2]), list(map(str, sys.path))])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, place],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self.ending: asyncio.TimerHandle | None = None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: dict[str, Json], data: bytes) -> Json:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError):
            self._process.stdin.writelines([json.dumps(request).encode(), b"\n", data])
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        raise PassingFailure("The file crashed its reader. It may be damaged, or too large.")

    def end(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # leaving this closes the pipes, and waits
            pass


class Parsers:
    """Its coroutines run on the tools' loop."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(AT_ONCE)
        self._idle: list[_ParserProcess] = []
        self._kept: OrderedDict[tuple[object, ...], tuple[int, Content]] = OrderedDict()
        """What was read last, with its length: a conversation reads the same file in each turn."""

    async def read(
        self, name: str, data: bytes, context: CallContext, *, media_type: str = "", encoding: str | None = None
    ) -> Content:
        """`media_type` is a server's Content-Type. Raises InputError, whose message does not name the file."""
        kind, header = kind_of(name, data, media_type), Message()
        header["content-type"] = media_type
        encoding = encoding or header.get_content_charset()
        if kind == "text":
            content = Content.of(await on_thread(lambda: plain_text(data, encoding)))
        else:
            request = {"kind": kind, "type": f"text/html; charset={encoding}" if encoding else "", "encoding": encoding}
            content = await self._parsed(request, data, context)
        if not any(page.text for page in content.pages):
            raise InputError("The file holds no text.")
        return content

    async def _parsed(self, request: dict[str, Json], data: bytes, context: CallContext) -> Content:
        key = (await on_thread(lambda: hashlib.sha256(data).digest()), *request.values())
        if key not in self._kept:
            reply = await self.ask(request, data, context)
            content = Content([Page(**each) for each in reply["pages"]], reply["gaps"])
            self._kept[key] = sum(len(page.text) + 1_000 for page in content.pages), content
        self._kept.move_to_end(key)
        content = self._kept[key][1]
        while sum(length for length, _ in self._kept.values()) > _KEPT_LENGTH or len(self._kept) > 64:
            self._kept.popitem(last=False)
        return content

    async def ask(self, request: dict[str, Json], data: bytes, context: CallContext) -> Json:
        with context.off_the_clock():
            await self._places.acquire()
        try:
            reply = await self._answered(request | {"size": len(data), "seconds": SECONDS}, data)
        finally:
            self._places.release()
        context.on_progress()
        if "error" in reply:
            raise (PassingFailure if reply.get("is_passing") else InputError)(reply["error"])
        return reply

    async def _answered(self, request: dict[str, Json], data: bytes) -> Json:
        process = self._take() or await on_thread(_ParserProcess)
        try:
            async with asyncio.timeout(SECONDS):
                reply = await on_thread(lambda: process.ask(request, data))
        except BaseException as error:  # a stopped run too
            start_thread(process.end)
            if isinstance(error, TimeoutError):
                raise PassingFailure(f"Reading the file took over {SECONDS:g} s. Split it.") from None
            raise
        process.ending = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._retire, process)
        self._idle.append(process)
        return reply

    def _take(self) -> _ParserProcess | None:
        while self._idle:
            if (process := self._idle.pop()).ending:
                process.ending.cancel()
            if process.is_alive:
                return process
        return None

    def _retire(self, process: _ParserProcess) -> None:
        self._idle.remove(process)
        start_thread(process.end)


def parsers() -> Parsers:
    return _parsers_on(asyncio.get_running_loop())


@cache
def _parsers_on(loop: asyncio.AbstractEventLoop) -> Parsers:
    """A forked child has another loop, and so gets its own."""
    return Parsers()
