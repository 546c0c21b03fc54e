"""One `go`, from its arrival to its answer: when the search ends, and when the move may be told."""

import math
import threading
import time

from chesseval.engine.clock import Allowance, Pace
from chesseval.engine.go import Go

_SECONDS_AFTER_INPUT = 3.0  # for `echo go depth 9 | chesseval uci`, whose input closes at once


class Request:
    """The `Stop` of its own search. The listening thread passes on to it what the client says."""

    def __init__(self, go: Go) -> None:
        self.go = go
        self.pace = Pace()
        self._stopped = False
        self._may_answer = threading.Event()
        self._seconds = self._began = self._input_closed = math.inf
        self._on_own_clock = math.inf if go.ponder else -math.inf
        if self.is_perft or not (go.infinite or go.ponder):
            self._may_answer.set()

    @property
    def is_perft(self) -> bool:
        return "perft" in self.go.numbers

    def begin(self, allowance: Allowance) -> None:
        """Starts the time for this move. Pondering counts toward its share, but ends no search."""
        self.pace = Pace(allowance.share)
        self._began, self._seconds = time.monotonic(), allowance.most

    def stop(self) -> None:
        self._stopped = True
        self._may_answer.set()

    def stop_if_open_ended(self) -> None:
        if not self._may_answer.is_set():
            self.stop()

    def ponderhit(self) -> None:
        self._on_own_clock = min(self._on_own_clock, time.monotonic())
        if not self.go.infinite:
            self._may_answer.set()

    def close_input(self) -> None:
        self.stop_if_open_ended()
        self._input_closed = time.monotonic()

    def has_outlasted_input(self) -> bool:
        return self._has_run(_SECONDS_AFTER_INPUT, since=self._input_closed)

    def is_set(self) -> bool:
        is_late = self._has_run(
            0 if self.pace.is_set() else self._seconds, since=self._on_own_clock
        )
        return self._stopped or is_late or self.has_outlasted_input()

    def wait_to_answer(self) -> None:
        """UCI forbids a move during `infinite` or `ponder`, even if the search is over."""
        self._may_answer.wait()

    def _has_run(self, seconds: float, *, since: float) -> bool:
        return time.monotonic() >= max(self._began, since) + seconds
