"""When a search ends."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral

from chesseval.engine.interface import Stop
from chesseval.errors import ChessevalError

_POLL_SECONDS = 0.005


class Limits:
    """The limits of one search, whose time runs from the moment they are made."""

    def __init__(
        self,
        nodes: int | None,
        depth: int | None,
        seconds: float | None,
        stop: Stop | None,
        lines: int,
    ) -> None:
        if nodes is None and depth is None and seconds is None and stop is None:
            raise ChessevalError("a search needs a limit: nodes, depth, seconds or stop")
        for name, limit in (("nodes", nodes), ("depth", depth), ("lines", lines)):
            if limit is not None and not (isinstance(limit, Integral) and limit >= 1):
                raise ChessevalError(f"{name} must be a whole number, at least 1, not {limit!r}")
        if seconds is not None and not 0 <= seconds < math.inf:
            raise ChessevalError(f"seconds must be finite and not negative, not {seconds!r}")
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._stop = stop

    def expired(self) -> bool:
        """Whether time is up or the caller has asked to stop."""
        stopped = self._stop is not None and self._stop.is_set()
        return stopped or time.monotonic() >= self._deadline

    @contextmanager
    def watch(self, halt: Callable[[], None]) -> Iterator[None]:
        """Calls `halt` from another thread on expiry, so compiled code need not read a clock."""
        if self._stop is None and self._deadline == math.inf:
            yield
            return
        finished = threading.Event()

        def wait_and_halt() -> None:
            while not self.expired():
                if finished.wait(min(_POLL_SECONDS, self._deadline - time.monotonic())):
                    return
            halt()

        watcher = threading.Thread(target=wait_and_halt, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
