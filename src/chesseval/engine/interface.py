"""What every engine is asked and what it answers. Importing this compiles nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

ALPHA_BETA, SELECTIVE, MCTS, MTDF = "alpha-beta", "selective", "MCTS", "MTD(f)"
SEARCH_NAMES = (ALPHA_BETA, SELECTIVE, MCTS, MTDF)


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """The outcome of a search, for the side to move.

    Attributes:
        move: the best move in UCI notation, or None if there is no legal move.
        score: on the evaluator's own scale; beyond it for a mate or a known win.
        centipawns: the same score, for display.
        mate: moves to mate, negative if the side to move is mated and 0 if it already is;
            None if no mate was found.
        depth: plies searched in full.
        nodes: moves played on the board, never more than the limit.
        pv: the best line, which starts with `move`.
        others: the results of the next best moves, best first, if more lines were asked for.
    """

    move: str | None
    score: int
    centipawns: int
    mate: int | None
    depth: int
    nodes: int
    pv: tuple[str, ...]
    others: tuple["SearchResult", ...] = ()


Progress = Callable[[SearchResult], None]


class Stop(Protocol):
    """Tells a search to end, as a `threading.Event` does. It is asked from more than one thread."""

    def is_set(self) -> bool: ...


class Engine(Protocol):
    def new_game(self) -> None: ...

    def search(
        self,
        fen: str,
        moves: Sequence[str] = (),
        *,
        nodes: int | None = None,
        depth: int | None = None,
        seconds: float | None = None,
        stop: Stop | None = None,
        root_moves: Sequence[str] = (),
        progress: Progress | None = None,
        lines: int = 1,
    ) -> SearchResult: ...
