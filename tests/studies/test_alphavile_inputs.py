"""Planes, the policy map and the past of a position, against python-chess."""

import chess
import numpy as np
import pytest

from chesseval import load_games
from chesseval.data.positions import Sample
from chesseval.engine.mcts import Mcts, WithPast
from chesseval.errors import ChessevalError
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen, move_from_uci, move_to_uci, to_fen
from chesseval.studies.alphavile.endgames import ENDGAMES
from chesseval.studies.alphavile.examples import Examples
from chesseval.studies.alphavile.planes import NAMES, VERSIONS, encode
from chesseval.studies.alphavile.policy_map import LOGITS, moves_at, places_of

EVERYTHING = Sample(part="training", held_out=0)
# Repetitions, en passant, a promotion, a check, castling, and rights that only one side has.
GAME = "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e4 a5 e5 d5 exd6 Ra6 dxc7 Nf6 cxb8=N e6 Bb5+ Ke7 Nf3 h6 O-O"
PROMOTIONS = "r1r1k1r1/1P5P/8/8/8/8/p5p1/1R2K2R {} - - 0 1"


def earlier_visits(board):
    return board.is_repetition(2) + board.is_repetition(3)


def expected_planes(board):
    """All 54, in the order of the source's table."""
    us, them = board.turn, not board.turn

    def on(squares):
        plane = np.zeros(64)
        plane[[square if us else chess.square_mirror(square) for square in squares]] = 1
        return plane

    def count(kind, colour):
        return len(board.pieces(kind, colour))

    recent = [*board.move_stack[::-1], *[None] * 8][:8]
    bishops = [list(board.pieces(chess.BISHOP, colour)) for colour in chess.COLORS]
    shades = [[(square + square // 8) % 2 for square in some] for some in bishops]
    planes = [
        *(on(board.pieces(kind, colour)) for colour in (us, them) for kind in chess.PIECE_TYPES),
        board.is_repetition(2),
        board.is_repetition(3),
        on([board.ep_square] if board.has_legal_en_passant() else []),
        us == chess.WHITE,
        board.fullmove_number / 500,
        board.has_kingside_castling_rights(us),
        board.has_queenside_castling_rights(us),
        board.has_kingside_castling_rights(them),
        board.has_queenside_castling_rights(them),
        board.halfmove_clock / 50,
        *(
            on([getattr(m, end)] if m else [])
            for m in recent
            for end in ("from_square", "to_square")
        ),
        0,
        *(on(chess.SquareSet(board.occupied_co[colour])) for colour in (us, them)),
        np.indices((8, 8)).sum(axis=0).ravel() % 2,
        *((count(kind, us) - count(kind, them)) / 8 for kind in chess.PIECE_TYPES[:5]),
        sorted(shades) == [[0], [1]],
        on(board.checkers()),
        *(count(kind, us) / 8 for kind in chess.PIECE_TYPES[:5]),
    ]
    return np.stack([np.broadcast_to(plane, 64) for plane in planes], axis=1).reshape(8, 8, 54)


def expected(board, version):
    planes = expected_planes(board)
    return planes[..., :39] if version == "v1" else np.delete(planes, [15, 16], axis=-1)


@pytest.fixture(scope="module")
def game():
    board, boards = chess.Board(), []
    for san in GAME.split():
        board.push_san(san)
        boards.append(board.copy())
    return boards


def examples_of(pgn, folder):
    (folder / "games.pgn").write_text(pgn)
    return Examples(load_games(folder / "games.pgn", store=folder / "store"), EVERYTHING)


@pytest.mark.parametrize(("version", "count"), [("v1", 39), ("v2", 52)])
def test_planes_are_as_python_chess_sees_them(games, game, version, count):
    endings = [chess.Board(endgame.fen) for endgame in ENDGAMES]
    same_colour = [chess.Board(f"{rank}/8/8/8/8/8/8/2B1K3 w") for rank in ("4kb2", "2B1k3")]
    boards = [*games, *game, *endings, *same_colour]
    past = np.zeros((len(boards), 8), np.uint16)
    for row, board in zip(past, boards, strict=True):
        recent = [move_from_uci(move.uci()) for move in board.move_stack[::-1][:8]]
        row[: len(recent)] = recent
    ours = np.array([board_from_fen(board.fen()) for board in boards], BOARD)
    inputs = encode(ours, past, np.array(list(map(earlier_visits, boards)), np.int8), version)
    assert inputs.shape == (len(boards), 8, 8, count)
    np.testing.assert_allclose(inputs, [expected(board, version) for board in boards], atol=1e-6)
    unused = [NAMES[plane] for plane in VERSIONS[version][~inputs.any(axis=(0, 1, 2))]]
    assert unused == ["Chess960"]


def test_every_legal_move_has_a_place_of_its_own_and_comes_back(games, game):
    for board in [*games, *game, *(chess.Board(PROMOTIONS.format(side)) for side in "wb")]:
        legal = [move.uci() for move in board.legal_moves]
        side = np.array([not board.turn], np.int8)
        places = places_of(np.array(list(map(move_from_uci, legal)), np.uint16), side)
        assert 0 <= places.min() <= places.max() < LOGITS == 4864
        assert list(map(move_to_uci, moves_at(places, side))) == legal


@pytest.mark.parametrize(
    ("white", "black", "place"),
    [
        ("e2e4", "e7e5", 12 * 76 + 1),
        ("g1h3", "g8h6", 6 * 76 + 56),
        ("a7b8q", "a2b1q", 48 * 76 + 75),
    ],
)
def test_a_move_and_its_mirror_image_share_a_place(white, black, place):
    moves = np.array([move_from_uci(white), move_from_uci(black)], np.uint16)
    assert places_of(moves, np.array([0, 1], np.int8)).tolist() == [place, place]


def test_examples_have_their_past_and_their_labels(game, tmp_path):
    examples = examples_of(f'[Result "0-1"]\n\n{GAME} 0-1\n', tmp_path)
    inputs, played, result, remaining = examples.batch(slice(None), "v1")
    np.testing.assert_allclose(inputs, [expected(board, "v1") for board in game[:-1]], atol=1e-6)
    moves = map(move_to_uci, moves_at(played, examples.boards["side"]))
    assert list(moves) == [board.peek().uci() for board in game[1:]]
    assert result.tolist() == [1, -1] * 11
    np.testing.assert_allclose(remaining, np.arange(22, 0, -1) / 100)


def test_one_game_does_not_leak_into_the_next(tmp_path):
    start = "4k3/8/8/8/8/8/8/R3K3 b - - 0 1"
    pgn = f'[Result "1-0"]\n\ne4 e5 1-0\n\n[FEN "{start}"]\n[Result "1-0"]\n\nKd7 Ra2 1-0\n'
    examples = examples_of(pgn, tmp_path)
    found = {
        to_fen(board).split()[0]: list(map(move_to_uci, past[past > 0]))
        for board, past in zip(examples.boards, examples.last_moves, strict=True)
    }
    assert found == {
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR": ["e2e4"],
        "8/3k4/8/8/8/8/8/R3K3": ["e8d7"],
    }


def test_positions_without_a_next_move_are_refused(tmp_path):
    with pytest.raises(ChessevalError, match="next move"):
        examples_of('[Result "1-0"]\n\ne4 1-0\n', tmp_path)


@pytest.mark.parametrize(
    "played", ["", "a1b1 h8g8 b1a1", "a1b1 h8g8 b1a1 g8h8 a1a2 h8h7 a2a1 h7h8"]
)
def test_the_search_tells_its_guide_how_each_leaf_came_about(played):
    fen, played, seen = "7k/8/8/p7/P7/8/8/K7 w - - 0 1", played.split(), set()

    def checking(boards, moves, last_moves, repetitions):
        for leaf, past, visits in zip(boards, last_moves, repetitions, strict=True):
            line, board = list(map(move_to_uci, past[past > 0][::-1])), chess.Board(fen)
            for move in line:
                board.push_uci(move)
            assert line[: len(played)] == played
            assert (board.fen(), earlier_visits(board)) == (to_fen(leaf), visits)
            seen.add(int(visits))
        return np.ones(moves.shape), np.zeros(len(boards))

    Mcts(WithPast(checking, 20), batch_size=8).search(fen, played, nodes=400)
    assert {0, 1} <= seen


def test_the_past_is_cut_to_its_newest_moves():
    pasts = []

    def recording(boards, moves, last_moves, repetitions):
        pasts.append(list(map(move_to_uci, last_moves[0])))
        return 1 + 99 * (moves == move_from_uci("b8c6")), np.zeros(len(boards))

    Mcts(WithPast(recording, 2)).search(chess.STARTING_FEN, ["e2e4", "e7e5", "g1f3"], nodes=2)
    assert pasts == [["g1f3", "e7e5"], ["b8c6", "g1f3"]]


@pytest.mark.parametrize(
    ("net", "draws", "wins"), [("plain", 0.4472, 0.5192), ("extended", 0.3988, 0.5186)]
)
def test_the_endgames_give_the_published_means(net, draws, wins):
    values = np.array([getattr(endgame, net) for endgame in ENDGAMES])
    truth = np.array([endgame.result_for_mover for endgame in ENDGAMES])
    assert np.abs(values[truth == 0]).mean() == pytest.approx(draws, abs=1e-4)
    assert (values * truth)[truth != 0].mean() == pytest.approx(wins, abs=1e-4)
