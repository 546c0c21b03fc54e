"""The network and its loss. Importing this imports TensorFlow."""

from typing import Any

from chesseval.networks.backend import keras, tf
from chesseval.studies.regression.labels import SIGNED
from chesseval.studies.regression.settings import Recipe


def build_model(recipe: Recipe) -> Any:
    convolutions = zip(recipe.filters, recipe.kernels, strict=True)
    return keras.Sequential(
        [
            keras.Input(SIGNED.shape),
            *(keras.layers.Conv2D(*sizes, activation="relu") for sizes in convolutions),
            keras.layers.Flatten(),
            *(keras.layers.Dense(units, activation="relu") for units in recipe.head),
            keras.layers.Dense(1),
        ]
    )


def squared_error(outputs: Any, labels: Any) -> Any:
    """The mean, from outputs of shape [positions, 1] and labels of shape [positions]."""
    return tf.reduce_mean(tf.square(outputs[:, 0] - labels))
