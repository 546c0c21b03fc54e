"""Stockfish as a player: at full strength, weakened so that it can be replayed, or natively."""

from dataclasses import asdict, dataclass
from random import Random
from typing import Any

from chesseval.arena.contract import Limit, Mover, Reply, Seat, Turn
from chesseval.arena.stockfish import Stockfish
from chesseval.arena.weakening import LINES, Weakening, lines_at
from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of


@dataclass(frozen=True)
class StockfishPlayer:
    """`level` is a `UCI_Elo`, or None for full strength.

    `native` leaves the weakening to Stockfish, whose games cannot be replayed. `random_share` of
    the moves are drawn from all the legal ones, which reaches below the lowest level.
    """

    stockfish: Stockfish
    limit: Limit
    level: int | None = None
    native: bool = False
    random_share: float = 0.0
    timeout: float | None = None

    def __post_init__(self) -> None:
        lowest, highest = self.stockfish.levels
        if self.level is not None and not lowest <= self.level <= highest:
            raise ChessevalError(
                f"{self.stockfish.version} has levels {lowest} to {highest}, not {self.level}"
            )

    @property
    def name(self) -> str:
        return stockfish_name(self.level, native=self.native, random_share=self.random_share)

    @property
    def identity(self) -> dict[str, Any]:
        return {
            "stockfish": self.stockfish.version,
            "options": dict(self.stockfish.options),
            "level": self.level,
            "native": self.native,
            "random_share": float(self.random_share),
            "limit": asdict(self.limit),
            "code": behaviour_of(__name__),
        }

    @property
    def tags(self) -> dict[str, str]:
        options = dict(self.stockfish.options) | self._options
        listed = ", ".join(f"{name}={str(value).lower()}" for name, value in options.items())
        return {"Engine": self.stockfish.version, "Options": listed, "Limit": str(self.limit)}

    @property
    def _weakening(self) -> Weakening | None:
        if self.level is None or self.native:
            return None
        return Weakening.at_level(self.level, self.stockfish.release)

    @property
    def _options(self) -> dict[str, int | bool]:
        # Every player sets all that any player changes, because they share a process.
        if self.level is not None and self.native:
            return {"MultiPV": 1, "UCI_LimitStrength": True, "UCI_Elo": self.level}
        return {"MultiPV": 1 if self.level is None else LINES, "UCI_LimitStrength": False}

    def new_game(self, seat: Seat, random: Random) -> Mover:
        pipe = seat.engine(self.stockfish, self.stockfish.start)
        pipe.set_options(self._options)
        pipe.new_game()
        weakening = self._weakening

        def move(turn: Turn) -> Reply:
            if self.random_share and random.random() < self.random_share:
                legal = sorted(move.uci() for move in turn.board.legal_moves)
                return Reply(legal[int(random.random() * len(legal))])
            # The search runs on past the pick, as the native one does: it fills the tables.
            answer = pipe.search(turn, self.limit, self.timeout)
            if weakening and (lines := lines_at(answer.info, weakening.depth)):
                return Reply(weakening.choose(lines, random), answer.score)
            return answer.reply

        return move


def stockfish_name(level: int | None, *, native: bool = False, random_share: float = 0.0) -> str:
    name = "stockfish" if level is None else f"stockfish:{level}{':native' if native else ''}"
    return f"{name} {100 * random_share:g}% random" if random_share else name
