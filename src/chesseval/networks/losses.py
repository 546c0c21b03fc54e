"""How a recipe's outputs are judged. Targets are the chances of a win, a draw and a loss."""

from typing import Any

from chesseval.data.positions import DRAW, LOSS, WIN
from chesseval.networks.backend import keras, tf
from chesseval.networks.plugins import load_plugin
from chesseval.networks.recipe import DRAW_CENTIPAWNS, LOSSES, Recipe


def mean_loss(recipe: Recipe, outputs: Any, targets: Any) -> Any:
    """A lone output is the logit of the expected result, in which a draw counts half."""
    name = LOSSES.get(recipe.loss)
    if recipe.outputs == 1:
        targets = (targets[:, WIN] + targets[:, DRAW] / 2)[:, None]
        if name == "categorical_crossentropy":
            return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, outputs))
        outputs = tf.sigmoid(outputs)
    loss = keras.losses.get(name) if name else load_plugin(recipe.loss)
    return tf.reduce_mean(loss(targets, outputs))


def predicted_outcomes(recipe: Recipe, outputs: Any) -> Any:
    if recipe.outputs == 3:
        return tf.argmax(outputs, 1, tf.int32)
    lead = outputs[:, 0] * recipe.scale
    return tf.where(tf.abs(lead) < DRAW_CENTIPAWNS, DRAW, tf.where(lead > 0, WIN, LOSS))
