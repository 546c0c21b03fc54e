"""A run whose networks are known only by their receipts and games."""

import lzma
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from chesseval.errors import ChessevalError
from chesseval.networks import learner
from chesseval.runs.tasks import Task
from chesseval.studies.comparison.measures import puzzles_solved
from chesseval.studies.comparison.solving import solve_puzzles
from chesseval.study.chapters import chapter_results
from chesseval.study.estimate import estimate
from chesseval.study.receipts import restore_receipts
from chesseval.study.records import Records, packed, read_games
from chesseval.study.study import Study


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, tiny, change):
    root = tiny(tmp_path_factory.mktemp("first")).parent
    change(root, {"profiles.tiny.only": ["logistic"], "profiles.tiny.seeds": 1})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
        yield root, chapter_results(Study(root=root, name="play2"), [2])


@pytest.fixture
def published(tmp_path, first_run):
    """The results of a run, of which `tmp_path` now has only the receipts and the games."""
    root, results = first_run
    study = Study(root=shutil.copytree(root, tmp_path, dirs_exist_ok=True))
    for kind in ("training", "scoring"):
        shutil.rmtree(study.store.root / kind)
    assert restore_receipts(study.store, study.reports / "play2") == 1
    return results


def trained(folder):
    return len(list(folder.glob(".store/training/*/*")))


def test_the_same_run_trains_nothing_and_writes_the_same_records(tmp_path, published):
    folder = tmp_path / "reports/tiny/play2"
    before = {file: file.read_bytes() for file in folder.iterdir()}
    shutil.rmtree(folder)
    again = chapter_results(Study(root=tmp_path, name="play2"), [2])
    pd.testing.assert_frame_equal(again, published, check_exact=True)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
    assert trained(tmp_path) == 0


def test_a_restored_control_is_not_scored_again(tmp_path, published):
    study = Study(root=tmp_path, name="train2")
    table = study.train("majority").table
    shutil.rmtree(study.store.root / "control")
    assert restore_receipts(study.store, study.reports / "train2") == 1
    assert Study(root=tmp_path).train("majority").table.equals(table)
    assert not (study.store.root / "control").exists()


def test_a_restored_network_is_not_trained_for_what_was_measured_of_it(tmp_path, published, change):
    def puzzles():
        study = Study(root=tmp_path, name="puzzles")
        return study, study.measure(puzzles_solved, study.train("logistic"))

    change(tmp_path, {"profiles.tiny.companions": "quick", "comparison.quick.corpus": "few"})
    study, table = puzzles()
    for kind in ("training", "solve_puzzles"):
        shutil.rmtree(study.store.root / kind)
    restore_receipts(study.store, study.reports / "puzzles/records")
    pd.testing.assert_frame_equal(puzzles()[1], table)
    assert trained(tmp_path) == 0

    change(tmp_path, {"comparison.quick.puzzles_to_a_band": 1})
    assert puzzles()[1].puzzles.max() == 1 < table.puzzles.max()


def test_a_receipt_serves_only_its_own_player_and_never_one_with_weights(tmp_path, published):
    def reading(study, network):
        yield [Task(study.store, solve_puzzles, {"player": None, "puzzles": []})]
        return network.nodes + float((study.root / "machine").read_text())

    def measured(machine):
        (tmp_path / "machine").write_text(machine)
        study = Study(root=tmp_path, name="page")
        models = study.train("logistic")
        return study, study.measure(reading, models.playing(nodes=10) + models.playing(nodes=20))

    study, _ = measured("1")
    restore_receipts(study.store, study.reports / "page/records")
    assert measured("2")[1].reading.tolist() == [12, 22]
    shutil.rmtree(study.store.root / "training")
    assert measured("2")[1].reading.tolist() == [11, 21]


def test_an_experiment_with_fewer_games_is_restored_too(tmp_path, published, change):
    def rated():
        study = Study(root=tmp_path, name="brief")
        return study, study.rate(study.train({"once": once}), games=2)

    once = {"like": "logistic", "epochs": 1, "batch_size": 32}
    change(tmp_path, {"experiments": {"brief": {"games": 2, "variants": {"once": once}}}})
    change(tmp_path, {"profiles.tiny.only": ["logistic", "brief"], "profiles.tiny.games": 4})
    study, table = rated()
    shutil.rmtree(study.store.root / "training")
    restore_receipts(study.store, study.reports / "brief/records")
    pd.testing.assert_frame_equal(rated()[1], table)
    assert trained(tmp_path) == 0


def test_another_seed_trains_alone(tmp_path, published, change):
    restored = estimate(Study(root=tmp_path))
    change(tmp_path, {"profiles.tiny.seeds": 2})
    study = Study(root=tmp_path)
    cost = estimate(study)
    assert (restored.trainings, cost.trainings) == (0, 1)
    assert cost.games - restored.games == study.scale.games
    table = chapter_results(Study(root=tmp_path), [2])
    assert table.validation_log_loss[0] == published.validation_log_loss[0]
    assert (len(table), trained(tmp_path)) == (2, 1)


@pytest.mark.parametrize(
    "setting", [{"profiles.tiny.games": 6}, {"matches.seed": 2}, {"scoring.draw_window": 0.2}]
)
def test_new_games_or_metrics_need_the_weights(tmp_path, published, change, setting):
    change(tmp_path, setting)
    Study(root=tmp_path).train("logistic")
    assert trained(tmp_path) == 1


@pytest.fixture
def another_cpu(monkeypatch, published):
    seeded = learner.seeded_model  # Other weights stand for its rounding.
    monkeypatch.setattr(learner, "seeded_model", lambda build, seed: seeded(build, seed + 9))


@pytest.mark.parametrize("records", [None, "reports/tiny"])
def test_new_games_are_never_joined_to_the_metrics_of_another_network(
    tmp_path, published, another_cpu, records
):
    study = Study(root=tmp_path, records=records)
    restored = study.train("logistic")
    with pytest.raises(ChessevalError, match="logistic, seed 1, had to be trained again"):
        study.rate(restored.playing(nodes=50))
    study = Study(root=tmp_path)
    (loss,) = study.rate(study.train("logistic").playing(nodes=50)).validation_log_loss
    assert loss != pytest.approx(published.validation_log_loss.item())


def test_a_restored_network_is_trained_for_games_that_the_store_lacks(tmp_path, published):
    study = Study(root=tmp_path)
    results = study.rate(study.train("logistic").playing(nodes=50))
    assert results.validation_log_loss.item() == published.validation_log_loss.item()
    assert trained(tmp_path) == 1


def test_games_that_are_played_again_replace_the_restored_ones(tmp_path, published):
    games = read_games(tmp_path / "reports/tiny/play2")
    Records({"games": games}).write(tmp_path)
    for file in list(tmp_path.glob("games.*")):
        packed(file).write_bytes(lzma.compress(file.read_bytes()))
        file.unlink()
    pd.testing.assert_frame_equal(read_games(tmp_path), games)
    Records({"games": games[::-1]}).write(tmp_path)
    assert read_games(tmp_path).pgn.tolist() == games.pgn[::-1].tolist()
    assert not list(tmp_path.glob("*.xz"))


def test_a_new_child_trains_its_parent(tmp_path, published, change):
    child = Study(root=tmp_path).params.chapter2["logistic"] | {"start_from": "logistic"}
    change(tmp_path, {"chapter2.child": child, "profiles.tiny.only": ["logistic", "child"]})
    assert estimate(Study(root=tmp_path)).trainings == 2
    assert len(chapter_results(Study(root=tmp_path), [2])) == trained(tmp_path) == 2


@pytest.mark.parametrize("text", ["", "[]", '{"../up": {}}', f'{{"{"a" * 32}": {{"digest": ""}}}}'])
def test_damaged_receipts_are_refused(tmp_path, tiny, text):
    tiny(tmp_path)
    (tmp_path / "receipts.json").write_text(text)
    with pytest.raises(ChessevalError, match=r"receipts\.json|not the key"):
        restore_receipts(Study(root=tmp_path).store, tmp_path)
