from random import Random

import chess
import pytest

from chesseval.arena.contract import Limit, Opening, Seat, Turn
from chesseval.arena.referee import play_game
from chesseval.errors import ChessevalError
from chesseval.studies.triplets.sunfish import RELEASE, SunfishPlayer, ready_sunfish
from chesseval.study.workspace import TEMPLATE


@pytest.fixture(scope="module")
def sunfish():
    if not (TEMPLATE / ".tools" / f"sunfish-{RELEASE}").is_dir():
        pytest.skip("needs Sunfish: run `chesseval sunfish`")
    return SunfishPlayer(ready_sunfish(TEMPLATE / ".tools"), Limit(nodes=20))


def test_it_plays_a_legal_game_and_the_same_one_again(sunfish):
    seats = {colour: Seat() for colour in chess.COLORS}
    opening = Opening("3qk3/pp6/8/8/8/8/PP6/3QK2R w K - 0 1", ("e1g1",))
    first, second = (play_game(dict.fromkeys(seats, sunfish), seats, opening, "") for _ in range(2))
    assert not first.fault
    assert first == second


def test_an_ending_leaves_no_trace_on_the_next_game(sunfish):
    def reply(seat, fen):
        return sunfish.new_game(seat, Random(0))(Turn(chess.Board(fen), fen, [], {}))

    king_walk, used = "rnbqkbnr/pppp1ppp/8/4p3/4P3/4K3/PPPP1PPP/RNBQ1BNR b kq - 0 3", Seat()
    reply(used, "4k3/4p3/8/8/8/8/4P3/4K3 w - - 0 1")
    assert reply(used, king_walk) == reply(Seat(), king_walk)


def test_it_heeds_a_node_limit_roughly(sunfish):
    player = SunfishPlayer(sunfish.folder, Limit(nodes=1000))
    assert 1000 <= player.nodes_searched(chess.STARTING_FEN) < 4000


def test_a_failed_installation_says_why_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(ChessevalError, match=r"(?s)could not be installed.*sunfish.*unzip"):
        ready_sunfish(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_damaged_installation_is_named(tmp_path):
    (tmp_path / f"sunfish-{RELEASE}").mkdir()
    with pytest.raises(ChessevalError, match="Delete that folder"):
        ready_sunfish(tmp_path)
