import pandas as pd
import pytest

from chesseval.arena.restoring import restore_pairs
from chesseval.errors import ChessevalError
from chesseval.runs.store import RunStore

MATE = '[Event "Ladder"]\n\n1. f3 {book} 1... e5 2. g4\nQh4# 0-1\n\n'


def pair(**changes):
    shared = {"pair": "a v b", "player": "a", "unit": "0" * 32, "plies": 4, "pgn": MATE}
    ending = {"score": 0.0, "termination": "checkmate", "fault": None}
    return pd.DataFrame({"white": ["a", "b"]} | shared | ending).assign(**changes)


def test_one_player_under_two_names_is_restored_once(tmp_path):
    games = pd.concat([pair(), pair(pair="c v b", player="c", white=["c", "b"])])
    assert restore_pairs(RunStore(tmp_path), games) == 2
    (file,) = tmp_path.rglob("games.json")
    assert file.read_text().count('"san": "f3 e5 g4 Qh4#"') == 2


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (pair(plies=5), "a v b do not match"),
        (pair().head(1), "a v b do not match"),
        (pair(white=["b", "a"]), "a v b do not match"),
        (pair(pgn='[Event "Ladder"]'), "a v b do not match"),
        (pair(unit="../outside"), "not the key"),
    ],
)
def test_damaged_records_restore_nothing(tmp_path, damaged, cause):
    with pytest.raises(ChessevalError, match=cause):
        restore_pairs(RunStore(tmp_path), pd.concat([pair(unit="1" * 32), damaged]))
    assert not list(tmp_path.iterdir())
