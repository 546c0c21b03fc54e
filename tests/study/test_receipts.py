"""A run whose networks are known only by their receipts and games."""

import lzma
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from chesseval.study.results import collect_results

from chesseval.arena.ladder import pgn_text
from chesseval.errors import ChessevalError
from chesseval.networks import learner
from chesseval.study.estimate import estimate
from chesseval.study.matches import play_chapter, read_games, write_games
from chesseval.study.receipts import restore_receipts
from chesseval.study.study import Study
from chesseval.study.training import train_chapter


@pytest.fixture
def published(tmp_path, tiny, change, monkeypatch):
    """The results of a run, of which `tmp_path` now has only the receipts and the games."""
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
    tiny(tmp_path)
    change(tmp_path, {"profiles.tiny.only": ["logistic"], "profiles.tiny.seeds": 1})
    study = Study(root=tmp_path)
    results = collect_results(study, [2])
    train_chapter(study, 2).write(tmp_path / "train2")
    for kind in ("training", "scoring"):
        shutil.rmtree(study.store.root / kind)
    assert restore_receipts(study.store, tmp_path / "train2") == 1
    return results


def trained(folder):
    return len(list(folder.glob(".store/training/*/*")))


def test_the_same_run_trains_nothing_and_writes_the_same_records(tmp_path, published):
    study = Study(root=tmp_path)
    again = collect_results(study, [2])
    pd.testing.assert_frame_equal(again.table, published.table, check_exact=True)
    pd.testing.assert_frame_equal(again.games, published.games)
    train_chapter(study, 2).write(tmp_path / "again")
    for file in (tmp_path / "train2").iterdir():
        assert (tmp_path / "again" / file.name).read_bytes() == file.read_bytes()
    assert trained(tmp_path) == 0


def test_another_seed_trains_alone(tmp_path, published, change):
    restored = estimate(Study(root=tmp_path))
    change(tmp_path, {"profiles.tiny.seeds": 2})
    study = Study(root=tmp_path)
    cost = estimate(study)
    assert (restored.trainings, cost.trainings) == (0, 1)
    assert cost.games - restored.games == study.scale.games
    table = collect_results(Study(root=tmp_path), [2]).table
    assert table.validation_log_loss[0] == published.table.validation_log_loss[0]
    assert (len(table), trained(tmp_path)) == (2, 1)


@pytest.mark.parametrize(
    "setting", [{"profiles.tiny.games": 6}, {"matches.seed": 2}, {"scoring.draw_window": 0.2}]
)
def test_new_games_or_metrics_need_the_weights(tmp_path, published, change, setting):
    change(tmp_path, setting)
    train_chapter(Study(root=tmp_path), 2)
    assert trained(tmp_path) == 1


def test_a_row_describes_one_network_though_a_later_stage_had_to_train(
    tmp_path, published, change, monkeypatch
):
    def run_play_stage():
        study = Study(root=tmp_path)
        write_games(tmp_path / "play2", play_chapter(study, 2))
        return study

    seeded = learner.seeded_model  # Other weights stand for another CPU's rounding.
    monkeypatch.setattr(learner, "seeded_model", lambda build, seed: seeded(build, seed + 9))
    change(tmp_path, {"matches.seed": 2})
    study = run_play_stage()
    with pytest.raises(ChessevalError, match="logistic, seed 1, were played by another network"):
        collect_results(study, [2], ".")
    train_chapter(study, 2).write(tmp_path / "play2")
    (loss,) = collect_results(study, [2], ".").table.validation_log_loss
    assert loss == pytest.approx(collect_results(study, [2]).table.validation_log_loss.item())
    assert loss != pytest.approx(published.table.validation_log_loss.item())


def test_games_that_are_played_again_replace_the_restored_ones(tmp_path, published):
    packed = tmp_path / "games.pgn.xz"
    packed.write_bytes(lzma.compress(pgn_text(published.games).encode()))
    write_games(tmp_path, published.games[::-1])
    assert read_games(tmp_path).pgn.tolist() == published.games.pgn[::-1].tolist()
    assert not packed.exists()


def test_a_new_child_trains_its_parent(tmp_path, published, change):
    child = Study(root=tmp_path).params.chapter2["logistic"] | {"start_from": "logistic"}
    change(tmp_path, {"chapter2.child": child, "profiles.tiny.only": ["logistic", "child"]})
    assert estimate(Study(root=tmp_path)).trainings == 2
    assert len(collect_results(Study(root=tmp_path), [2]).table) == trained(tmp_path) == 2


@pytest.mark.parametrize("text", ["", "[]", '{"../up": {}}', f'{{"{"a" * 32}": {{"digest": ""}}}}'])
def test_damaged_receipts_are_refused(tmp_path, tiny, text):
    tiny(tmp_path)
    (tmp_path / "receipts.json").write_text(text)
    with pytest.raises(ChessevalError, match=r"receipts\.json|not the key"):
        restore_receipts(Study(root=tmp_path).store, tmp_path)
