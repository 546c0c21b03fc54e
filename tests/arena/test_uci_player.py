from pathlib import Path
from random import Random

import chess
import pytest

from chesseval.arena.contract import Limit, Seat, Turn
from chesseval.arena.uci_player import UciPlayer


@pytest.mark.parametrize("command", ["./engine", "sh engine", "~/engine"])
def test_a_worker_in_another_folder_runs_the_engine_that_was_named(fakes, monkeypatch, command):
    here, elsewhere = fakes.folder / "my folder", fakes.folder / "elsewhere"
    for folder, move in (here, "e2e4"), (elsewhere, "a2a3"):
        folder.mkdir()
        Path(fakes.script(f"echo bestmove {move}")).rename(folder / "engine")
    monkeypatch.setenv("HOME", str(here))
    monkeypatch.chdir(here)
    player, seat = UciPlayer.from_command(command, Limit(nodes=1)), Seat()
    monkeypatch.chdir(elsewhere)
    reply = player.new_game(seat, Random(0))(Turn(chess.Board(), chess.STARTING_FEN, [], {}))
    seat.vacate()
    assert reply.move == "e2e4"
    assert fakes.survivors() == []
