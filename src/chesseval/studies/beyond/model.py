"""A recipe's network, loss and optimiser. Importing this imports TensorFlow."""

import math
from functools import partial
from typing import Any

from chesseval.data.positions import DRAW, WIN
from chesseval.networks.backend import DEVICE, keras, tf
from chesseval.networks.learner import FusedAdadelta, expand
from chesseval.networks.models import build_model as build_classifier
from chesseval.studies.beyond.recipe import Recipe
from chesseval.studies.beyond.rows import spread_over_rows, sum_rows

_WARM_UP_SHARE = 0.02
_LAST_RATE_SHARE = 0.01


class FusedAdamW(keras.optimizers.AdamW):  # type: ignore[misc]
    """Keras's AdamW with one pass over the weights for its step, where Keras makes a dozen."""

    def update_step(self, grad: Any, variable: Any, learning_rate: Any) -> None:
        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].handle,
            v=self._velocities[index].handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=tf.convert_to_tensor(grad),
        )


def build_model(recipe: Recipe) -> Any:
    """Three probabilities, or else one number: the logit of the expected result."""
    classifier = build_classifier(recipe)
    if recipe.outputs == 3:
        return classifier
    inputs = keras.Input(classifier.input_shape[1:])
    return keras.Sequential([inputs, *classifier.layers[:-1], keras.layers.Dense(1)])


def forward(model: Any, cells: Any, marks: Any, *, training: bool) -> Any:
    """The model's outputs for the positions of a `Block`."""
    flatten, first, *rest = model.layers
    is_dense = isinstance(flatten, keras.layers.Flatten) and isinstance(first, keras.layers.Dense)
    if not is_dense or DEVICE == "GPU":
        return model(expand(cells, marks, model.input_shape[1:]), training=training)
    values = first.activation(_sum_rows(first.kernel.value, cells, marks) + first.bias)
    for layer in rest:
        values = layer(values, training=training)
    return values


def _sum_rows(kernel: Any, cells: Any, marks: Any) -> Any:
    def backward(slopes: Any) -> Any:
        spread = partial(spread_over_rows, rows=kernel.shape[0])
        return _in_numba(spread, [slopes, cells, marks], kernel.shape)

    def product(weights: Any) -> tuple[Any, Any]:
        return _in_numba(sum_rows, [weights, cells, marks], (None, kernel.shape[1])), backward

    return tf.custom_gradient(product)(tf.convert_to_tensor(kernel))


def _in_numba(function: Any, arrays: list[Any], shape: Any) -> Any:
    return tf.ensure_shape(tf.numpy_function(function, arrays, tf.float32, stateful=False), shape)


def mean_loss(recipe: Recipe, outputs: Any, targets: Any) -> Any:
    """`targets` are the chances of a win, a draw and a loss."""
    if recipe.outputs == 1:
        targets, logits = targets[:, WIN] + targets[:, DRAW] / 2, outputs[:, 0]
        if recipe.loss == "cross_entropy":
            return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, logits))
        outputs = tf.sigmoid(logits)
    if recipe.loss == "cross_entropy":
        return tf.reduce_mean(keras.losses.categorical_crossentropy(targets, outputs))
    return tf.reduce_mean(tf.square(outputs - targets))


def build_optimizer(recipe: Recipe, steps: int) -> Any:
    rate: Any = recipe.learning_rate
    if recipe.schedule == "cosine":
        warm_up = math.floor(_WARM_UP_SHARE * steps)
        rate = keras.optimizers.schedules.CosineDecay(
            0.0 if warm_up else rate,
            steps - warm_up,
            _LAST_RATE_SHARE,
            warmup_target=rate if warm_up else None,
            warmup_steps=warm_up,
        )
    kind = FusedAdadelta if recipe.optimizer == "adadelta" else FusedAdamW
    return kind(rate, weight_decay=recipe.weight_decay)
