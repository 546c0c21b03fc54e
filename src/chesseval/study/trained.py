"""What a training gives, and one trained model as a notebook or a measurement gets it."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.player import Player
from chesseval.data.positions import Positions, Sample
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import Evaluator
from chesseval.inference.loading import load_model
from chesseval.inference.model import Model, holds_array
from chesseval.inference.network import Network
from chesseval.rules.notation import to_fen
from chesseval.runs.tasks import Task
from chesseval.study.records import Row
from chesseval.study.training_task import LAST, LATE

_OUTCOMES = ("win", "draw", "loss")


def turns_among(weights: Collection[str]) -> list[str]:
    return [name for name in LATE if name in weights]


@dataclass(frozen=True, kw_only=True)
class Trained:
    """`facts` become its row of `networks`, and `tables` its rows of `curves` or any other."""

    model: Model | None = None
    facts: Row = field(default_factory=dict)
    tables: dict[str, list[Row]] = field(default_factory=dict)
    task: Task | None = None  # that trained it
    checkpoints: dict[int, Path] = field(default_factory=dict)  # by epoch
    weights: dict[str, Model] = field(default_factory=dict)  # late ones, by name
    validation: tuple[GameStore, Sample] | None = None
    keras: Callable[[], Any] | None = None  # by default made from the network's file
    options: dict[str, Any] = field(default_factory=dict)  # of its `Player`
    engine: Callable[[Limit], AnyPlayer] | None = None  # for a player that is no model
    receipt: Row = field(default_factory=dict)  # what `restore` takes in place of its weights

    @property
    def digest(self) -> str | None:
        """As in the tags of its games. Whatever has no weights has none."""
        has_file = self.model and isinstance(self.model.source, Path)
        return self.model.digest[:16] if self.model and has_file else None

    @property
    def lacks_weights(self) -> bool:
        return bool(self.model and self.digest and not Path(self.model.source).exists())


@dataclass(frozen=True)
class TrainedModel:
    """One variant and seed. It can be sent to a worker."""

    variant: str
    seed: int
    trained: Trained = field(repr=False)
    nodes: int
    search: str | None = None
    checkpoint: int | None = None
    weights: str | None = None
    without: tuple[str, ...] = ()

    @property
    def model(self) -> Model:
        if self.checkpoint is not None:
            if self.checkpoint not in self.trained.checkpoints:
                raise ChessevalError(f"{self.variant} has no checkpoint {self.checkpoint}")
            file = self.trained.checkpoints[self.checkpoint]
            return load_model(file).with_plugin(self.trained.options.get("plugin"))
        if self.weights not in (None, LAST):
            if self.weights not in self.trained.weights:
                raise ChessevalError(
                    f"{self.variant} has no weights {self.weights}: they need a long training, "
                    "and a profile with late_checkpoints"
                )
            return self.trained.weights[self.weights]
        if self.trained.model is None:
            raise ChessevalError(f"{self.variant} is no model that can be run or played")
        return self.trained.model

    @property
    def file(self) -> Path:
        """What `chesseval eval`, `match` and `uci` take."""
        return Path(self.model.source)

    @property
    def identity(self) -> dict[str, Any]:
        held_out = self.trained.validation
        validation = held_out and {"digest": held_out[0].digest, **asdict(held_out[1])}
        names = {"variant": self.variant, "seed": self.seed}
        return names | {"player": self.player().identity, "validation": validation}

    def player(self, limit: Limit | None = None) -> AnyPlayer:
        limit = limit or Limit(nodes=self.nodes)
        if self.trained.engine:
            return self.trained.engine(limit)
        return Player(self.model, self.search, limit, without=self.without, **self.trained.options)

    def players(self) -> tuple[AnyPlayer, ...]:
        """Who plays for it on the ladder: its late checkpoints in turn, unless one was chosen."""
        if self.weights or self.checkpoint is not None or not self.trained.weights:
            return (self.player(),)
        return tuple(
            replace(self, weights=name).player() for name in turns_among(self.trained.weights)
        )

    def evaluator(self) -> Evaluator:
        return self.model.evaluator()

    def keras(self) -> Any:
        """Its Keras model. This imports TensorFlow."""
        if self.trained.keras and self.checkpoint is None and self.weights in (None, LAST):
            return self.trained.keras()
        if not holds_array(self.file, "header"):
            raise ChessevalError(f"{self.variant} has no Keras model")
        from chesseval.networks.keras_evaluator import keras_model

        return keras_model(Network.load(self.file))

    def predictions(self, positions: int | None = 10_000) -> pd.DataFrame:
        """At most so many of its validation positions, spread evenly over their games.

        The columns are `fen`, `game`, `outcome` and `centipawns`, and for a classifier the chances
        `win`, `draw` and `loss`. All are for the side to move.
        """
        if self.trained.validation is None:
            raise ChessevalError(f"{self.variant} has no validation positions")
        if positions is not None and positions < 1:
            raise ChessevalError(f"positions must be at least 1, not {positions}")
        games, sample = self.trained.validation
        fewest = min(filter(None, (positions, sample.positions)), default=None)
        drawn, evaluator = Positions(games, replace(sample, positions=fewest)), self.evaluator()
        boards, outcomes = drawn.load()
        table = pd.DataFrame(
            {
                "fen": [to_fen(board) for board in boards],
                "game": drawn.game_of_each(),
                "outcome": np.array(_OUTCOMES)[outcomes],
                "centipawns": [evaluator.centipawns(int(x)) for x in evaluator.scores(boards)],
            }
        )
        if (chances := evaluator.probabilities(boards)) is not None:
            table[list(_OUTCOMES)] = chances
        return table
