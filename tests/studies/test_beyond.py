import json
import math
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from params_files import change_params

from chesseval import Study, load_games
from chesseval.data.positions import DRAW, LOSS, WIN
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator, network_path
from chesseval.inference.network import Network
from chesseval.networks import fitting
from chesseval.networks.recipe import Recipe
from chesseval.rules.notation import board_from_fen
from chesseval.studies.beyond.figures import waterfall
from chesseval.studies.beyond.measures import cheap_measures
from chesseval.studies.beyond.settings import Beyond
from chesseval.studies.beyond.training import evaluator_task, network_after, train_evaluator
from chesseval.studies.beyond.validation import held_out_measures
from chesseval.studies.comparison.measures import puzzles_solved, timings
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


@pytest.mark.parametrize(("name", "profile"), [("champion", "full"), ("laptop_champion", "laptop")])
def test_a_shipped_champion_is_small_and_has_the_recipe_of_the_parameters(name, profile):
    file, settings = network_path(name), study_params().companion_settings(profile, "beyond")
    assert file.stat().st_size < 5_000_000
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

    def die_in_the_second_epoch(path, history, *rest, save=fitting.save_checkpoint):
        if len(history) == 2:
            raise KeyboardInterrupt
        save(path, history, *rest)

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


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
    few = {"embedded": True, "selection": {"max_games": 300}}
    change_params(
        tmp_path,
        {"machine": {}, "profile": "quick", "corpora.few": few, "beyond.quick.games.main": ["few"]},
    )
    return tmp_path


def test_a_recipe_of_ones_own_is_trained_and_measured_after_each_epoch(folder):
    study = Study(root=folder)
    models = study.train({"mine": {"like": "start", **SMALL}}, section="beyond", seeds=1)
    assert models.table["parameters"].item() == 769 * 16 + 17 * 3
    assert models.details("corpora")[["corpus", "games"]].to_numpy().tolist() == [["few", 300]]
    both = models.playing(checkpoint=1) + models.playing(checkpoint=2) + models
    first, second, last = study.measure(held_out_measures, both)["log_loss"]
    assert first != second == last
    with pytest.raises(ChessevalError, match=r"games: 'mane' is unknown\. Did you mean main"):
        study.train({"other": {"games": "mane"}}, section="beyond")
    with pytest.raises(ChessevalError, match="material was not trained here"):
        study.measure(held_out_measures, study.load("material"))


def test_the_waterfall_draws_each_step_and_none_to_a_bound():
    results = pd.DataFrame({"variant": list("aabbccd"), "elo": [90, 110, 300, 320, 250, 270, 900]})
    results = results.assign(elo_low=results["elo"] - 50.0, elo_high=results["elo"] + 50.0)
    results.loc[6, "elo_high"] = np.inf
    axes = waterfall(results, list("abcd")).axes[0]
    bars = [(bar.get_x(), bar.get_width()) for bar in axes.patches]
    assert bars == [(100, 210), (310, -50), (260, 0)]
    assert [x.get_text() for x in axes.child_axes[0].get_yticklabels()] == ["+210", "−50", "?"]


@pytest.fixture
def former(folder):
    """The records that release 0.1 wrote for both pages on `quick`, with its params.yaml."""
    with tarfile.open(Path(__file__).with_name("beyond_version_1.tar.xz")) as packed:
        packed.extractall(folder / "former", filter="data")
    return folder / "former"


def test_the_champions_trials_of_version_1_open_with_their_games(former):
    study = Study("quick", records=former, name="champion", root=former.parent)
    trials = study.settings("beyond").trials
    player = study.train("champion", section="beyond", seeds=1).playing(nodes=trials.nodes)
    rows = {"ladder": study.rate(player, games=trials.ladder_games)}
    for trial, name in (("protocol", "stockfish:1800"), ("stockfish", "stockfish")):
        opponent = study.load(name).playing(nodes=trials.nodes)
        rows[trial] = study.match(player, opponent, games=getattr(trials, f"{trial}_games"))
    for trial, games in pd.read_csv(former / "champion/records/games.csv").groupby("trial"):
        assert study.games(rows[trial])["unit"].tolist() == games["unit"].tolist()
        assert rows[trial]["draws"].item() == (games["score"] == 0.5).sum()


def test_the_experiments_of_version_1_open(former):
    study = Study("quick", records=former, name="beyond", root=former.parent)
    ratings, networks = (
        pd.read_csv(former / f"beyond/records/recipe_{name}.csv").query("variant == 'start'")
        for name in ("ratings", "networks")
    )
    start = study.train("start", section="beyond", seeds=1)
    players = {
        "time": start.playing(nodes=study.measure(timings, start)),
        "epochs": start.playing(checkpoint=1) + start,
        "nodes": start + start.playing(nodes=480),
    }
    columns = ["nodes", "wins", "losses", "elo"]
    for experiment, models in players.items():
        found = study.rate(models, games=4)[columns].to_numpy(float)
        assert found == pytest.approx(ratings.query(f"experiment == '{experiment}'")[columns])
    solved = study.measure(puzzles_solved, start).iloc[0]
    assert solved["solved"] / solved["puzzles"] == networks["puzzles"].item()
    assert study.measure(held_out_measures, start)["log_loss"].item() == pytest.approx(
        networks["log_loss"].item()
    )
