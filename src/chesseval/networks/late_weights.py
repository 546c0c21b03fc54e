"""The weights that a long training passes through in its last tenth.

A network wanders to its last step. Ten checkpoints, a hundredth of the training apart, show how
much, and together they measure the recipe without that jitter.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.networks.blocks import block_size
from chesseval.networks.checkpoints import State
from chesseval.networks.recipe import Recipe
from chesseval.runs.files import replace_atomically

LATE_CHECKPOINTS = 10  # the last of which is the finished network
_PARTS = 100


def is_before_late(epochs: int, of: int) -> bool:
    return epochs * _PARTS <= of * (_PARTS - LATE_CHECKPOINTS)


def is_long(recipe: Recipe, examples: int) -> bool:
    """Whether it has a block for each hundredth. Only then are there late checkpoints."""
    return recipe.epochs * _blocks_per_epoch(recipe, examples) >= _PARTS


class LateWeights:
    """Of a long training, kept in `folder`, which outlives a killed run."""

    def __init__(self, model: Any, folder: Path, recipe: Recipe, examples: int) -> None:
        self._model, self._blocks_per_epoch = model, _blocks_per_epoch(recipe, examples)
        total = recipe.epochs * self._blocks_per_epoch
        parts = range(_PARTS - LATE_CHECKPOINTS + 1, _PARTS + 1)
        self._files = {total * part // _PARTS: folder / f"weights{part}.npz" for part in parts}

    def after_block(self, epoch: int, blocks: int) -> None:
        if file := self._files.get((epoch - 1) * self._blocks_per_epoch + blocks):
            with replace_atomically(file) as path:
                np.savez(path, *self._model.get_weights())

    def load(self) -> list[State]:
        """In order. None if a training that was begun by an older release missed some."""
        files = self._files.values()
        return list(map(load_weights, files)) if all(map(Path.exists, files)) else []


def load_weights(file: Path) -> State:
    with np.load(file) as saved:
        return list(saved.values())


def mean_of(states: list[State]) -> State:
    return [
        np.mean(each, axis=0, dtype=np.float64).astype(each[0].dtype)
        for each in zip(*states, strict=True)
    ]


def _blocks_per_epoch(recipe: Recipe, examples: int) -> int:
    return math.ceil(examples / block_size(recipe.batch_size))
