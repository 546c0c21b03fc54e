import io
import math

import chess
import chess.pgn
import numpy as np
import pytest
from scipy import stats

from chesseval.data.ingest import ingest
from chesseval.data.positions import Sample
from chesseval.data.selection import Selection
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen, to_fen
from chesseval.stats.means import Mean, seed_margin
from chesseval.studies.regression.errors import control_predictions, errors_of, kinds_of
from chesseval.studies.regression.examples import chosen_examples
from chesseval.studies.regression.labels import Labelled, labelled
from chesseval.studies.regression.settings import Recipe, Regression
from chesseval.studies.regression.training import NETWORK, PREDICTIONS, Split, train_regressor
from chesseval.study.mistakes import checked
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

EVERY_GAME = Sample(part="training", held_out=0)
WHITE_MATES = (
    "1. e4 {[%eval 0.3]} e5 {[%eval 0.25]} 2. Bc4 {[%eval 0.1]} Nc6 {[%eval -70.5]} "
    "3. Qh5 {[%eval 0.0]} Nf6 {[%eval #1]} 4. Qxf7# 1-0"
)
BLACK_MATES = "1. f3 {[%eval -0.5]} e5 {[%eval #-9]} 2. g4 {[%eval #-1]} Qh4# 0-1"
UNANALYSED = "1. g4 e5 2. f3 Qh4# 0-1"
STALEMATE = '[FEN "8/8/8/8/8/6q1/5k2/7K b - - 0 1"]\n\n1... Ke2 {[%eval 0.0]} 1/2-1/2'


def store_of(folder, *games):
    texts = (f'[Event "?"]\n{"" if game[0] == "[" else chr(10)}{game}\n\n' for game in games)
    (folder / "games.pgn").write_text("".join(texts))
    ingest([folder / "games.pgn"], folder / "store", Selection())
    return GameStore.open(folder / "store")


def by_hand(rows):
    fens, labels, games, plies = zip(*rows, strict=True)
    boards = np.array([board_from_fen(fen) for fen in fens], BOARD)
    return Labelled(boards, np.array(labels, np.float32), np.array(games), np.array(plies))


def test_labels_cap_evaluations_and_find_the_checkmates_of_both_colours(tmp_path):
    store = store_of(tmp_path, WHITE_MATES, BLACK_MATES, UNANALYSED, STALEMATE)
    assert len(store) == 4
    part = labelled(store, EVERY_GAME, 100)
    expected = {}
    for text, labels in (
        (WHITE_MATES, {2: 0.25, 4: -63, 6: 127, 7: 255}),
        (BLACK_MATES, {2: -127, 4: -255}),
    ):
        for node in chess.pgn.read_game(io.StringIO(text)).mainline():
            if node.ply() in labels:
                expected[node.board().fen()] = labels[node.ply()]
    assert dict(zip(map(to_fen, part.boards), part.labels, strict=True)) == expected


def test_games_without_evaluations_are_refused(tmp_path):
    with pytest.raises(ChessevalError, match=r"no \[%eval\] comments"):
        labelled(store_of(tmp_path, UNANALYSED), EVERY_GAME, 100)


def test_the_input_is_whites_view_whoever_is_to_move(games):
    inputs = by_hand([(board.fen(), 0, 0, 0) for board in games]).inputs(slice(None))
    expected = np.zeros((len(games), 8, 8, 6))
    for row, board in enumerate(games):
        for square, piece in board.piece_map().items():
            cell = chess.square_rank(square), chess.square_file(square), piece.piece_type - 1
            expected[row][cell] = 1 if piece.color else -1
    np.testing.assert_array_equal(inputs, expected)


def test_the_parts_have_their_shares_and_no_game_in_common(synthetic_games):
    split = Split(samples=5000, tuning_share=0.16, test_share=0.2)
    parts = [split.part(synthetic_games, part) for part in ("training", "tuning", "validation")]
    assert list(map(len, parts)) == [3200, 800, 1000]
    late = [set(part.boards["key"][part.ply > 30]) for part in parts]
    assert all(late) and len(set.union(*late)) == sum(map(len, late))
    assert len(split.part(synthetic_games, "training", 2)) == 6400


TACTIC = by_hand(
    [
        ("4k3/8/8/3q4/8/8/8/3RK3 w - - 0 1", 6, 0, 2),  # The queen hangs.
        ("5k2/8/8/3R4/8/8/8/4K3 w - - 1 2", 6.5, 0, 4),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1", 0.5, 1, 2),
        ("R3k3/8/4K3/8/8/8/8/8 b - - 0 1", 255, 2, 3),
    ]
)


def test_errors_by_kind_match_values_worked_out_by_hand():
    assert kinds_of(TACTIC)["sharp"].tolist() == [True, False, False, False]
    guesses = np.array([[-4, 4.5, -0.5, 250]])
    table = errors_of({"original": guesses, "other": guesses + 4}, TACTIC)
    errors = table.set_index(["variant", "positions"])
    assert errors["mse"]["original", "all"] == (100 + 4 + 1 + 25) / 4
    assert errors["mae"]["original", "quiet"] == 1.5
    assert errors["leader_accuracy"]["original", "all"] == pytest.approx(2 / 3)
    assert errors["leader_accuracy"]["other", "sharp"] == 0.5  # It calls the position level.
    assert errors["mae"]["original", "sharp minus quiet"] == 10 - 1.5
    assert "forced mate" not in set(table["positions"])


def test_standard_errors_count_games_and_are_paired_against_a_rival():
    game, (first, second) = np.repeat(np.arange(12), 5), np.random.default_rng(0).random((2, 12))
    test = by_hand([("4k3/8/8/8/8/8/8/4K3 w", 0, each, 2) for each in game])
    predictions = {"a": first[game][None], "b": np.array([second[game], second[game] + 1])}
    own, paired = (errors_of(predictions, test, against) for against in (None, "a"))
    for table, a, b in ((own, first, second), (paired, first - first, second - first)):
        found = table.loc[table["positions"] == "all", "mae_error"].tolist()
        assert found == pytest.approx([stats.sem(a), stats.sem(b), stats.sem(b)])


def test_controls_are_fitted_to_the_training_positions_alone():
    bare, rook = "4k3/8/8/8/8/8/8/4K3 w", "4k3/8/8/8/8/8/8/R3K3 w"
    controls = control_predictions(by_hand([(bare, 1, 0, 2), (rook, 11, 1, 2)]), TACTIC)
    np.testing.assert_allclose(controls["constant"], [[6] * 4])
    np.testing.assert_allclose(controls["material"], [[-4, 5, 0, 5]])
    np.testing.assert_allclose(controls["fitted_material"], [[-7, 11, 1, 11]])


def test_the_missed_tactic_is_a_capture_that_the_label_foresaw():
    found = chosen_examples(TACTIC, np.array([-4, 4.5, -0.5, 250])).set_index("example")["label"]
    assert found.to_dict() == {"checkmate": 255, "quiet": 6.5, "before": 6, "after": 6.5}


def test_copies_of_a_position_do_not_narrow_its_interval():
    values = np.random.default_rng(0).normal(size=12)
    game = np.repeat(np.arange(12), 5)
    mean = Mean.of(values[game][None], game, np.ones(60, bool))
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean.estimate()[1:] == pytest.approx(tuple(expected))


def test_a_difference_of_seeds_has_welchs_margin():
    games, everything = np.arange(20), np.ones(20, bool)
    noise, first, second = np.sin(games) * 100, np.array([1.0, 2, 4]), np.array([0.5, 0.6])
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert seed_margin(first, second) == pytest.approx((expected.high - expected.low) / 2)
    assert seed_margin(np.array([3.0])) == 0
    assert math.isnan(Mean.of(noise[None], games * 0, everything).estimate().low)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"networks": {"original": {"kernels": [3, 3, 3, 3]}}}, "shrink the board"),
        ({"networks": {"original": {"filters": [8]}}}, "as many kernels"),
        ({"networks": {"wide": {}}}, "needs `original`"),
        ({"networks": {"original": {}, "material": {}}}, "material is taken"),
        ({"entrants": ["absent"]}, "absent is not among"),
        ({"test_share": 0.9}, "nothing to train on"),
    ],
)
def test_bad_settings_name_their_cause(change, message):
    paper = Study("paper", root=TEMPLATE).settings("regression").model_dump()
    with pytest.raises(ChessevalError, match=message):
        checked(Regression, paper | change)


def test_the_network_has_the_published_size_and_the_loss_is_the_mean_square():
    from chesseval.studies.regression.model import build_model, squared_error

    original = Study("paper", root=TEMPLATE).settings("regression").networks["original"]
    assert build_model(original).count_params() == 14_569
    outputs, labels = np.array([[1], [-2]], np.float32), np.array([4, -1], np.float32)
    assert float(squared_error(outputs, labels)) == (9 + 1) / 2


def test_a_trained_network_plays_for_either_side_as_keras_predicts(tmp_path, synthetic_games):
    split = Split(samples=3000, tuning_share=0.16, test_share=0.2)
    record = train_regressor(
        tmp_path,
        games=synthetic_games,
        split=split,
        recipe=Recipe(clip=5),
        learning_rate=0.003,
        batch_size=64,
        epochs=3,
        patience=3,
        seed=1,
        checkpoint=tmp_path / "epoch.npz",
    )
    first, *_, last = (epoch["training_loss"] for epoch in record["history"])
    assert last < first < 5**2
    test, evaluator = split.part(synthetic_games, "validation"), load_evaluator(tmp_path / NETWORK)
    white = test.boards["side"] == 0
    scores = evaluator.scores(test.boards[white])
    np.testing.assert_allclose(scores, 100 * np.load(tmp_path / PREDICTIONS)[white], atol=1.01)
    mirrored = [chess.Board(to_fen(board)).mirror().fen() for board in test.boards[white][:40]]
    assert [evaluator.score(board_from_fen(fen)) for fen in mirrored] == scores[:40].tolist()
