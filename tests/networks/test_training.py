import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from chesseval.data.encodings import encode_boards
from chesseval.data.positions import Positions, Sample
from chesseval.errors import ChessevalError
from chesseval.networks import blocks, fitting
from chesseval.networks.backend import keras
from chesseval.networks.checkpoints import load_checkpoint
from chesseval.networks.examples import Examples
from chesseval.networks.fitting import seeded_model
from chesseval.networks.learner import Learner
from chesseval.networks.models import build_model
from chesseval.networks.recipe import Recipe

SMALL = Recipe(depth=1, width=4, head=(8,), batch_norm=True, epochs=3)


def test_the_learner_takes_the_steps_of_keras_fit_with_its_own_adadelta(synthetic_games):
    steady = {"body_dropout": 0, "head_dropout": 0, "shuffle": False, "batch_size": 32, "epochs": 1}
    recipe = SMALL.model_copy(update=steady)
    positions = Positions(synthetic_games, Sample(part="training", positions=100))
    learner, theirs = Learner(recipe, seed=0), build_model(recipe)
    theirs.set_weights(learner.model.get_weights())

    (epoch,) = learner.train(Examples.of(positions), lambda _: {})["history"]
    boards, outcomes = positions.load()
    inputs = encode_boards(boards, recipe.load_encoding())
    theirs.compile(keras.optimizers.Adadelta(1.0), "categorical_crossentropy", metrics=["accuracy"])
    history = theirs.fit(inputs, np.eye(3)[outcomes], 32, shuffle=False, verbose=0).history

    ours = [epoch["training_loss"], epoch["training_accuracy"]]
    assert ours == pytest.approx(history["loss"] + history["accuracy"], abs=1e-5)
    for mine, reference in zip(learner.model.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(mine, reference, atol=1e-4)


@pytest.fixture(scope="module")
def train(synthetic_games):
    examples = Examples.of(Positions(synthetic_games, Sample(part="training", positions=600)))

    def train(seed=1, checkpoint=None, **changes):
        learner = Learner(SMALL.model_copy(update=changes), seed)
        history = learner.train(examples, checkpoint=checkpoint)["history"]
        return SimpleNamespace(history=history, probabilities=learner.predict(examples))

    return train


def test_a_training_resumes_bit_for_bit_and_a_damaged_checkpoint_is_redone(train, tmp_path):
    checkpoint = tmp_path / "epoch.npz"
    unbroken = train(checkpoint=checkpoint)  # It leaves the state after its second epoch.
    resumed = train(checkpoint=checkpoint)
    assert resumed.history[:2] == unbroken.history[:2]
    np.testing.assert_array_equal(resumed.probabilities, unbroken.probabilities)

    damaged = bytearray(checkpoint.read_bytes())
    damaged[damaged.index(load_checkpoint(checkpoint)[1][0].tobytes())] ^= 1
    checkpoint.write_bytes(damaged)
    with pytest.warns(UserWarning, match="damaged"):
        redone = train(checkpoint=checkpoint)
    np.testing.assert_array_equal(redone.probabilities, unbroken.probabilities)
    assert not np.array_equal(train(seed=2).probabilities, unbroken.probabilities)


def test_a_training_killed_within_an_epoch_resumes_there_bit_for_bit(train, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_EXAMPLES_AT_ONCE", 128)  # five blocks in an epoch
    monkeypatch.setattr(fitting, "_SECONDS_BETWEEN_SAVES", 0)
    recipe, checkpoint, learnt = {"batch_size": 64, "mirror": True}, tmp_path / "epoch.npz", []

    def learn_until_killed(steps, *arguments, learn=fitting.Steps.learn):
        learnt.append(learn(steps, *arguments))
        if len(learnt) == 8:
            raise KeyboardInterrupt

    unbroken = train(**recipe)
    monkeypatch.setattr(fitting.Steps, "learn", learn_until_killed)
    with pytest.raises(KeyboardInterrupt):
        train(checkpoint=checkpoint, **recipe)
    resumed = train(checkpoint=checkpoint, **recipe)

    assert len(learnt) == 3 * 5 + 1  # Only the block at which it died is learnt twice.
    np.testing.assert_array_equal(resumed.probabilities, unbroken.probabilities)
    for ours, theirs in zip(resumed.history, unbroken.history, strict=True):
        assert ours | {"seconds": 0} == theirs | {"seconds": 0}


def test_a_checkpoint_without_a_tally_starts_an_epoch(tmp_path):
    np.savez(tmp_path / "epoch.npz", *np.arange(12), history='[{"epoch": 1}]')
    history, state, tally = load_checkpoint(tmp_path / "epoch.npz")
    assert (history, state, tally.blocks) == ([{"epoch": 1}], list(range(12)), 0)


def test_a_network_too_large_is_refused_before_it_is_built_or_fed():
    huge = Recipe(body="dense", width=16_384, depth=100)
    with pytest.raises(ChessevalError, match="huge: the network is too large"):
        Learner(huge, seed=1, label="huge")


def test_a_training_that_diverges_says_so(train):
    with pytest.raises(ChessevalError, match=r"diverged.*learning_rate"):
        train(optimizer="sgd", learning_rate=1e30)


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
