import numpy as np
import pytest

from chesseval.networks.backend import keras, tf
from chesseval.networks.fitting import Problem, fit, seeded_model

INPUTS = np.random.default_rng(0).normal(size=(50, 3)).astype(np.float32)
TARGETS = INPUTS @ np.array([[1], [-2], [3]], np.float32)


def build():
    return keras.Sequential([keras.Input((3,)), keras.layers.Dropout(0.1), keras.layers.Dense(1)])


def train(tuning_losses, checkpoint=None, **options):
    model, losses, seen = seeded_model(build, 1), iter(tuning_losses), []

    def measure(_epoch):
        seen.append(model.get_weights()[0])
        return {"tuning_loss": next(losses)}

    problem = Problem(
        label="A line",
        model=model,
        optimizer=keras.optimizers.Adam(0.1),
        loss=lambda x, y: tf.reduce_mean((model(x, training=True) - y) ** 2),
        blocks=lambda rng: ((INPUTS[r], TARGETS[r]) for r in np.split(rng.permutation(50), [32])),
        batch_size=16,
        measure=measure,
        seed=1,
        **options,
    )
    return fit(problem, checkpoint), model.get_weights()[0], seen


def test_early_stopping_keeps_the_best_epoch_also_when_resumed(tmp_path):
    history, weights, seen = train([5, 3, 4, 3, 9], epochs=9, patience=2)
    assert [row["epoch"] for row in history] == [1, 2, 3, 4]
    assert history[-1]["training_loss"] < history[0]["training_loss"]
    np.testing.assert_array_equal(weights, seen[1])

    options = {"epochs": 9, "patience": 2, "checkpoint": tmp_path / "epoch.npz"}
    with pytest.raises(StopIteration):
        train([5, 3, 4], **options)
    _, resumed, seen_later = train([3], **options)
    np.testing.assert_array_equal(seen_later, seen[3:])
    np.testing.assert_array_equal(resumed, weights)
