"""The Universal Chess Interface.

One thread listens, and answers what cannot wait: `uci`, `stop`, and `isready` during a search. The
calling thread loads the engine and does the rest in order. Numba is imported only by the latter.
"""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from chesseval.engine.go import Go
from chesseval.engine.interface import Engine
from chesseval.engine.options import Option, declared_options
from chesseval.engine.request import Request
from chesseval.errors import ChessevalError

if TYPE_CHECKING:
    from chesseval.engine.answers import Answers
    from chesseval.inference.evaluator import Evaluator

_WITHOUT_EFFECT = ("", "debug", "register")


def serve(
    lines: Iterable[str],
    say: Callable[[str], Any],
    *,
    name: str,
    load: Callable[[str], "Evaluator"],
    make_engine: Callable[["Evaluator", int, str], Engine],
    hash_mb: int,
) -> None:
    """Obeys `lines` until `quit` or their end.

    `load` takes the value of `EvalFile`, empty at first, and `make_engine` `Hash` and `Search`.
    """
    options = declared_options(hash_mb)
    session = _Session(say, name, options)
    threading.Thread(target=session.listen, args=(lines,), daemon=True).start()
    from chesseval.engine.answers import Answers

    session.work(Answers(session.say, session.note, options, load, make_engine))


class _Session:
    def __init__(self, say: Callable[[str], Any], name: str, options: tuple[Option, ...]) -> None:
        self._write, self._name, self._options = say, name, options
        self._writing = threading.Lock()
        self._jobs: SimpleQueue[Callable[[Answers], None] | None] = SimpleQueue()
        self._unanswered: set[Request] = set()

    def work(self, answers: "Answers") -> None:
        while job := self._jobs.get():
            try:
                job(answers)
            except ChessevalError as error:
                self.note(str(error))

    def listen(self, lines: Iterable[str]) -> None:
        try:
            for line in lines:
                command, *rest = line.split(maxsplit=1) or [""]
                if command == "quit":
                    self._tell(Request.stop, self._searches())
                    break
                self._receive(command, "".join(rest))
        finally:
            self._tell(Request.close_input, self._unanswered.copy())
            self._jobs.put(None)

    def say(self, line: str) -> None:
        with self._writing:
            self._write(line)

    def note(self, text: str) -> None:
        self.say(f"info string {' '.join(text.split())}")

    def _receive(self, command: str, arguments: str) -> None:
        if command == "uci":
            self._introduce()
        elif command == "isready" and self._searches():
            self.say("readyok")
        elif command == "isready":
            self._jobs.put(lambda _: self.say("readyok"))
        elif command == "stop":
            self._tell(Request.stop, self._unanswered.copy())
        elif command == "ponderhit":
            self._tell(Request.ponderhit, self._searches())
        elif command == "ucinewgame":
            self._jobs.put(lambda answers: answers.new_game())
        elif command == "setoption":
            self._jobs.put(lambda answers: answers.set_option(arguments))
        elif command == "position":
            self._jobs.put(lambda answers: answers.set_position(arguments.split()))
        elif command == "go":
            self._queue(Request(Go.parse(arguments.split())))
        elif command not in _WITHOUT_EFFECT:
            self.note(f"unknown command {command[:40]!r}")

    def _introduce(self) -> None:
        self.say(f"id name {self._name}")
        self.say("id author chesseval")
        for option in self._options:
            self.say(f"option name {option}")
        self.say("uciok")

    def _searches(self) -> list[Request]:
        """Scripts follow `go perft` with `isready` or `quit`, and expect the count first."""
        return [request for request in self._unanswered.copy() if not request.is_perft]

    @staticmethod
    def _tell(news: Callable[[Request], None], requests: Iterable[Request]) -> None:
        for request in requests:
            news(request)

    def _queue(self, request: Request) -> None:
        if request.go.ignored:
            self.note(f"go ignores {' '.join(request.go.ignored)[:80]!r}")
        # Or this one's turn would never come.
        self._tell(Request.stop_if_open_ended, self._searches())
        self._unanswered.add(request)
        self._jobs.put(partial(self._perft if request.is_perft else self._search, request))

    def _search(self, request: Request, answers: "Answers") -> None:
        line = answers.best_move(request)
        request.wait_to_answer()
        self._unanswered.discard(request)
        self.say(line)

    def _perft(self, request: Request, answers: "Answers") -> None:
        try:
            answers.perft(request)
        finally:
            self._unanswered.discard(request)
