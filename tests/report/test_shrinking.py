"""What `publish` packs is read back whole."""

import io
import random

import chess.pgn
import pandas as pd

from chesseval.report.shrinking import copy_shrunk
from chesseval.study.records import Records, read_bytes


def random_game(seed):
    choose, game = random.Random(seed).choice, chess.pgn.Game()
    game.setup(choose([chess.STARTING_FEN, "r3k3/1P6/8/8/3p4/8/4P3/4K2R b Kq - 0 30"]))
    game.headers.update(Round="1.1", White="v2. {3. at 1.5", Result=choose(["1-0", "1/2-1/2"]))
    node = game
    for _ in range(60):
        if moves := list(node.board().legal_moves):
            node = node.add_variation(choose(moves), comment=choose(["", "book", "1. or 0.25"]))
    return game.accept(chess.pgn.StringExporter()) + "\n\n"


def as_python_chess_reads(text):
    game = chess.pgn.read_game(io.StringIO(text))
    assert not game.errors
    return str(game)


def test_packed_records_hold_the_same_games_and_metrics(tmp_path):
    games = pd.DataFrame({"variant": "a", "pgn": map(random_game, range(12))})
    tables = {"games": games, "ratings": pd.DataFrame({"elo": [1.5]})}
    Records(tables, receipts={"key": {"digest": "0"}}).write(run := tmp_path / "run")
    (published := tmp_path / "published").mkdir()
    for file in run.iterdir():
        copy_shrunk(file, published / file.name)

    packed = sorted(file.stem for file in published.glob("*.xz"))
    assert packed == ["games.csv", "games.pgn", "receipts.json"]
    read = Records.read(published)
    assert read.receipts == {"key": {"digest": "0"}}
    for before, after in zip(games.pgn, read.tables["games"].pgn, strict=True):
        assert as_python_chess_reads(after) == as_python_chess_reads(before)
        assert "31. " in before or "3. " in before.partition("\n\n")[2]
        assert "31. " not in after and "3. " not in after.partition("\n\n")[2]


def test_metrics_that_are_gone_leave_no_packed_copy(tmp_path):
    Records(receipts={"key": {}}).write(tmp_path)
    copy_shrunk(tmp_path / "receipts.json", tmp_path / "receipts.json")
    Records().write(tmp_path)
    assert Records.read(tmp_path).receipts == {}


def test_a_users_own_games_are_packed_as_they_were_saved(tmp_path):
    saved = '[White "Réti"]\r\n\r\n1. Nf3 *\r\n'.encode("latin-1")
    (tmp_path / "mine.pgn").write_bytes(saved)
    copy_shrunk(tmp_path / "mine.pgn", tmp_path / "copy.pgn")
    assert read_bytes(tmp_path / "copy.pgn") == saved
