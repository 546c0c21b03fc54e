"""A trained model under a search, as a player in the worker's process."""

from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import chess

from chesseval.arena.contract import Limit, Mover, Reply, Seat, Turn, mate_score
from chesseval.engine.clock import USUAL_OVERHEAD_MS, Pace, allowance_of
from chesseval.engine.features import FEATURE_NAMES, STEP_NAMES, Features, Steps
from chesseval.engine.interface import ALPHA_BETA, MCTS, SELECTIVE, Engine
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
        search: "alpha-beta", "selective", "MCTS" or "MTD(f)". By default MCTS for a model with a
            policy, and alpha-beta for any other.
        plugin: the module, or the `module:name`, that defines a network's own Keras layers.
        batch_size: positions that MCTS evaluates at once, if not the usual number.
        without: features of alpha-beta or MTD(f), or steps of the selective search, to switch off.
    """

    model: Model
    search: str
    limit: Limit
    batch_size: int | None
    without: tuple[str, ...]

    def __init__(
        self,
        model: Model | str | Path,
        search: str | None = None,
        limit: Limit = _USUAL_LIMIT,
        *,
        plugin: str | None = None,
        batch_size: int | None = None,
        without: tuple[str, ...] = (),
    ) -> None:
        model = (model if isinstance(model, Model) else load_model(model)).with_plugin(plugin)
        search = search or _own_search(model)
        if search not in SEARCHES:
            raise ChessevalError(f"search must be one of {', '.join(SEARCHES)}, not {search!r}")
        if unknown := [name for name in without if name not in features_of(search)]:
            raise ChessevalError(f"{unknown[0]!r} is no feature of {search}")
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
        if off := dict.fromkeys(self.without, False):
            is_selective = self.search == SELECTIVE
            options |= {"steps": Steps(**off)} if is_selective else {"features": Features(**off)}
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
            timing: dict[str, Any] = self._timing(*clock) if clock else {"seconds": None}
            found = engine.search(turn.fen, turn.moves, nodes=self.limit.nodes, **timing)
            score = found.centipawns if found.mate is None else mate_score(found.mate)
            return Reply(found.move or "", score)

        return move

    def _timing(self, left: float, increment: float) -> dict[str, Any]:
        """The study gives every evaluator the same time. The selective search paces itself."""
        if self.search != SELECTIVE:
            return {"seconds": min(left / _MOVES_TO_GO + increment / 2, left / 2)}
        allowance = allowance_of(left, increment, overhead=USUAL_OVERHEAD_MS / 1000)
        pace = Pace(allowance.share)
        return {"seconds": allowance.most, "stop": pace, "progress": pace.hear}

    @property
    def _options(self) -> dict[str, Any]:
        search = None if self.search == _own_search(self.model) else self.search
        without = " ".join(self.without)
        options = {"search": search, "batch_size": self.batch_size, "without": without}
        return {name: value for name, value in options.items() if value}

    @property
    def _behaviour(self) -> str:
        return behaviour_of(__name__, type(self.model).__module__, SEARCHES[self.search][0])


def features_of(search: str) -> tuple[str, ...]:
    """The parts of a search that can be switched off."""
    return {MCTS: (), SELECTIVE: STEP_NAMES}.get(search, FEATURE_NAMES)


def _own_search(model: Model) -> str:
    return MCTS if model.batch_size else ALPHA_BETA
