"""Long trainings: their late checkpoints, their head start, and moving them to another store."""

import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import statsmodels.api as sm

from chesseval.arena.player import Player
from chesseval.arena.players import distinct_names
from chesseval.data.positions import Positions
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_model
from chesseval.inference.network import Network
from chesseval.networks import fitting, late_weights
from chesseval.report.publishing import copy_weights
from chesseval.studies.dissertation import hosts, pairing
from chesseval.study.chapters import chapter_results
from chesseval.study.classifiers import scores, training_of
from chesseval.study.packing import Moved, pack, unpack
from chesseval.study.receipts import restore_receipts
from chesseval.study.records import Records
from chesseval.study.replaying import replay
from chesseval.study.study import Study
from chesseval.study.training_task import LATE

LINEAR = {"body": "dense", "depth": 0, "head": [], "positions": 300}
SETTINGS = {
    "chapter2.long": LINEAR | {"epochs": 24},
    "chapter2.short": LINEAR | {"epochs": 12},
    "profiles.tiny.only": ["long"],
    "profiles.tiny.one_seed": ["long"],
    "profiles.tiny.late_checkpoints": True,
    "profiles.tiny.games": 20,
    "profiles.tiny.nodes": 20,
}


@pytest.fixture(scope="module")
def new_study(tmp_path_factory, tiny, change):
    def new(changes=None, **options):
        root = tmp_path_factory.mktemp("late")
        tiny(root)
        change(root, SETTINGS | (changes or {}))
        return Study(root=root, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
        # An epoch is one block here, so the late checkpoints follow the last ten epochs of 24.
        patch.setattr(late_weights, "_PARTS", 24)
        yield new


@pytest.fixture(scope="module")
def study(new_study):
    return new_study(name="play2")


@pytest.fixture(scope="module")
def results(study):
    return chapter_results(study, [2])


@pytest.fixture(scope="module")
def weights(study, results):
    return study.network("long").trained.weights


def task_of(study, name):
    return training_of(study, name, study.params.variants()[name], 1)


def test_the_late_checkpoints_are_those_of_the_last_steps(study, weights):
    curve = Study(root=study.root).train("long").curves.validation_log_loss
    games, sample = study.network("long").trained.validation
    boards, outcomes = Positions(games, sample).load()
    chances = [weights[name].evaluator().probabilities(boards) for name in LATE]
    losses = [-np.log(each[np.arange(len(each)), outcomes]).mean() for each in chances]
    assert losses == pytest.approx(curve.tail(10).tolist(), abs=1e-5)


def test_the_averaged_network_has_the_mean_of_their_weights(weights):
    kernels = {n: Network.load(each.source).layers[-2].kernel for n, each in weights.items()}
    assert np.allclose(kernels["averaged"], np.mean([kernels[n] for n in LATE], 0), atol=1e-7)


def test_they_take_the_validation_games_in_turn(study, results, weights):
    positions = Positions(*study.network("long").trained.validation)
    boards, outcomes = positions.load()
    chances = np.array([weights[name].evaluator().probabilities(boards) for name in LATE])
    losses = -np.log(chances[:, np.arange(len(boards)), outcomes])
    in_turn = losses[positions.game_of_each() % 10, np.arange(len(boards))]
    assert results.validation_log_loss.item() == pytest.approx(in_turn.mean(), abs=1e-6)
    assert results.last_validation_log_loss.item() == pytest.approx(losses[-1].mean(), abs=1e-6)
    assert in_turn.mean() != pytest.approx(losses[-1].mean(), abs=1e-5)


def test_they_take_the_openings_in_turn_unless_one_is_chosen(study, results, weights):
    study = Study(root=study.root)
    models = study.train("long")
    games = study.games(study.rate(models))
    assert games.turn[::2].tolist() == list(LATE)
    assert all(weights[row.turn].digest[:16] in row.pgn for row in games.itertuples())
    assert results.last_elo_high.item() - results.last_elo_low.item() > 0
    averaged = study.games(study.rate(models.playing(weights="averaged"), games=4))
    assert averaged.pgn.str.contains(weights["averaged"].digest[:16]).all()


def test_a_short_training_has_only_its_last_weights(study):
    study = Study(root=study.root)
    models = study.train("short", seeds=1)
    assert "last_validation_accuracy" not in models.table
    with pytest.raises(ChessevalError, match="short has no weights late3"):
        study.rate(models.playing(weights="late3"))


def test_a_restored_run_needs_none_of_them(study, results, new_study):
    other = new_study()
    shutil.copytree(study.store.root / "games", other.store.root / "games")
    restore_receipts(other.store, study.reports / "play2")
    assert chapter_results(other, [2]).equals(results)
    assert not (other.store.root / "training").exists()


def test_nor_does_it_for_the_scores_of_single_ones(study, results, new_study):
    def scored(study):
        models = study.train("long")
        return study.measure(scores, models.playing(weights="late2") + models)

    first, other = scored(Study(root=study.root, name="mine")), new_study()
    shutil.copytree(study.store.root / "games", other.store.root / "games")
    restore_receipts(other.store, study.reports / "mine/records")
    assert scored(other).equals(first)
    assert first.validation_log_loss.nunique() == 2
    assert not (other.store.root / "training").exists()


def test_a_cached_training_without_them_stays_beside_a_new_one(study, results, new_study):
    other = new_study()
    old = task_of(other, "long").folder
    old.mkdir(parents=True)
    shutil.copy(task_of(study, "long").folder / "record.json", old)
    assert task_of(other, "long").folder != old


def test_a_training_goes_on_from_a_shorter_one_and_on_another_machine(
    study, weights, new_study, tmp_path, monkeypatch
):
    here, there, epochs, stop = new_study(), new_study(), [], []
    one_epoch = fitting._one_epoch

    def counted(problem, steps, epoch, *rest):
        if epoch in stop:
            raise KeyboardInterrupt(stop.pop())
        epochs.append(epoch)
        return one_epoch(problem, steps, epoch, *rest)

    def interrupt_before(epoch):
        stop.append(epoch)
        with pytest.raises(KeyboardInterrupt):
            task_of(here, "long").run()

    monkeypatch.setattr(fitting, "_one_epoch", counted)
    interrupt_before(2)  # The shorter one overtakes this checkpoint, but not the next.
    with monkeypatch.context() as patch:
        patch.setattr(late_weights, "_PARTS", 12)  # so that it counts as long
        task_of(here, "short").run()
    interrupt_before(18)
    interrupt_before(19)
    assert pack(here, file := tmp_path / "work.zip") == unpack(there.store, file) == Moved(1, 0)
    assert unpack(there.store, file) == Moved(0, 0)
    moved = there.network("long").trained.weights
    assert epochs == [1, *range(1, 25)]
    assert [each.digest for each in moved.values()] == [each.digest for each in weights.values()]
    assert unpack(there.store, file) == Moved(0, 0)


def test_a_pack_of_a_variant_holds_all_its_work(study, results, new_study, tmp_path):
    there = new_study()
    packed = pack(study, file := tmp_path / "long.zip", ["long"])
    before = file.read_bytes()
    assert pack(study, file, ["long"]) == unpack(there.store, file) == packed
    assert file.read_bytes() == before
    units = set(there.store.root.glob("*/??/*"))
    assert chapter_results(there, [2]).equals(results)
    assert {each.parts[-3] for each in set(there.store.root.glob("*/??/*")) - units} <= {"corpus"}


def test_a_pack_holds_the_parent_and_mends_a_damaged_training(study, results, new_study, tmp_path):
    here = new_study({"chapter2.child": LINEAR | {"start_from": "long"}})
    shutil.copytree(study.store.root / "training", here.store.root / "training")
    parent = task_of(here, "long")
    assert pack(here, file := tmp_path / "child.zip", ["child"]) == Moved(0, 1)
    (parent.folder / "network.npz").write_bytes(b"")
    (outdated := here.store.checkpoint(parent.unit).parent).mkdir(parents=True)
    with pytest.warns(UserWarning, match="damaged"):
        assert unpack(here.store, file) == Moved(0, 1)
    assert here.store.find(parent.unit)
    assert not outdated.exists()


def test_what_is_no_whole_pack_adds_nothing(study, results, new_study, tmp_path):
    there = new_study()
    pack(study, file := tmp_path / "long.zip", ["long"])
    data = file.read_bytes()
    with zipfile.ZipFile(file, "a") as packed:
        packed.writestr("notes.txt", "mine")
    with pytest.raises(ChessevalError, match="--force"):
        pack(study, file, ["long"])
    for bad in (file.read_bytes(), data[:-99], data[:999] + b"\0" * 9 + data[1008:], b""):
        file.write_bytes(bad)
        with pytest.raises(ChessevalError, match=r"long\.zip is (not a whole|damaged)"):
            unpack(there.store, file)
    assert not list(there.store.root.glob("[!.]*"))
    with pytest.raises(ChessevalError, match="no unfinished training"):
        pack(there, tmp_path / "other.zip")


def test_a_published_network_loads_by_name_and_replays_its_games(
    study, results, weights, new_study, monkeypatch
):
    reader = new_study()
    published = reader.root / "reports/published/tiny"
    for page in ("train2", "play2"):
        shutil.copytree(study.reports / "play2", published / page)
    shutil.copy(study.root / "params.yaml", published)
    copy_weights(study, published, published)

    monkeypatch.chdir(reader.root)
    assert load_model("tiny/long").digest == weights["last"].digest
    replayed = replay(Study.published("tiny"), "long")
    texts = "tiny/long", "published/tiny/long"
    assert distinct_names(*map(Player, texts), texts) == texts
    assert replayed.games == replayed.same == 2
    assert not reader.store.root.exists()
    for name, cause in {"tiny/lung": "Did you mean long", "tiny/long/2": "seed 2"}.items():
        with pytest.raises(ChessevalError, match=cause):
            load_model(name)

    own = shutil.copytree(published / "train2", reader.reports / "train2") / "networks.csv"
    assert load_model("tiny/long").digest == weights["last"].digest  # as after `restore`
    own.write_text(own.read_text().replace(weights["last"].digest[:16], "f" * 16))
    with pytest.raises(ChessevalError, match="goes by published/tiny/long"):
        load_model("tiny/long")

    monkeypatch.chdir(study.root)
    Study(name="train2").train("long")
    assert load_model("tiny/long/1") == weights["last"]


def test_both_searches_play_the_published_weights_and_train_nothing(
    study, results, weights, new_study, monkeypatch
):
    reader = new_study(name="chapter6")
    published = reader.root / "reports/published/tiny"
    shutil.copytree(study.reports / "play2", published / "train2")
    copy_weights(study, published, published)
    monkeypatch.chdir(reader.root)
    rated = reader.compute(hosts.in_both_searches, variants=["long"], games=2)
    assert rated[["wins", "draws", "losses"]].sum(axis=1).tolist() == [2] * 4
    assert not (reader.store.root / "training").exists()

    games = Records.read(reader.reports / "chapter6/records").tables["games"]
    for row in rated.itertuples():
        own = games[(games.variant == row.variant) & (games.search.fillna("study") == row.host)]
        assert [("search=selective" in pgn) for pgn in own.pgn] == [row.host == "selective"] * 2
        has_weights = [weights["last"].digest[:16] in pgn for pgn in own.pgn]
        assert has_weights == [row.variant == "long"] * 2


def test_a_paired_error_is_that_of_the_difference_position_by_position(new_study, monkeypatch):
    changes = {"chapter2.other": LINEAR | {"epochs": 1}, "profiles.tiny.only": ["long", "other"]}
    study = new_study(changes, name="train2")
    study.train(["long", "other"], seeds=1)
    monkeypatch.chdir(study.root)
    errors = study.compute(pairing.paired_errors, pairs=[["long", "other"], ["long", "long"]])

    first, second = (study.network(name).predictions(None) for name in ("long", "other"))
    hits = [t[["win", "draw", "loss"]].idxmax(axis=1) == t.outcome for t in (first, second)]
    line = sm.OLS(hits[0].astype(int) - hits[1], np.ones(len(first)))
    oracle = line.fit(cov_type="cluster", cov_kwds={"groups": first.game}).bse.iloc[0]
    assert oracle > 0
    assert errors["error"].tolist() == pytest.approx([oracle, 0])
