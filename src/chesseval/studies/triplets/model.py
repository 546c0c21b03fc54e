"""The network f, its loss and its optimiser. f is the value for the side that has just moved."""

import math
from typing import Any

from chesseval.data.encodings import ENCODINGS
from chesseval.inference.network import Network
from chesseval.networks.backend import keras, tf
from chesseval.networks.export import export_network
from chesseval.studies.triplets.recipe import Recipe

ENCODING = ENCODINGS["one_hot_squares"]
SCORE_PER_UNIT = -100  # Negative, since an evaluator scores for the side to move.


def build_network(depth: int, width: int) -> Any:
    hidden = [keras.layers.Dense(width, activation="relu") for _ in range(depth)]
    output = keras.layers.Dense(1, kernel_initializer="zeros")
    return keras.Sequential([keras.Input(ENCODING.shape), keras.layers.Flatten(), *hidden, output])


def values_of(model: Any, triplets: Any) -> Any:
    """f of [triplets, 3, 64] bytes, which become 768 inputs each only on the device."""
    inputs = tf.one_hot(tf.cast(triplets, tf.int32), 12)  # An empty square, 12, marks nothing.
    return tf.reshape(model(tf.reshape(inputs, (-1, *ENCODING.shape))), (-1, 3))


def triplet_loss(values: Any, kappa: float) -> Any:
    """The mean of -ln S(f(q) - f(r)) - ln S(k (f(p) + f(q))) - ln S(-k (f(p) + f(q)))."""
    p, q, r = tf.unstack(values, 3, axis=1)
    drift = kappa * (p + q)
    terms = tf.math.log_sigmoid(tf.stack([q - r, drift, -drift]))
    return -tf.reduce_mean(tf.reduce_sum(terms, axis=0))


def build_optimizer(recipe: Recipe) -> Any:
    """The rate falls smoothly, by a factor of exp(decay) from the first step to the last."""
    rate = keras.optimizers.schedules.ExponentialDecay(
        recipe.learning_rate, recipe.epochs * recipe.epoch_steps, math.exp(-recipe.decay)
    )
    return keras.optimizers.SGD(rate, momentum=recipe.momentum, nesterov=True)


def as_evaluator(model: Any, record: dict[str, Any]) -> Network:
    return export_network(model, ENCODING, record, scale=SCORE_PER_UNIT)
