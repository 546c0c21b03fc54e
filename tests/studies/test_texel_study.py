from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import chess
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import sem

from chesseval import Study, load_games
from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen, to_fen
from chesseval.runs.steps import at_once, run_steps
from chesseval.studies.texel import measures, tables
from chesseval.studies.texel.examples import Examples, texel_examples
from chesseval.studies.texel.features import inputs_of
from chesseval.studies.texel.figures import square_table
from chesseval.studies.texel.layout import FEATURE_NAMES
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT
from chesseval.study.workspace import TEMPLATE

EVERYTHING = Sample(part="training", held_out=0)
LABELLED = {
    "4k3/8/8/8/8/8/4P3/4K3 w - -": "1-0",
    "4k3/8/8/8/8/8/3P4/4K3 b - -": "1-0",
    "4k3/3p4/8/8/8/8/8/4K3 b - -": "0-1",
    "4k3/p7/8/8/8/8/8/4K3 w - -": "1/2-1/2",
    "4k3/8/8/3q4/4P3/8/8/4K3 w - -": "1-0",  # The queen hangs.
}
POINTS = {"1-0": 1, "1/2-1/2": 0.5, "0-1": 0}


def labels(examples):
    positions = (to_fen(board).rsplit(" ", 2)[0] for board in examples.boards)
    return dict(zip(positions, examples.results, strict=True))


def epd_corpus(folder, labelled):
    (folder / "a.epd").write_text("".join(f'{fen} c9 "{result}";\n' for fen, result in labelled))
    return load_games(folder / "a.epd", store=folder / "store")


@pytest.mark.parametrize(("quiet_only", "kept"), [(True, 4), (False, 5)])
def test_positions_of_an_epd_file_are_labelled_for_white(tmp_path, quiet_only, kept):
    corpus = epd_corpus(tmp_path, LABELLED.items())
    examples = Examples.draw(corpus, EVERYTHING, 9, quiet_only=quiet_only)
    assert labels(examples) == {fen: POINTS[LABELLED[fen]] for fen in list(LABELLED)[:kept]}


def test_every_second_game_is_mirrored_as_python_chess_does_it(games):
    boards = [*games, chess.Board("r3k3/8/8/3pP3/8/8/8/4K2R w Kq d6 0 9")]
    twice = np.array([board_from_fen(board.fen()) for board in boards for _ in range(2)], BOARD)
    swapped = Examples(twice, np.ones(len(twice)), np.arange(len(twice))).with_colours_swapped()
    assert swapped.results.tolist() == [1, 0] * len(boards)
    fens = [each.fen() for board in boards for each in (board, board.mirror())]
    expected = np.array([board_from_fen(fen) for fen in fens], BOARD)
    for field in set(BOARD.names) - {"key"}:
        np.testing.assert_array_equal(swapped.boards[field], expected[field], field)


def test_too_few_positions_are_refused(tmp_path):
    corpus = epd_corpus(tmp_path, list(LABELLED.items())[-1:])
    with pytest.raises(ChessevalError, match="no training position is quiet"):
        Examples.draw(corpus, EVERYTHING, 9, quiet_only=True)
    with pytest.raises(ChessevalError, match="leave no games"):
        texel_examples(tmp_path, corpus, 100, held_out=0.5, tuning=0.5, quiet_only=True)


def test_the_sources_own_positions_fall_into_one_part_each(shared, tmp_path):
    file = shared / "suites" / "quiet-labeled-1000.epd"
    lines = (chess.Board.from_epd(line) for line in file.read_text().splitlines())
    expected = {board.epd(): POINTS[operations["c9"]] for board, operations in lines}
    corpus = load_games(file, store=tmp_path / "store")
    texel_examples(tmp_path, corpus, 10_000, held_out=0.2, tuning=0.1, quiet_only=False)
    parts = [labels(Examples.load(tmp_path, part)) for part in ("training", "tuning", "validation")]
    assert parts[0] | parts[1] | parts[2] == expected
    assert sum(map(len, parts)) == len(expected)


def test_standard_errors_count_games_and_are_paired_against_a_rival(monkeypatch):
    # White wins three games, and each has 50 copies of one position.
    games = np.repeat([4, 7, 9], 50)
    validation = Examples(None, np.ones(150), games)
    monkeypatch.setattr(tables, "_validation", lambda _: at_once(validation))
    monkeypatch.setattr(tables, "_scores", lambda model, _: np.repeat(model.scores, 50))
    scores = {("a", 1): [0, 650, -650], ("b", 1): [0, 0, -650], ("b", 2): [0, 650, 0]}
    models = [SimpleNamespace(variant=v, seed=n, scores=s) for (v, n), s in scores.items()]
    own, paired = run_steps(None, [tables.errors(None, models, rival) for rival in (None, "a")])

    level, right, wrong = 1 / 4, 1 / 121, 100 / 121  # 650 centipawns are odds of ten to one.
    a, *b = np.array([[level, right, wrong], [level, level, wrong], [level, right, level]])
    assert own["error"].tolist() == pytest.approx([each.mean() for each in (a, *b)])
    mean = np.mean(b, axis=0)
    assert own["error_error"].tolist() == pytest.approx([sem(a), sem(mean), sem(mean)])
    assert paired["error_error"].tolist() == pytest.approx([0, sem(mean - a), sem(mean - a)])


def test_the_worst_positions_come_from_different_games():
    boards = np.array([board_from_fen(fen) for fen in LABELLED], BOARD)
    examples = Examples(boards, np.ones(5), np.array([0, 0, 1, 2, 3]))
    worst = measures.worst_positions(np.array([-300, -650, -50, 90, 0]), np.zeros(5), examples, 9)
    assert [fen[:-4] for fen in worst["fen"]] == list(LABELLED)[1:3]
    assert worst["excess"].iloc[0] == pytest.approx((10 / 11) ** 2 - 0.25)


def test_a_table_is_by_rank_and_file():
    weights = pd.Series(0.0, FEATURE_NAMES)
    weights[["rook on file b", "rook on rank 7", "pawn on c2"]] = 8, 16, 48
    assert square_table(weights, "rook")[[6, 6, 0, 0], [1, 0, 1, 0]].tolist() == [21, 13, 5, -3]
    assert square_table(weights, "pawn")[1, 2] == 47


def test_a_recipe_of_ones_own_keeps_its_best_l1_weight(tmp_path, monkeypatch):
    monkeypatch.delenv("DVC_ROOT", raising=False)
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))  # no worker to start
    params = yaml.safe_load((TEMPLATE / "params.yaml").read_text())
    params["corpora"]["few"] = {"embedded": True, "selection": {"max_games": 100}}
    params["texel"]["quick"] |= {"corpus": "few", "positions": 2000, "batch_size": 64, "epochs": 2}
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))
    study = Study("quick", root=tmp_path)
    mine = {"like": "crelu_4", "units": 2, "l1": [1, 0]}
    models = study.train({"mine": mine}, section="texel", seeds=1)

    tunings = models.details("tunings")
    assert tunings["l1"].tolist() == [1, 0] and tunings["tuning_error"].nunique() == 2
    (kept,) = tunings[tunings["kept"]].itertuples()
    assert kept.tuning_error == tunings["tuning_error"].min()
    assert models.curves["tuning_loss"].iloc[-1] == kept.tuning_error
    assert study.compute(tables.errors, models=models)["error"].item() == pytest.approx(kept.error)
    assert kept.parameters == 2 * (len(FEATURE_NAMES) + 5) + 4

    network, board = study.network("mine"), np.array([board_from_fen(next(iter(LABELLED)))], BOARD)
    logit = float(network.keras()(inputs_of(board))[0, 0])
    score = network.evaluator().scores(board)[0]
    assert score == pytest.approx(logit * CENTIPAWNS_PER_LOGIT, abs=1)
