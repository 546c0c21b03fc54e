"""What the UCI engine does for each command that must wait its turn. One thread calls it."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from chesseval.engine.chances import chances_per_mille
from chesseval.engine.clock import Allowance
from chesseval.engine.history import History
from chesseval.engine.interface import Engine, Progress, SearchResult, Stop
from chesseval.engine.mate import compile_mate_search, find_mate
from chesseval.engine.options import WITHOUT_EFFECT, Option, read_setoption
from chesseval.engine.request import Request
from chesseval.engine.scores import MAX_PLY
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import Evaluator
from chesseval.rules.board import WHITE, Board
from chesseval.rules.movegen import list_legal_moves
from chesseval.rules.notation import START_FEN, board_after, move_from_uci, move_to_uci, to_fen
from chesseval.rules.perft import perft

_NULL_MOVE = "0000"
_PERFT_AT_ONE_GO = 4  # plies, which take milliseconds; compiled `perft` cannot be stopped


class _Position(NamedTuple):
    fen: str
    moves: list[str]
    board: Board
    legal_moves: list[int]


class Answers:
    """A command that is refused changes nothing, and each later `go` says what it goes on with."""

    def __init__(
        self,
        say: Callable[[str], None],
        note: Callable[[str], None],
        options: tuple[Option, ...],
        load: Callable[[str], Evaluator],
        make_engine: Callable[[Evaluator, int, str], Engine],
    ) -> None:
        self._say, self._note, self._options = say, note, options
        self._load, self._make_engine = load, make_engine
        self._values: dict[str, Any] = {option.name: option.default for option in options}
        self._history = History()
        self._network_refusal: str | None = None
        self.set_position(["startpos"])
        self._start_engine(load(""), self._values)
        compile_mate_search()

    def new_game(self) -> None:
        self._engine.new_game()

    def set_option(self, arguments: str) -> None:
        option, text = read_setoption(arguments, self._options)
        value = option.parse(text)
        if option.name == "EvalFile":
            self._set_network(str(value))
        elif option.name in ("Hash", "Search"):
            self._start_engine(self._evaluator, self._values | {option.name: value})
        elif option in WITHOUT_EFFECT and value != option.default:
            self._note(f"{option.name} has no effect")
        self._values[option.name] = value

    def set_position(self, words: list[str]) -> None:
        self._position_was_refused = True
        split = words.index("moves") if "moves" in words else len(words)
        start, moves = words[:split], words[split + 1 :]
        if start != ["startpos"] and start[:1] != ["fen"]:
            raise ChessevalError("position needs `startpos` or `fen FEN`, and then any `moves`")
        fen = " ".join(start[1:]) if start[0] == "fen" else START_FEN
        board = self._history.replay(fen, moves)
        self._position = _Position(fen, moves, board, list_legal_moves(board).tolist())
        self._position_was_refused = False

    def best_move(self, request: Request) -> str:
        """Searches, and returns the line to answer with."""
        self._recall_refusals()
        root_moves = self._legal_among(request.go.searchmoves)
        began, told = time.monotonic(), list[SearchResult]()

        def tell(result: SearchResult) -> None:
            if told != [result]:
                told[:] = [result]
                request.pace.hear(result)
                self._report(result, time.monotonic() - began)

        try:
            result = self._search(request, root_moves, tell)
            tell(result)
            line = list(result.pv)
        except ChessevalError as error:
            self._note(f"the search failed: {error}")
            line = (root_moves or [*map(move_to_uci, self._position.legal_moves)])[:1]
        if request.has_outlasted_input():
            self._note("the search was cut short, since the input has closed")
        reply = f" ponder {line[1]}" if self._values["Ponder"] and line[1:] else ""
        return f"bestmove {line[0] if line else _NULL_MOVE}{reply}"

    def perft(self, request: Request) -> None:
        depth, board, total = request.go.numbers["perft"], self._position.board, 0
        if not 1 <= depth <= MAX_PLY:
            raise ChessevalError(f"perft needs a depth from 1 to {MAX_PLY}, not {depth}")
        if self._position_was_refused:
            raise ChessevalError("there is nothing to count, since the last position was refused")
        perft(board, 0)  # Compiling is no part of its time.
        request.begin(Allowance(math.inf, math.inf))
        for move in self._position.legal_moves:
            paths = _count_paths(board_after(board, move), depth - 1, request)
            total += paths
            self._say(f"{move_to_uci(move)}: {paths}")
        self._say(f"\nNodes searched: {total}")

    def _start_engine(self, evaluator: Evaluator, values: dict[str, Any]) -> None:
        engine = self._make_engine(evaluator, values["Hash"], values["Search"])
        # Compiling happens now, before `readyok`, and not on the clock.
        engine.search(START_FEN, ["e2e4"], nodes=1)
        engine.new_game()
        self._evaluator, self._engine = evaluator, engine

    def _set_network(self, net: str) -> None:
        try:
            self._start_engine(self._load(net), self._values)
        except (ChessevalError, OSError) as error:
            kept = self._evaluator.name
            self._network_refusal = f"EvalFile was refused, so {kept} plays: {error}"
            raise ChessevalError(self._network_refusal) from error
        self._network_refusal = None

    def _recall_refusals(self) -> None:
        if self._network_refusal:
            self._note(self._network_refusal)
        if self._position_was_refused:
            fen = to_fen(self._position.board)
            self._note(f"the last position was refused, so this search is of {fen}")

    def _legal_among(self, moves: list[str]) -> list[str]:
        legal = []
        for text in moves:
            try:
                board_after(self._position.board, move := move_from_uci(text))
                legal.append(move_to_uci(move))
            except ChessevalError as error:
                self._note(f"searchmoves: {error}")
        return legal

    def _search(self, request: Request, root_moves: list[str], progress: Progress) -> SearchResult:
        go, (fen, moves, board, legal_moves) = request.go, self._position
        allowance = go.allowance(board["side"] == WHITE, self._values["Move Overhead"])
        is_forced = allowance.share < math.inf and len(legal_moves) == 1
        request.begin(allowance._replace(share=0) if is_forced else allowance)
        search: Callable[..., SearchResult]
        if "mate" in go.numbers:
            search = partial(find_mate, self._engine, within=go.numbers["mate"])
        else:
            # `request` keeps the time too, but a search that knows it ends more punctually.
            seconds = None if go.ponder or allowance.most == math.inf else allowance.most
            search = partial(self._engine.search, seconds=seconds, lines=self._values["MultiPV"])
        return search(
            fen,
            moves,
            nodes=go.numbers.get("nodes"),
            depth=go.numbers.get("depth"),
            stop=request,
            root_moves=root_moves,
            progress=progress,
        )

    def _report(self, result: SearchResult, seconds: float) -> None:
        speed = round(result.nodes / max(seconds, 1e-6))
        for rank, line in enumerate((result, *result.others), 1):
            words = [f"info depth {line.depth}"]
            if self._values["MultiPV"] > 1:
                words.append(f"multipv {rank}")
            score = f"cp {line.centipawns}" if line.mate is None else f"mate {line.mate}"
            words.append(f"score {score}")
            if self._values["UCI_ShowWDL"]:
                words.append("wdl {} {} {}".format(*chances_per_mille(line)))
            words.append(f"nodes {result.nodes} nps {speed} time {round(1000 * seconds)}")
            self._say(" ".join([*words, "pv", *line.pv] if line.pv else words))


def _count_paths(board: Board, depth: int, stop: Stop) -> int:
    if depth <= _PERFT_AT_ONE_GO:
        return perft(board, depth)
    if stop.is_set():
        raise ChessevalError("perft was cut short, by `stop` or because the input has closed")
    return sum(
        _count_paths(board_after(board, m), depth - 1, stop) for m in list_legal_moves(board)
    )
