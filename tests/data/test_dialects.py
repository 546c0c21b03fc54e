"""Evaluations, signs, piece letters and time controls, as other programs spell them."""

import io
import random

import chess
import chess.engine
import chess.pgn
import pytest

from chesseval.data.ingest import ingest
from chesseval.data.selection import Selection
from chesseval.data.store import MATE, NO_EVAL

TAGS = '[Event "A"]\n[Result "1-0"]\n\n'
NONE = NO_EVAL


@pytest.mark.parametrize(
    ("name", "games", "plies", "evals"),
    [
        ("pychess_evals.pgn", 1, 3, [16, 47, 5]),
        ("cutechess_evals.pgn", 1, 6, [31, 25, 28, 20]),
        ("chesscom_knight_promotion.pgn", 1, 10, []),
        ("informant_signs.pgn", 9, 54, []),
        ("german.pgn", 1, 11, []),
    ],
)
def test_files_of_games(written, tmp_path, name, games, plies, evals):
    store = ingest([written / name], tmp_path / "out")
    assert (len(store), len(store.moves), store.summary["skipped"]) == (games, plies, {})
    assert store.evals[store.evals != NO_EVAL].tolist() == evals
    assert store.summary["evals"] == len(evals)


def test_chess_coms_novelty_is_a_knight_only_as_a_promotion(read, written):
    text = (written / "chesscom_knight_promotion.pgn").read_text()
    assert read(text.replace("e5", "e5 $146")).games[0][0].endswith("b7a8n e7e5")


@pytest.mark.parametrize(
    ("comments", "evals"),
    [
        ("book|book|+0.31/12 0.5s, n=9, sd=20|-0.25/13\n0.4s", [NONE, NONE, 31, 25]),
        ("0.00/9|+1.50/9|+M5/9|-M4/9", [0, -150, MATE - 2, MATE - 2]),
        ("-M4/9|+M3/9|-M2/9|+M1/9", [2 - MATE, 1 - MATE, 1 - MATE, -MATE]),
        ("+0.31 12/20 510|-0.25 13/21 480", [31, 25]),
        ("(e2-e4 e7-e5) +0.31/12 3|[%clk 0:01:00] -0.25/12 3", [31, 25]),
        # Two hopeful engines, and then scores that are all White's.
        ("+0.20/9|+0.10/9|+0.20/9|+0.10/9", [20, -10, 20, -10]),
        ("+1.91/30|+1.89/23|+2.04/33|+1.87/28", [191, 189, 204, 187]),
        ("-1.91/30|-1.89/23|-2.04/33|-M3/28", [-191, -189, -204, 1 - MATE]),
        ("d=1, n=0, wv=0.00,|d=9, n=77, wv=-0.36, R50=50|wv=M49,", [NONE, -36, MATE - 49]),
        ("Stockfish 15: 20:+0.31|21:-0.25", [31, -25]),
        ("[%eval 0,0]|[%eval 25,18]|[%eval -31,18]|[%eval 32764,9]", [NONE, 25, -31, MATE - 2]),
        ("[%eval 0,25]|[%eval -1,35]|[%eval 12,50]", [NONE, NONE, NONE]),
        ("[%eval 25,18]|[%eval 31,18]|[%eval 0.5,18]", [NONE, NONE, 50]),
        ("+0.31/12} {[%eval 0.4]|-0.25/12", [40, NONE]),
        ("5.5/9|he had 5.50/9|1/2|+0.31|(oops", [NONE] * 5),
    ],
)
def test_a_games_scores_are_kept_for_white(read, comments, evals):
    moves = zip(["e4", "e5", "Nf3", "Nc6", "Bc4"], comments.split("|"), strict=False)
    assert read(TAGS + " ".join(f"{move} {{{text}}}" for move, text in moves)).evals == evals


def test_the_mover_is_known_from_the_start_position(read):
    fen = '[FEN "4k3/8/8/8/8/8/8/R3K3 b - - 0 1"]'
    assert read(f"{fen} 1... Kd7 {{-5.00/9}} 2. Ra2 {{+6.00/9}} 1-0").evals == [500, 600]


def test_scores_as_python_chess_writes_them(read):
    game = chess.pgn.read_game(io.StringIO("1. e4 e5 2. Nf3 1-0"))
    scores = chess.engine.Cp(300), chess.engine.Cp(25), chess.engine.Mate(-3)
    for node, score in zip(game.mainline(), scores, strict=True):
        node.set_eval(chess.engine.PovScore(score, chess.BLACK), depth=20)
    assert read(str(game)).evals == [-300, -25, MATE - 3]


@pytest.mark.parametrize("sign", "⩲ ∞ ⟳ ⊕ ⇔ ⌓ ⁇ ⁈ =/∞ Δ ² µ ÷ -> <=> >< |^ []".split())  # noqa: SIM905
def test_signs_are_passed_over(read, sign):
    assert read(f"{TAGS}1. e4{sign} e5 {sign} TN 2. Nf3 {sign}").games == [("e2e4 e7e5 g1f3", 1)]


def test_a_piece_is_never_dropped_to_leave_a_pawns_move(read):
    assert read(TAGS + "1. ♘ f3 ♞\ufe0ef6").games == [("g1f3 g8f6", 1)]
    assert [row[1] for row in read(TAGS + "1. ⚔f3").skipped] == ["unreadable text"]


def random_board(seed):
    rng, board = random.Random(seed), chess.Board()
    for san in ["e4", "d5", "exd5", "c6", "dxc6", "Nf6", "cxb7", "Nbd7", "bxa8=Q"]:
        board.push_san(san)
    while board.ply() < 80 and (legal := list(board.legal_moves)):
        board.push(rng.choice(legal))
    return board


@pytest.mark.parametrize(
    ("letters", "encoding"),
    [
        *((each, "utf-8") for each in ["KDTLS", "RDTFC", "RDTAC", "RDTBC", "KDTLP", "KHWGS"]),
        *((each, "utf-8") for each in ["KDVSJ", "KVBFH", "RDTNC", "KDTLR", "¢£¦¥¤"]),
        ("¢£¦¥¤", "cp1252"),
        *((["Кр", *"ФЛСК"], encoding) for encoding in ("utf-8", "cp1251")),  # noqa: RUF001
    ],
)
def test_piece_letters_of_other_languages(read, letters, encoding):
    board = random_board(3)
    english = chess.Board().variation_san(board.move_stack)
    foreign = english.translate(str.maketrans(dict(zip("KQRBN", letters, strict=True))))
    text = f'{TAGS}{english}\n\n[Event "Ta1"]\n[Result "1-0"]\n\n{{not Nf3}} {foreign}\n'
    moves = " ".join(move.uci() for move in board.move_stack)
    assert read(text.encode(encoding)).games == [(moves, 1)] * 2


@pytest.mark.parametrize(
    "game",
    [
        TAGS + "1. e4 e5 2. Sf3 Sc6 3. Lc5",
        TAGS + "1. e4 e5 2. Zf3 Zc6",
        # A knight in German, and a bishop in Czech.
        '[FEN "4kb2/8/2n5/8/8/8/8/1NB1K3 w - - 0 1"] 1. Sa3 Sb4 1-0',
    ],
)
def test_letters_that_make_no_one_game_are_named(read, game):
    assert [row[1] for row in read(game).skipped] == ["piece letters that are not English"]


def test_clocks_show_that_a_time_control_is_in_minutes(written, tmp_path):
    source = written / "timecontrol_minutes.pgn"
    assert len(ingest([source], tmp_path / "out", Selection(min_seconds=1500))) == 2


@pytest.mark.parametrize(
    ("time_control", "clock", "seconds"),
    [
        ("90+30", "1:30:20", 6600),
        ("90+30", "0:01:30", 1290),
        ("90+30", "", 1290),
        ("3+2", "0:03:01.9", 260),
        ("1+0", "0:01:00", 60),
        ("1+0.1", "0:00:01", 5),
        ("0+1", "0:00:03", 40),
        ("15+0", "0:00:30", 15),
        ("40/90+30:30+30", "1:29:00", 6600),
        ("40/5400+30:1800+30", "1:29:00", 6600),
        ("20/60:30", "", 120),
        ("90 min + 30 sec", "", 6600),
        ("90'+30''", "", 6600),
        ("90'+30\\\"", "", 6600),
        ("G/90;d5", "", 5600),
        ("1:30:00+30", "", 6600),
        ("5:00+3", "", 420),
        ("300:60", "", 300),
    ],
)
def test_time_controls(tmp_path, time_control, clock, seconds):
    text = f'[TimeControl "{time_control}"]\n1. e4 {{[%clk {clock}]}} 1-0\n'
    (tmp_path / "games").write_text(text + '[TimeControl "?"]\n1. d4 {[%clk 1:30:00]} 1-0')
    selection = Selection(min_seconds=seconds, max_seconds=seconds)
    assert len(ingest([tmp_path / "games"], tmp_path / "out", selection)) == 1
