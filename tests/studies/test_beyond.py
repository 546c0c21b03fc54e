import json
import math

import numpy as np
import pandas as pd
import pytest
from chesseval.report.companions.beyond_findings import (
    read_correlations,
    read_overfitting,
    read_steps,
)
from chesseval.report.companions.champion import trial_scores

from chesseval import load_games
from chesseval.data.positions import DRAW, LOSS, WIN
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator, network_path
from chesseval.inference.network import Network
from chesseval.networks import fitting
from chesseval.networks.recipe import Recipe
from chesseval.rules.notation import board_from_fen
from chesseval.studies.beyond.measures import cheap_measures
from chesseval.studies.beyond.settings import Beyond
from chesseval.studies.beyond.training import evaluator_task, network_after, train_evaluator
from chesseval.study.api import study_params

SMALL = {"body": "dense", "depth": 1, "width": 16, "head": [], "body_dropout": 0, "head_dropout": 0}


def corpus(folder, text):
    (folder / "games.pgn").write_text(text)
    return load_games(folder / "games.pgn", store=folder / "store")


def test_the_start_is_dense_64_and_a_step_changes_one_thing():
    params = study_params()
    settings = params.companion_settings("paper", "beyond")
    start, theirs = settings.resolved["start"].recipe, params.variants()["dense_64"]
    differing = {key for key, value in start if value != getattr(theirs, key)}
    assert differing == {"positions", "loss", "weight_decay", "sparse"}
    assert settings.changes("quiet") == {"quiet": True}
    assert settings.changes("strong_games") == {"games": "strong"}
    assert settings.resolved["champion"].recipe.evaluation_share == 1


def test_the_shipped_champion_is_small_and_has_the_recipe_of_the_parameters():
    file, settings = network_path("champion"), study_params().companion_settings("laptop", "beyond")
    assert file.stat().st_size < 2_000_000
    given = {"corpora": [], "held_out": 0.1, "seed": 1, "root": None}
    task = evaluator_task(None, settings.resolved["champion"].recipe, **given)
    # To the letter, since this text also names the cached training.
    ours, shipped = task.unit.spec["arguments"]["recipe"], Network.load(file).record["recipe"]
    assert json.dumps(ours, sort_keys=True) == json.dumps(shipped, sort_keys=True)


def test_variants_may_come_in_any_order_but_not_in_a_circle():
    given = study_params().beyond["paper"]
    backwards = dict(reversed(given["variants"].items()))
    assert Beyond(**given | {"variants": backwards}).resolved == Beyond(**given).resolved
    with pytest.raises(ValueError, match="is like itself"):
        Beyond(**given | {"variants": backwards | {"no_dropout": {"like": "quiet"}}})
    with pytest.raises(ValueError, match="adamw is like nothing, which is not among"):
        Beyond(**given | {"variants": {"adamw": {"like": "nothing"}}})


def test_a_killed_training_ends_as_an_unbroken_one(synthetic_games, tmp_path, monkeypatch):
    fitted = {"optimizer": "adamw", "learning_rate": 0.02, "schedule": "cosine", "epochs": 3}
    recipe = Recipe(outputs=1, evaluation_share=1, mirror=True, quiet=True, **SMALL, **fitted)

    def train(name):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        given = {"corpora": [synthetic_games], "held_out": 0.1, "recipe": recipe, "seed": 1}
        train_evaluator(folder, checkpoint=folder / "checkpoint/epoch.npz", **given)
        return [Network.load(network_after(folder, epoch)).digest for epoch in (1, 2, 3)]

    def die_in_the_second_epoch(path, history, state, save=fitting.save_checkpoint):
        if len(history) == 2:
            raise KeyboardInterrupt
        save(path, history, state)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting, "save_checkpoint", die_in_the_second_epoch)
        train("killed")
    digests = train("killed")
    assert digests == train("unbroken")
    assert len(set(digests)) == 3
    evaluator = load_evaluator(network_after(tmp_path / "killed", 3))
    queen_up = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR {} KQkq - 0 1"
    assert evaluator.score(board_from_fen(queen_up.format("w"))) > 0
    assert evaluator.score(board_from_fen(queen_up.format("b"))) < 0


def test_engine_labels_need_evaluations(tmp_path):
    given = {"held_out": 0.1, "recipe": Recipe(evaluation_share=0.5), "seed": 1}
    games = corpus(tmp_path, "1. e4 1-0")
    with pytest.raises(ChessevalError, match="give their corpus `labels`"):
        train_evaluator(tmp_path, corpora=[games], checkpoint=tmp_path / "epoch.npz", **given)


def test_cheap_measures_by_hand():
    ours, theirs = np.array([650, 0, -650, 650]), np.array([9, 5, 1, 9])
    measures = cheap_measures(ours, theirs, np.array([WIN, LOSS, WIN, DRAW]))
    chances = [10 / 11, 1 / 2, 1 / 11, math.sqrt(10) / 11]
    assert measures == pytest.approx(
        {"positions": 4, "accuracy": 0.5, "log_loss": -np.log(chances).mean(), "agreement": 1}
    )


@pytest.mark.parametrize(("r", "named"), [(-0.9, "log loss"), (0.9, "accuracy")])
def test_a_loss_must_fall_to_predict_strength(r, named):
    table = pd.DataFrame({"metric": ["accuracy", "log_loss"], "r": [0.5, r], "bounds": 0})
    text = read_correlations(table.assign(r_low=table.r - 0.05, r_high=table.r + 0.05))
    assert text.startswith(f"Here *{named}")
    assert "overlaps" not in text


def test_a_clean_sweep_lies_within_its_interval():
    gap = {"difference": 400, "difference_low": 0, "difference_high": 1400}
    trials = pd.DataFrame([{"trial": "protocol", "wins": 4, "draws": 0, "losses": 0, **gap}])
    scores = trial_scores(trials).iloc[0]
    assert scores[["share_low", "share", "share_high"]].tolist() == [0.5, 1, 1]


def test_a_step_is_read_in_its_direction_and_only_if_its_test_passes():
    steps = pd.DataFrame({"like": "a", "difference": [-90, 80, 70], "p": 0.01}, index=list("bcd"))
    steps = steps.assign(difference_low=-100, difference_high=100, p_bh=[0.01, 0.01, 0.2])
    text = read_steps(steps, alpha=0.1)
    assert "`b` is **weaker** than `a`" in text
    assert "`c` is **stronger** than `a`" in text
    assert text.endswith("too small to tell** whether `d` changes anything.")


def test_overfitting_needs_a_higher_loss_in_every_seed():
    losses = {("all", 1): [2, 1, 3], ("all", 2): [1, 3, 2], ("one", 1): [1, 2], ("one", 2): [2, 1]}
    curves = pd.DataFrame(
        [(*key, *epoch) for key, curve in losses.items() for epoch in enumerate(curve, 1)],
        columns=["variant", "seed", "epoch", "tuning_loss"],
    )
    assert "overfitting** in `all`:" in read_overfitting(curves)
    assert read_overfitting(curves[curves["variant"] == "one"]).startswith("No variant")
