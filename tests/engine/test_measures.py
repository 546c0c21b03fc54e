"""The search's benchmark and its ablation."""

import json

import pytest
from click.testing import CliRunner

from chesseval.arena.stockfish import StockfishNotFoundError
from chesseval.bench.search import measure
from chesseval.cli import main


def test_the_benchmark_times_both_engines():
    try:
        (row,) = measure(nets=["material"], nodes=30_000, rounds=1)
    except StockfishNotFoundError as error:
        pytest.skip(str(error))
    assert (row.what, row.unit) == ("Search with material", "nodes/s")
    assert row.peer.startswith("Stockfish")
    assert min(row.ours, row.theirs) > 0


def test_ablate_finds_that_quiescence_gains(games, tmp_path):
    book = tmp_path / "book.epd"
    book.write_text("".join(f"{game.epd()}\n" for game in games))
    options = "--feature quiescence --games 30 --nodes 100 --workers 1 --json"
    run = CliRunner().invoke(main, ["ablate", "material", "--book", str(book), *options.split()])
    (row,) = json.loads(run.stdout)
    assert (row["feature"], row["games"]) == ("quiescence", 30)
    assert row["wins"] > row["losses"]
    assert row["elo_low"] < row["elo"] < row["elo_high"]


def test_ablate_adds_a_step_and_stops_when_its_sprt_decides(games, tmp_path):
    book = tmp_path / "book.epd"
    book.write_text("".join(f"{game.epd()}\n" for game in games))
    options = "--search selective --games 30 --nodes 100 --sprt 500 900 --workers 1 --json"
    command = ["ablate", "material", "--book", str(book), *options.split(), "--feature"]
    (row,) = json.loads(CliRunner().invoke(main, [*command, "memory"]).stdout)
    assert row["accepted"] == "H0"
    assert row["games"] < 30
    assert (
        "selective has no feature killers" in CliRunner().invoke(main, [*command, "killers"]).output
    )
