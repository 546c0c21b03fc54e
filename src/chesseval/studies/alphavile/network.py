"""A model ready to be asked."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.errors import ChessevalError
from chesseval.networks.backend import tf, use_standard_settings
from chesseval.networks.learner import compute_repeatably
from chesseval.rules.board import Boards
from chesseval.rules.movegen import Moves
from chesseval.rules.moves import NO_MOVE
from chesseval.studies.alphavile.models import build_model
from chesseval.studies.alphavile.planes import encode
from chesseval.studies.alphavile.policy_map import places_of
from chesseval.studies.alphavile.settings import Design
from chesseval.studies.alphavile.weights import digest_of, load_weights, save_weights

Floats = NDArray[np.float32]

_TIMED_BATCH, _TIMED_CALLS = 64, 9
_SMALLEST_BATCH = 4  # On a CPU, TensorFlow can take far longer over one position than over four.


class Network:
    def __init__(self, design: Design, model: Any) -> None:
        def forward(inputs: Any) -> Any:
            outputs = model(inputs, training=False)
            return outputs["policy"], outputs["value"]

        self.design, self.model = design, model
        self._traced = tf.function(forward, autograph=False).get_concrete_function(
            tf.TensorSpec(model.input_shape)
        )

    @property
    def parameters(self) -> int:
        """Those that are learned by gradient, so not a batch norm's running averages."""
        return sum(int(np.prod(weight.shape)) for weight in self.model.trainable_weights)

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        count = len(inputs)
        if count < _SMALLEST_BATCH:
            inputs = np.resize(inputs, (_SMALLEST_BATCH, *inputs.shape[1:]))
        logits, values = self._traced(tf.constant(inputs))
        return logits.numpy()[:count], values.numpy()[:count]

    def guide(
        self, boards: Boards, moves: Moves, last_moves: Moves, repetitions: NDArray[np.int8]
    ) -> tuple[Floats, Floats]:
        """The priors of the legal moves, and the values, as the tree search wants them."""
        logits, values = self.predict(encode(boards, last_moves, repetitions, self.design.inputs))
        legal = np.take_along_axis(logits, places_of(moves, boards["side"][:, None]), axis=1)
        legal[moves == NO_MOVE] = -np.inf
        # A fast tanh may stray beyond 1 in its last bit.
        return np.exp(legal - legal.max(axis=1, keepdims=True)), values.clip(-1, 1)

    def latency(self) -> float:
        """Microseconds for a position, in the fastest of a few batches of 64."""
        inputs, seconds = np.ones((_TIMED_BATCH, *self.model.input_shape[1:]), np.float32), []
        for _ in range(_TIMED_CALLS):
            began = time.perf_counter()
            self.predict(inputs)
            seconds.append(time.perf_counter() - began)
        return 1e6 * min(seconds) / _TIMED_BATCH

    def save(self, path: Path) -> None:
        save_weights(path, self.design, self.model.get_weights())


def load_network(path: Path) -> Network:
    return _network_in(path, digest_of(path))


@lru_cache(maxsize=16)  # Building and tracing a small model costs more than its games.
def _network_in(path: Path, _digest: str) -> Network:
    design, weights = load_weights(path)
    compute_repeatably()
    use_standard_settings()
    model = build_model(design)
    if [each.shape for each in weights] != [tuple(each.shape) for each in model.weights]:
        raise ChessevalError(f"the weights in {path} do not fit the design that it names")
    model.set_weights(weights)
    return Network(design, model)
