"""What a notebook calls."""

from concurrent.futures import ThreadPoolExecutor

import chess
import numpy as np
import pandas as pd
import pytest

from chesseval import ChessevalError, Study
from chesseval.data.encodings import ENCODINGS, encode_boards
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen

MINE = {"mine": {"like": "dense_64", "width": 8, "epochs": 2}}


@pytest.fixture(scope="module")
def root(tmp_path_factory, tiny):
    return tiny(tmp_path_factory.mktemp("study")).parent


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))


@pytest.fixture
def study(root):
    return Study(root=root, name="page")


def mean_score(network, positions):
    return network.predictions(positions).centipawns.mean()


def sizes(study, models):
    return pd.DataFrame({"bytes": [each.file.stat().st_size for each in models]})


def tables_of(study):
    models, material = study.train(MINE), study.load("material")
    matches = study.match(models, material.playing(nodes=20), games=2)
    return [
        models.table,
        models.curves,
        models.details("layers"),
        study.rate(models + material, games=2),
        matches,
        study.games(matches),
        study.measure(mean_score, models, positions=20),
        study.compute(sizes, models=models),
    ]


def test_a_page_gives_the_same_tables_from_its_records_alone(study, root, tmp_path, change):
    computed = tables_of(study)
    assert all(len(table) for table in computed)
    (tmp_path / "params.yaml").write_bytes((root / "params.yaml").read_bytes())
    change(tmp_path, {"machine.stockfish": "/nowhere"})
    reader = Study(root=tmp_path, records=root / "reports/tiny", name="page")
    for ours, theirs in zip(tables_of(reader), computed, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    assert reader.stockfish_version == study.stockfish.version
    assert not (tmp_path / ".store").exists()
    assert not (tmp_path / "reports/tiny").exists()


@pytest.mark.parametrize(
    "ask",
    [
        lambda study, _: study.train({"mine": MINE["mine"] | {"width": 9}}),
        lambda study, _: study.train(MINE, seeds=3),
        lambda study, models: study.rate(models, games=4),
        lambda study, models: study.rate(models.playing(nodes=99), games=2),
        lambda study, models: study.rate(models.playing(search="MCTS"), games=2),
        lambda study, models: study.match(models, study.load("material"), games=2),
        lambda study, models: study.measure(mean_score, models, positions=21),
        lambda study, models: study.compute(sizes, models=models.seeds(1)),
        lambda study, _: study.network("mine"),
    ],
)
def test_records_never_answer_another_question(study, root, ask):
    tables_of(study)
    reader = Study(root=root, records="reports/tiny/page/records", name="page")
    with pytest.raises(ChessevalError, match="run without records"):
        ask(reader, reader.train(MINE))


def test_records_never_describe_a_variant_that_has_changed_since(study, root, tmp_path, change):
    study.train(MINE)
    (tmp_path / "params.yaml").write_bytes((root / "params.yaml").read_bytes())
    change(tmp_path, {"chapter4.dense_64.depth": 1})
    with pytest.raises(ChessevalError, match="lack mine, seed 1"):
        Study(root=tmp_path, records=root / "reports/tiny", name="page").train(MINE)


def test_a_networks_predictions_are_those_of_its_keras_model(study):
    accuracy = study.train(MINE).table.validation_accuracy[1]
    network = study.network("mine", seed=2)
    table, outcomes = network.predictions(None), ["win", "draw", "loss"]
    boards = np.array([board_from_fen(chess.Board(fen).fen()) for fen in table.fen], BOARD)
    expected = network.keras()(encode_boards(boards, ENCODINGS["one_hot"]))
    np.testing.assert_allclose(table[outcomes], expected, atol=1e-4)
    assert (table[outcomes].idxmax(axis=1) == table.outcome).mean() == pytest.approx(accuracy)


def test_a_seed_may_come_from_a_table(study):
    seed = study.train(MINE).table["seed"].to_numpy()[1]
    assert study.network("mine", seed).file == study.network("mine", 2).file


def test_a_match_counts_its_games_for_the_first_player(study):
    material = study.load("material")
    (row,) = (results := study.match(material, material.playing(nodes=1), games=4)).itertuples()
    games = study.games(results)
    winners = np.where(games.score == 1, games.white, games.black)[games.score != 0.5]
    assert row.wins == sum("at 100 nodes" in name for name in winners) > row.losses
    assert row.elo > 0


def test_a_player_that_is_asked_for_in_two_ways_has_a_row_for_each_and_plays_once(study):
    material = study.load("material")
    twice = material + material.playing(nodes=study.scale.nodes)
    results = study.match(twice, material.playing(nodes=1), games=4)
    assert len(results) == 2
    assert len(study.games(results[:1])) == 4


def test_a_measure_is_made_again_when_its_function_or_what_that_uses_changes(study, root):
    def measured(factor, **arguments):
        def scaled(network, offset=0):
            return factor * network.seed + offset

        values = study.measure(scaled, study.train(MINE), **arguments).scaled.tolist()
        return values, len(list(root.glob(".store/measure/*/*")))

    _, stored = measured(1)
    assert measured(1) == ([1, 2], stored)
    assert measured(3) == ([3, 6], stored + 2)
    assert measured(3, offset=1) == ([4, 7], stored + 4)


def test_the_labels_of_a_table_that_is_an_argument_count(study):
    def first(_network, values):
        return values["a"]

    material = study.load("material")
    given = [pd.Series([1, 2], index=list(labels)) for labels in ("ab", "ba")]
    assert [study.measure(first, material, values=each).iloc[0, -1] for each in given] == [1, 2]


def test_records_do_not_answer_for_a_function_that_was_edited(study, root):
    def size(_network):
        return 1

    study.measure(size, study.load("material"))
    reader = Study(root=root, records="reports/tiny/page/records", name="page")
    assert reader.measure(size, reader.load("material"))["size"].tolist() == [1]

    def size(_network):
        return 2

    with pytest.raises(ChessevalError, match="run without records"):
        reader.measure(size, reader.load("material"))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda s: s.train("dens_64"), "Did you mean dense_64"),
        (lambda s: s.train({"a": {"widht": 8}}), "a.widht: no such key. Did you mean width"),
        (lambda s: s.train({"dense_64": {"width": 8}}), "dense_64 is a variant already"),
        (lambda s: s.train({"a": {"body": "dense", "width": 10**6}}), "^a"),
        (lambda s: s.train({"a": {"width": 8, "start_from": "baseline"}}), "a.width: must be as"),
        (lambda s: s.train("tapered", section="texl"), "Did you mean texel"),
        (lambda s: s.train("baseline", seeds=0), "at least 1"),
        (lambda s: s.load("material").playing(nodes=0), "at least 1"),
        (lambda s: s.load("material").playing(search="mcts"), "MCTS"),
        (lambda s: s.load("material").playing(without=["killer"]), "Did you mean killers"),
        (lambda s: s.load("material", name="a") + s.load("dense_64", name="a"), "both called a"),
        (lambda s: s.rate(s.load("material"), games=3), "in pairs"),
        (lambda s: s.rate(s.train("majority")), "majority is no model"),
        (lambda s: s.measure(lambda _: 1, s.load("material")), "give another as `name`"),
        (lambda s: s.load("stockfish", name="a") + s.load("material", name="a"), "both called a"),
        (lambda s: s.train({64: "dense_64"}), "one name, as text, not 64"),
        (lambda s: s.train([{"width": 8}]), "one name"),
        (lambda s: s.train({"a": {"like": ["dense_64"]}}), "a.like should be one name"),
        (lambda s: s.train({"a": ["dense_64"]}), "a: should be a name or a dict"),
        (lambda s: s.train("baseline", seeds=[1, 2]), "seeds should be one whole number"),
        (lambda s: s.selected(["dense_64"]), "one name"),
        (lambda s: s.network(["dense_64"]), "one name"),
        (lambda s: s.load("material").seeds([1]), "one whole number"),
        (lambda s: s.rate(["dense_64"]), "not what `train` or `load` gives"),
        (lambda s: s.match(s.load("material"), "material"), "not what `train` or `load` gives"),
        (lambda s: s.measure(mean_score, "dense_64"), "not what `train` or `load` gives"),
        (lambda s: s.compare(pd.DataFrame(), ["a", "b"], "c"), "use `compare_pairs`"),
        (lambda s: Study(root=s.root, records="nowhere"), "there are no records"),
    ],
)
def test_a_mistake_is_named(study, ask, message):
    with pytest.raises(ChessevalError, match=message):
        ask(study)


def test_a_player_without_a_feature_plays_and_is_recorded_as_another(study):
    material = study.load("material")
    players = material + material.playing(without=["quiescence", "killers"])
    results = study.match(players, material.playing(nodes=1), games=2)
    assert results["without"].fillna("").tolist() == ["", "quiescence killers"]
    whole, lesser = (study.games(results.iloc[[row]])["pgn"].iloc[0] for row in (0, 1))
    assert "without=quiescence killers" in lesser and "without" not in whole
    assert whole.split("\n\n")[1] != lesser.split("\n\n")[1]
