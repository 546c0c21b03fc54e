import random
from functools import partial

import numpy as np
import pytest

from chesseval.data.batches import Block
from chesseval.data.positions import Positions, Sample
from chesseval.errors import ChessevalError
from chesseval.networks.architecture import Architecture, Fitting
from chesseval.networks.backend import keras
from chesseval.networks.learner import Learner
from chesseval.networks.models import build_model
from chesseval.networks.training import seeded_model, train_model

SMALL = Architecture(depth=1, width=4, head=(8,), batch_norm=True)


def test_the_learner_takes_the_steps_of_keras_fit_with_its_own_adadelta():
    rng = np.random.default_rng(0)
    cells, marks = rng.integers(768, size=(100, 32), dtype=np.int32), rng.random((100, 32), "f4")
    inputs = np.zeros((100, 12, 8, 8), np.float32)
    np.add.at(inputs.reshape(100, -1), (np.arange(100)[:, None], cells), marks)
    outcomes = rng.integers(3, size=100).astype(np.int8)
    steady = SMALL.model_copy(update={"body_dropout": 0, "head_dropout": 0})
    keras.utils.set_random_seed(0)
    ours, theirs = build_model(steady), build_model(steady)
    theirs.set_weights(ours.get_weights())

    loss, accuracy = Learner(ours, Fitting(batch_size=32)).learn([Block(cells, marks, outcomes)])
    theirs.compile(keras.optimizers.Adadelta(1.0), "categorical_crossentropy", metrics=["accuracy"])
    history = theirs.fit(inputs, np.eye(3)[outcomes], 32, shuffle=False, verbose=0).history

    assert [loss, accuracy] == pytest.approx(history["loss"] + history["accuracy"], abs=1e-5)
    for mine, reference in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(mine, reference, atol=1e-4)


@pytest.fixture(scope="module")
def train(synthetic_games):
    parts = [
        Positions(synthetic_games, Sample(part=part, positions=600))
        for part in ("training", "validation")
    ]

    def train(fitting=Fitting(epochs=3), seed=1, **options):  # noqa: B008
        return train_model(SMALL, fitting, *parts, seed=seed, **options)

    return train


def test_a_training_resumes_bit_for_bit_and_a_damaged_checkpoint_is_redone(train, tmp_path):
    checkpoint = tmp_path / "epoch.npz"
    unbroken = train(checkpoint=checkpoint)  # It leaves the state after its second epoch.
    resumed = train(checkpoint=checkpoint)
    assert resumed.history[:2] == unbroken.history[:2]
    np.testing.assert_array_equal(resumed.probabilities, unbroken.probabilities)

    damaged = bytearray(checkpoint.read_bytes())
    damaged[len(damaged) // 3] ^= 1
    checkpoint.write_bytes(damaged)
    with pytest.warns(UserWarning, match="damaged"):
        redone = train(checkpoint=checkpoint)
    np.testing.assert_array_equal(redone.probabilities, unbroken.probabilities)
    assert not np.array_equal(train(seed=2).probabilities, unbroken.probabilities)


def test_a_network_too_large_is_refused_before_it_is_built_or_fed():
    huge = Architecture(body="dense", width=16_384, depth=100)
    with pytest.raises(ChessevalError, match="huge: the network is too large"):
        train_model(huge, Fitting(), None, None, seed=1, label="huge")


def test_a_training_that_diverges_says_so(train):
    with pytest.raises(ChessevalError, match=r"diverged.*learning_rate"):
        train(Fitting(optimizer="sgd", learning_rate=1e30))


def test_seeded_weights_are_those_of_keras_own_seeding():
    ours = seeded_model(partial(build_model, SMALL), 7).get_weights()
    keras.utils.set_random_seed(7)
    for mine, theirs in zip(ours, build_model(SMALL).get_weights(), strict=True):
        np.testing.assert_array_equal(mine, theirs)


def test_other_users_of_pythons_generator_do_not_disturb_a_seed(monkeypatch):
    build = partial(build_model, SMALL)
    expected = seeded_model(build, 7).get_weights()
    monkeypatch.setattr(keras.utils, "set_random_seed", lambda _: random.seed())
    for ours, theirs in zip(seeded_model(build, 7).get_weights(), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)
