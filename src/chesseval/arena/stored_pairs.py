"""Pairs of games as units of the run store."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace

import chess

from chesseval.arena.pairs import Pair
from chesseval.arena.referee import Game
from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit

FORMAT_VERSION = 1
_FILE = "games.json"


def pair_unit(pair: Pair) -> Unit:
    spec = {
        "players": [pair.first.identity, pair.second.identity],
        "opening": asdict(pair.opening),
        "seed": pair.seed,
        "adjudication": pair.adjudication and asdict(pair.adjudication),
        "code": behaviour_of(__name__),
        "python-chess": chess.__version__,
    }
    return Unit("games", spec)


def find_games(store: RunStore, pair: Pair) -> list[Game] | None:
    folder = store.find(pair_unit(pair))
    return parse_games((folder / _FILE).read_bytes(), pair) if folder else None


def parse_games(text: bytes, pair: Pair) -> list[Game]:
    stored = json.loads(text)
    if stored["version"] > FORMAT_VERSION:
        raise ChessevalError(
            f"These games are stored in format version {stored['version']}, and this chesseval "
            f"reads up to version {FORMAT_VERSION}. Upgrade chesseval."
        )
    return [
        Game(**game | {"opening": pair.opening, "san": tuple(game["san"].split()), "scores": ()})
        for game in stored["games"]
    ]


def play_and_store(store: RunStore, pair: Pair) -> list[Game]:
    """The games as the store has them: of two workers that race, both report the winner's."""
    while (games := find_games(store, pair)) is None:
        played = [_play_despite_accidents(pair, colour) for colour in chess.COLORS]
        store_games(store, pair_unit(pair), played)
    return games


def store_games(store: RunStore, unit: Unit, games: Iterable[Game]) -> None:
    stored = {"version": FORMAT_VERSION, "games": [_record(game) for game in games]}
    with store.write(unit) as folder:
        (folder / _FILE).write_text(json.dumps(stored))


def _play_despite_accidents(pair: Pair, first_plays: chess.Color) -> Game:
    # An engine killed from outside must not turn into a loss that is kept for ever. A fault of
    # the engine's own comes again in the same game, and then it stands.
    game = pair.game(first_plays)
    if not game.fault:
        return game
    again = pair.game(first_plays)
    return replace(again, fault=again.fault or f"{game.fault}; the game was played again")


def _record(game: Game) -> dict[str, object]:
    ending = {"score": game.score, "termination": game.termination, "fault": game.fault}
    return {"san": " ".join(game.san), **ending}
