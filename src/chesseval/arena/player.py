"""A trained model under a search, as a player in the worker's process."""

from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import chess

from chesseval.arena.contract import Limit, Mover, Reply, Seat, Turn, mate_score
from chesseval.engine.features import FEATURE_NAMES, Features
from chesseval.engine.interface import ALPHA_BETA, MCTS, Engine
from chesseval.engine.searches import SEARCHES, new_engine
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_model
from chesseval.inference.model import Model
from chesseval.runs.behaviours import behaviour_of

_USUAL_LIMIT = Limit(nodes=5000)
_MOVES_TO_GO = 25


@dataclass(frozen=True, init=False)
class Player:
    """Frozen and picklable. `dataclasses.replace` gives it another limit, and reads no file.

    Args:
        model: a `Model`, or a path, a shipped name or "material".
        search: "alpha-beta", "MCTS" or "MTD(f)". By default MCTS for a model with a policy, and
            alpha-beta for any other.
        plugin: the module, or the `module:name`, that defines a network's own Keras layers.
        batch_size: positions that MCTS evaluates at once, if not the usual number.
        without: a feature of alpha-beta or MTD(f) that is switched off.
    """

    model: Model
    search: str
    limit: Limit
    batch_size: int | None
    without: str | None

    def __init__(
        self,
        model: Model | str | Path,
        search: str | None = None,
        limit: Limit = _USUAL_LIMIT,
        *,
        plugin: str | None = None,
        batch_size: int | None = None,
        without: str | None = None,
    ) -> None:
        model = (model if isinstance(model, Model) else load_model(model)).with_plugin(plugin)
        search = search or _own_search(model)
        if search not in SEARCHES:
            raise ChessevalError(f"search must be one of {', '.join(SEARCHES)}, not {search!r}")
        if without and (search == MCTS or without not in FEATURE_NAMES):
            raise ChessevalError(f"{without!r} is no feature of {search}")
        batch_size = (batch_size or model.batch_size) if search == MCTS else None
        vars(self).update(
            model=model, search=search, limit=limit, batch_size=batch_size, without=without
        )

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def identity(self) -> dict[str, Any]:
        known = {"network": self.model.digest, "limit": asdict(self.limit), "code": self._behaviour}
        return known | self._options

    @property
    def tags(self) -> dict[str, str]:
        tags = {
            "Engine": f"chesseval {self._behaviour}",
            "Network": self.model.digest[:16],
            "Options": ", ".join(f"{name}={value}" for name, value in self._options.items()),
            "Limit": str(self.limit),
        }
        return {name: text for name, text in tags.items() if text}

    def engine(self) -> Engine:
        """A new one, compiled before any clock runs."""
        options: dict[str, Any] = {"batch_size": self.batch_size} if self.batch_size else {}
        if self.without:
            options["features"] = Features(**{self.without: False})
        engine = new_engine(self.model.evaluator(), self.search, **options)
        if load_model(self.model.source).digest != self.model.digest:
            raise ChessevalError(f"{self.model.source} was changed while it was playing.")
        engine.search(chess.STARTING_FEN, nodes=2)
        return engine

    def new_game(self, seat: Seat, random: Random) -> Mover:
        engine = seat.engine(self, self.engine)
        engine.new_game()

        def move(turn: Turn) -> Reply:
            clock = turn.clocks.get(turn.board.turn)
            seconds = _seconds_to_spend(*clock) if clock else None
            found = engine.search(turn.fen, turn.moves, nodes=self.limit.nodes, seconds=seconds)
            score = found.centipawns if found.mate is None else mate_score(found.mate)
            return Reply(found.move or "", score)

        return move

    @property
    def _options(self) -> dict[str, Any]:
        search = None if self.search == _own_search(self.model) else self.search
        options = {"search": search, "batch_size": self.batch_size, "without": self.without}
        return {name: value for name, value in options.items() if value}

    @property
    def _behaviour(self) -> str:
        return behaviour_of(__name__, type(self.model).__module__, SEARCHES[self.search][0])


def _own_search(model: Model) -> str:
    return MCTS if model.batch_size else ALPHA_BETA


def _seconds_to_spend(left: float, increment: float) -> float:
    return min(left / _MOVES_TO_GO + increment / 2, left / 2)
