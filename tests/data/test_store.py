import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from chesseval.data import store_writer
from chesseval.data.ingest import ingest
from chesseval.data.store import MATE, NO_EVAL, GameStore
from chesseval.errors import ChessevalError
from chesseval.rules.notation import START_FEN, to_fen
from chesseval.runs.fingerprint import imported_modules

VERSION_1 = Path(__file__).parent / "store_version_1"
ENDING = "7k/4P3/7K/8/8/8/8/8 w - - 6 55"
GAMES = f"""[Event "A"] [WhiteElo "1500"] [BlackElo "1600"]
1. f3 {{[%eval -0.5]}} e5 2. g4 {{[%eval #-1]}} Qh4# 0-1
[Event "B"] [FEN "{ENDING}"]
55. e9 1-0
[Event "C"] [FEN "{ENDING}"]
55. e8=R# 1-0
"""


@pytest.fixture
def make(tmp_path):
    def run(text, out="out", **options):
        (tmp_path / "games.pgn").write_bytes(text.encode())
        return ingest([tmp_path / "games.pgn"], tmp_path / out, **options)

    return run


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_a_store_of_version_1_opens(games_in):
    store = GameStore.open(VERSION_1)
    assert games_in(store) == [("f2f3 e7e5 g2g4 d8h4", -1), ("e7e8r", 1)]
    assert store.evals.tolist() == [-50, NO_EVAL, 1 - MATE, NO_EVAL, NO_EVAL]
    assert store.games[["start", "white_elo"]].tolist() == [(-1, 1500), (0, 0)]
    assert [to_fen(board) for board in store.starts] == [ENDING]
    assert store.summary["skipped"] == {"unreadable text": 1}
    assert "games.pgn\t4\tunreadable text\te9 1-0\n" in store.skipped_log.read_text()


def test_the_same_games_still_give_the_same_bytes(make):
    assert contents(make(GAMES).path) == contents(VERSION_1)


def test_workers_change_nothing(make, distinct_games):
    text = ("".join(distinct_games) + GAMES) * 200
    one, three = make(text, "one", workers=1), make(text, "three", workers=3)
    assert contents(one.path) == contents(three.path)
    assert np.array_equal(one.games["first_ply"][1:], np.cumsum(one.games["plies"])[:-1])
    assert one.games["start"][401::402].tolist() == list(range(200))
    lines = [int(row.split("\t")[1]) for row in one.skipped_log.read_text().splitlines()[1:]]
    assert lines == [1604 + 1606 * repeat for repeat in range(200)]


def test_the_hash_is_of_the_start_and_the_moves_alone(make):
    same = f'1. e4 1-0 [FEN "{START_FEN}"] [WhiteElo "9"] e2e4 {{[%eval 1.0]}} 0-1\n'
    others = f'1. e3 1-0\n1. e4 e5 1-0 [FEN "{START_FEN.replace("KQkq", "kq")}"] e4 1-0'
    hashes = make(same + others).games["hash"].tolist()
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 4


def test_the_digest_sees_everything_but_order_and_spelling(make):
    assert make("1. e4 1-0\n1. d4 0-1").digest == make("d2d4 {!} 0-1\ne2e4 1-0").digest
    texts = [
        "1. e4 1-0\n1. d4 0-1",
        "1. e4 0-1\n1. d4 1-0",
        "1. e4 1-0\n1. d4 0-1\n1. d4 0-1\n1. d4 0-1",
        "1. e4 {[%eval 0.1]} 1-0\n1. d4 0-1",
        "1. e4 {[%eval 0.2]} 1-0\n1. d4 0-1",
        '[WhiteElo "9"] 1. e4 1-0\n1. d4 0-1',
        '[BlackElo "9"] 1. e4 1-0\n1. d4 0-1',
    ]
    assert len({make(text).digest for text in texts}) == len(texts)


def test_a_new_store_replaces_the_old_one_and_nothing_else(make, games_in):
    old = make(GAMES)
    (old.path / "notes.txt").write_text("mine")
    assert games_in(make("1. e4 1-0")) == [("e2e4", 1)]
    assert (old.path / "notes.txt").read_text() == "mine"
    assert len(list(old.path.iterdir())) == 3
    assert (len(games_in(old)), len(old.starts)) == (2, 1)  # Whoever had it open may go on.


def test_a_failure_leaves_the_store_as_it_was(make, monkeypatch):
    out = make(GAMES).path
    before = contents(out)
    with pytest.raises(ChessevalError):
        make("1. e4 *")
    assert contents(out) == before

    replace = store_writer.replace_atomically
    for failing in ("evals.bin", "store.json"):

        def fill_the_disk(path, failing=failing):
            if path.name == failing:
                raise OSError("No space left on device")
            return replace(path)

        monkeypatch.setattr(store_writer, "replace_atomically", fill_the_disk)
        for text in (GAMES, "1. e4 1-0"):
            with pytest.raises(OSError, match="No space"):
                make(text)
            assert contents(out) == before


@pytest.mark.parametrize("name", ["thesis.tex", "store.json"])
def test_a_folder_of_other_things_is_refused(make, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("{}")
    with pytest.raises(ChessevalError, match="not a game store"):
        make(GAMES)
    assert contents(tmp_path / "out") == {Path(name): b"{}"}


def test_a_file_is_not_written_over(make):
    with pytest.raises(ChessevalError, match="is a file"):
        make(GAMES, out="games.pgn")


def test_a_newer_version_is_neither_read_nor_replaced(make, tmp_path):
    manifest = shutil.copytree(VERSION_1, tmp_path / "out") / "store.json"
    manifest.write_text(json.dumps({"format": "chesseval game store", "version": 3}))
    for attempt in (lambda: GameStore.open(tmp_path / "out"), lambda: make(GAMES)):
        with pytest.raises(ChessevalError, match=r"version 3.*upgrade"):
            attempt()


def test_a_damaged_store_is_refused_and_can_be_made_again(make):
    out = make(GAMES).path
    next(out.glob("*/moves.bin")).write_bytes(b"12")
    with pytest.raises(ChessevalError, match=r"damaged \(moves.bin"):
        GameStore.open(out)
    assert len(make(GAMES).moves) == 5


def test_a_store_is_sent_to_workers_as_its_path(make, distinct_games):
    store = make("".join(distinct_games))
    assert len(sent := pickle.dumps(store)) < 1000
    assert pickle.loads(sent).digest == store.digest


def test_opening_a_store_needs_none_of_the_reader():
    modules = imported_modules("chesseval.data.store")
    assert {name for name in modules if ".data." in name} == {"chesseval.data.store"}
