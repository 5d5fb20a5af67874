"""Running risky work in a child process, so that a crash or a hang costs one request."""

import gc
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, Generic, TypeVar

import psutil

from eigen_ray.errors import DocumentError, EigenRayError

Request = TypeVar("Request")
Part = TypeVar("Part")

_START_SECONDS = 600
_WATCH_SECONDS = 0.25
_ATTEMPTS = 2  # A child may be killed for another's use of memory; a hang is not tried again.

Stop = Callable[[], bool]
"""Says when an answer is no longer wanted."""


def never() -> bool:
    return False


class Isolated(Generic[Request, Part]):
    """Calls `factory()` once in a child, then sends requests to the function that it returns.

    The function answers in parts, such as pages, and each part must come within the deadline.
    The child starts when first needed and again after a failure.
    """

    def __init__(
        self, factory: Callable[[], Callable[[Request], Iterable[Part]]], gigabytes: float
    ) -> None:
        self._factory, self._gigabytes = factory, gigabytes
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._ready = False

    def start(self) -> tuple["subprocess.Popen[bytes]", Connection]:
        if self._child is None:
            ours, theirs = Pipe()
            program = f"from {__name__} import serve; serve({theirs.fileno()})"
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-c", program],
                    pass_fds=[theirs.fileno()],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    stdin=subprocess.DEVNULL,
                    stdout=2,  # A stray print must not end up among the records.
                )
            self._child, self._ready = (process, ours), False
            ours.send(self._factory)
        return self._child

    def __call__(self, request: Request, deadline: float, stop: Stop = never) -> list[Part]:
        for _ in range(_ATTEMPTS):
            process, connection = self.start()
            try:
                if not self._ready:
                    self._receive(_START_SECONDS, never)
                    self._ready = True
                connection.send((request, deadline))
                return self._receive(deadline, stop)
            except (EOFError, OSError, psutil.Error):
                self.close()
        code = process.returncode
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        if not self._ready:
            raise EigenRayError(f"A worker died while starting ({cause}). Check for free memory.")
        raise DocumentError("crashed", f"the process that handled it died twice ({cause})")

    def close(self) -> None:
        if self._child is not None:
            process, connection = self._child
            self._child = None
            process.kill()
            process.wait()
            connection.close()

    def _receive(self, seconds: float, stop: Stop) -> list[Any]:
        parts: list[Any] = []
        while (message := self._next_message(seconds, stop)) is not None:
            if isinstance(message, EigenRayError):
                if not self._ready:
                    self.close()
                raise message
            parts.append(message)
        return parts

    def _next_message(self, seconds: float, stop: Stop) -> Any:
        process, connection = self.start()
        end = time.monotonic() + seconds
        while (stopped := stop()) or not connection.poll(min(seconds, _WATCH_SECONDS)):
            if stopped:
                failure = "abandoned", "nobody is waiting for it"
            elif time.monotonic() > end:
                failure = "timed out", f"no progress in {seconds:g} s; see --deadline"
            elif psutil.Process(process.pid).memory_info().rss > self._gigabytes * 1e9:
                failure = "too large", f"over {self._gigabytes:g} GB of memory; raise --max-memory"
            else:
                continue
            self.close()
            if not self._ready:
                raise EigenRayError(f"A worker cannot start: {failure[1]}.")
            raise DocumentError(*failure)
        return connection.recv()


def serve(descriptor: int) -> None:
    """The child's main function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    with suppress(EOFError, ConnectionError):
        _answer(Connection(descriptor))


def _answer(connection: Connection) -> None:
    try:
        handle = connection.recv()()
    except EigenRayError as error:
        return connection.send(error)
    connection.send(None)
    # A document makes many short-lived objects, and each sweep would visit all that is loaded.
    gc.freeze()
    gc.set_threshold(50_000)
    while True:
        request, deadline = connection.recv()
        # Should the parent die during a hang, the alarm still ends this process.
        grace = math.ceil(deadline) + 10
        signal.alarm(grace)
        try:
            for part in handle(request):
                connection.send(part)
                signal.alarm(grace)
            connection.send(None)
        except EigenRayError as error:
            connection.send(error)
        except Exception as error:
            connection.send(DocumentError("failed", f"{type(error).__name__}: {error}"))
        signal.alarm(0)
