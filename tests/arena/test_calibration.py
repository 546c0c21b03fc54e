import json

import pandas as pd
import pytest
from click.testing import CliRunner

from chesseval.arena import calibration
from chesseval.arena.calibration import MEETINGS, PLAYERS, Meeting, fit_scale, games_of
from chesseval.arena.openings import book_openings, final_position
from chesseval.arena.rungs import ANCHOR, Reference, Rung
from chesseval.arena.scale import (
    CALIBRATED,
    STANDARD_LADDER,
    pairs_of,
    reference_ladder,
    shipped_pairs,
    shipped_scale,
)
from chesseval.cli import main
from chesseval.runs.behaviours import declared_behaviours
from chesseval.study.workspace import TEMPLATE

PUBLISHED = TEMPLATE / "reports/published/scale"
SCALE = shipped_scale().set_index("player")
WEAK = "stockfish:1350 at 1000 nodes"


def run(*arguments):
    done = CliRunner().invoke(main, [*map(str, arguments), "--json"])
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def test_the_shipped_ratings_follow_from_the_published_games():
    games, pairs = pd.read_csv(PUBLISHED / "games.csv.xz"), shipped_pairs()
    met = games.groupby(["player", "rung"]).size().to_dict()
    assert met == {(both.player.name, both.opponent.name): both.games(40) for both in MEETINGS}
    assert games.groupby("opening").size().eq(2).all()
    fresh = pairs.query("run == 'calibration'")
    assert fresh["points"].tolist() == pairs_of(games)["points"].tolist()
    earlier = games_of(pairs.query("run != 'calibration'"))
    fit = fit_scale(pd.concat([games.assign(pair=-1 - games["opening"]), earlier]))
    pd.testing.assert_frame_equal(fit.set_index("player"), SCALE[fit.columns[1:]], atol=0.11)


def test_the_calibrated_players_are_those_that_play_today(stockfish):
    """Other weights or another version of the search need a new calibration."""
    assert set(SCALE.index) == {each.name for each in PLAYERS}
    assert set(SCALE["engine"][[each.name for each in STANDARD_LADDER]]) == {CALIBRATED}
    search = f"chesseval search {declared_behaviours()['search']['version']}"
    for each in reference_ladder():
        network = each.player(stockfish).tags["Network"]
        assert SCALE.loc[each.name, ["engine", "network"]].tolist() == [search, network]


def test_a_small_calibration_writes_its_games_and_ratings(stockfish, tmp_path, monkeypatch):
    anchor, reference = Rung(level=1500, nodes=50), Reference("material", 20)
    monkeypatch.setattr(calibration, "ANCHOR", anchor)
    monkeypatch.setattr(calibration, "PLAYERS", (anchor, reference))
    monkeypatch.setattr(calibration, "MEETINGS", [Meeting(anchor, reference)])
    (tmp_path / "book.pgn").write_text("1. e4 e5 *\n\n1. d4 d5 *\n")
    places = [f"--{name}={tmp_path / name}" for name in ("out", "store")]
    arguments = ["calibrate", f"--book={tmp_path / 'book.pgn'}", "--games=4", "--workers=1"]
    assert CliRunner().invoke(main, [*arguments, *places]).exit_code == 0
    scale = pd.read_csv(tmp_path / "out/scale.csv").set_index("player")
    assert list(scale.columns) == list(SCALE.columns)
    assert scale.loc[anchor.name, ["games", "elo"]].tolist() == [4, 1800]
    assert len(pd.read_csv(tmp_path / "out/scale_pairs.csv.xz")) == 2
    games = pd.read_csv(tmp_path / "out/games.csv.xz")
    openings = book_openings(tmp_path / "book.pgn", 2, seed=0)
    for game in games.itertuples():
        board = final_position(openings[game.opening])
        for move in game.moves.split():
            board.push_san(move)
        assert board.result(claim_draw=True) == {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}[game.score]
    assert "exists already" in CliRunner().invoke(main, [*arguments, *places]).output


def match(first, second, points, engine=CALIBRATED):
    """As `chesseval match` names and tags its games."""
    text = ""
    for result in points:
        tags = {"White": first, "Black": second, "Result": result}
        if second.startswith("stockfish"):
            tags |= {"BlackEngine": engine, "BlackLimit": "1000 nodes"}
        text += "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{result}\n\n"
    return text


def test_rate_puts_games_with_known_opponents_on_the_scale(tmp_path):
    even, file = ["1-0", "0-1"] * 20, tmp_path / "games.pgn"
    games = match("a", "stockfish:1350", even) + match("b", "stockfish", even)
    file.write_text(games + match("c", "a", [*even, *["1-0"] * 40]))
    rated = pd.DataFrame(run("rate", file)).set_index("player")
    weak, strong = SCALE["elo"][[WEAK, "stockfish at 1000 nodes"]]
    expected = [weak, strong, weak + 190.85]  # 400 log10(3)
    assert rated["elo"][["a", "b", "c"]].tolist() == pytest.approx(expected, abs=0.1)
    assert rated["elo_low"]["stockfish:1350"] == pytest.approx(SCALE["elo_low"][WEAK])
    assert run("rate", file, "--anchor", "c", 5)[0]["elo"] < 1000


def test_rate_takes_no_other_stockfish_for_the_calibrated_one(tmp_path):
    (file := tmp_path / "games.pgn").write_text(
        match("a", "stockfish:1350", ["1-0", "0-1"], engine="Stockfish 17")
    )
    assert [row["elo"] for row in run("rate", file)] == pytest.approx([0, 0])


def test_strength_rates_a_player_without_a_study(stockfish_named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rated = run("strength", "material", "--nodes=80", "--games=12", "--workers=1")
    assert rated["games"] == rated["wins"] + rated["draws"] + rated["losses"] == 12
    assert rated["elo_low"] < SCALE["elo"]["material at 80 nodes"] < rated["elo_high"]
    assert ANCHOR.name not in rated["opponents"]
    assert not list(tmp_path.iterdir())
