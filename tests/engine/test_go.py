import math

import pytest

from chesseval.engine.go import Go

OVERHEAD = 20


def seconds(line, white_to_move=True):
    return Go.parse(line.split()).allowance(white_to_move, OVERHEAD).most


@pytest.mark.parametrize(
    ("line", "numbers", "ignored"),
    [
        ("movetime 100.0", {"movetime": 100}, []),
        ("nodes 1e3 wtime -5 depth 0", {"nodes": 1000, "wtime": 0, "depth": 1}, []),
        ("depth nodes 5 6", {"nodes": 5}, ["depth", "6"]),
        ("searchmoves e2e4 mate 2 movetime nan", {"mate": 2}, ["movetime", "nan"]),
    ],
)
def test_it_reads_what_it_can(line, numbers, ignored):
    go = Go.parse(line.split())
    assert (go.numbers, go.ignored) == (numbers, ignored)


def test_without_a_limit_for_the_mover_it_takes_a_second():
    assert seconds("btime 1000") == seconds("depth") == seconds("searchmoves e2e4") == 1


def test_it_reads_the_mover_s_clock():
    assert seconds("wtime 1000 btime 100000", False) > 50 * seconds("wtime 1000 btime 100000")


def test_the_tighter_limit_wins_and_infinite_has_none():
    assert seconds("movetime 50 wtime 600000") == 0.05
    assert seconds("movetime 5000 wtime -30") == 0
    assert seconds("infinite wtime 1000") == math.inf
    assert seconds("nodes 5") == math.inf
