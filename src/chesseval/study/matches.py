"""A chapter's games against Stockfish."""

import lzma
import re
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path

import pandas as pd

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.ladder import pgn_text, play_ladder
from chesseval.arena.player import Player
from chesseval.arena.rungs import Rung
from chesseval.errors import ChessevalError
from chesseval.study.arenas import open_arena
from chesseval.study.opponents import opponents_at_share, opponents_of
from chesseval.study.placement import offer, rough_ratings
from chesseval.study.records import read_table, typed, write_tables
from chesseval.study.study import Study
from chesseval.study.training import Subject, ready_networks

Entry = tuple[str, int, int]  # variant, seed, nodes


def play_chapter(study: Study, chapter: int) -> pd.DataFrame:
    """A row to a game. Networks that the store lacks are made first."""
    with study.executor() as executor:
        players = _players(study, chapter, executor)
        shares = {e: opponents_at_share(study, e[2]) for e in players if e[0] in study.variants()}
        return play_entries(study, executor, players, study.scale.games, shares)


def play_entries(
    study: Study,
    executor: Executor,
    players: Mapping[Entry, AnyPlayer],
    games: int,
    opponents: Mapping[Entry, tuple[Rung, ...]] | None = None,
) -> pd.DataFrame:
    """A row to a game, with that many for each player: on the ladder, unless it has `opponents`."""
    if not players:
        return typed("games", pd.DataFrame(columns=["pgn"]))
    arena = open_arena(study, executor, games)
    rough = rough_ratings(study, arena)
    fields: dict[tuple[Rung, ...], dict[str, AnyPlayer]] = {}
    for entry, player in players.items():
        offered = (opponents or {}).get(entry, opponents_of(study))
        fields.setdefault(offered, {})[_name(*entry)] = player
    played = pd.concat(
        play_ladder(arena, entrants, offer(rough, rungs), games)
        for rungs, entrants in fields.items()
    )
    entries = pd.DataFrame(players.keys(), columns=["variant", "seed", "nodes"])
    entries["player"] = [_name(*entry) for entry in players]
    return typed("games", entries.merge(played, on="player"))


def write_games(folder: Path, games: pd.DataFrame) -> None:
    write_tables(folder, games=games.drop(columns="pgn"))
    (folder / "games.pgn").write_text(pgn_text(games), encoding="utf-8")
    (folder / "games.pgn.xz").unlink(missing_ok=True)


def read_games(folder: Path) -> pd.DataFrame:
    """Published games are packed."""
    games = read_table(folder, "games")
    plain, packed = folder / "games.pgn", folder / "games.pgn.xz"
    try:
        with (
            lzma.open(packed, "rt", encoding="utf-8")
            if packed.exists() and not plain.exists()
            else plain.open(encoding="utf-8") as file
        ):
            pgn = file.read()
    except (OSError, EOFError, UnicodeError, lzma.LZMAError) as error:
        raise ChessevalError(f"cannot read the games in {folder}: {error}") from error
    texts = re.split(r"(?m)^(?=\[Event )", pgn)[1:]
    if len(texts) != len(games):
        raise ChessevalError(f"{folder}: games.pgn has {len(texts)} games, not {len(games)}")
    return games.assign(pgn=texts)


def _name(variant: str, seed: int, nodes: int) -> str:
    return f"{variant}, seed {seed}, at {nodes} nodes"


def _players(study: Study, chapter: int, executor: Executor) -> dict[Entry, AnyPlayer]:
    subjects = ready_networks(study, study.variants(chapter), executor, shipped=chapter == 2)
    players: dict[Entry, AnyPlayer] = {
        (subject.variant, subject.seed, nodes): _player(subject, Limit(nodes=nodes))
        for subject in subjects
        for nodes in subject.node_limits
    }
    if "material" in study.controls(chapter):
        for nodes in filter(None, (study.scale.nodes, study.scale.shipped_nodes)):
            players["material", 1, nodes] = Player("material", limit=Limit(nodes=nodes))
    return players


def _player(subject: Subject, limit: Limit) -> AnyPlayer:
    model = subject.receipt.model(subject.path) if subject.receipt else subject.path
    return Player(model, limit=limit, plugin=subject.plugin)
