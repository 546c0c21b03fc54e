"""From what a user calls a player to its description."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.stockfish import Stockfish
from chesseval.arena.stockfish_player import StockfishPlayer
from chesseval.arena.uci_player import UciPlayer
from chesseval.engine.interface import ALPHA_BETA, SELECTIVE
from chesseval.errors import ChessevalError


def parse_player(
    text: str,
    limit: Limit,
    *,
    stockfish: Callable[[], Stockfish],
    search: str | None = None,
    timeout: float | None = None,
) -> AnyPlayer:
    """`stockfish` is called only if that is who plays. `search` is for a trained model."""
    match text.split(":"):
        case ["uci", _, *_]:
            return UciPlayer.from_command(text.removeprefix("uci:"), limit, timeout)
        case ["stockfish"]:
            return StockfishPlayer(stockfish(), limit, timeout=timeout)
        case ["stockfish", level, *rest] if level.isdecimal() and rest in ([], ["native"]):
            return StockfishPlayer(stockfish(), limit, int(level), bool(rest), timeout=timeout)
        case [first, *_] if first.partition(" option.")[0] == "stockfish":
            raise ChessevalError(
                f"{text!r} is not a player: write stockfish, stockfish:1800 or "
                "stockfish:1800:native, with any level. To set options, name its program, as in "
                "'uci:stockfish option.Hash=64'."
            )
    from chesseval.arena.player import Player  # Only a model needs Numba.

    return Player(text, search, limit)


def parse_players(
    texts: Sequence[str],
    limits: Sequence[Limit],
    searches: Sequence[str | None],
    *,
    stockfish: Callable[[], Stockfish],
    timeout: float | None = None,
) -> list[AnyPlayer]:
    """Players that a user names together.

    Where no search is named, the champion plays by the selective one. So does the model that it
    meets, or their match would measure the searches and pass for one of the networks.
    """
    players: list[Any] = [
        parse_player(text, limit, stockfish=stockfish, search=search, timeout=timeout)
        for text, limit, search in zip(texts, limits, searches, strict=True)
    ]
    free = [
        index
        for index, player in enumerate(players)
        if not searches[index] and getattr(player, "search", None) == ALPHA_BETA
    ]
    if free:
        from chesseval.inference.loading import is_champion

        named = [index for index, search in enumerate(searches) if search == SELECTIVE]
        models = [getattr(players[index], "model", None) for index in free + named]
        if any(model and is_champion(model.source) for model in models):
            for index in free:
                players[index] = replace(players[index], search=SELECTIVE)
    return players


def files_of(player: AnyPlayer) -> list[Path]:
    """Its model's file, or its program and any file that its command names."""
    if isinstance(player, StockfishPlayer):
        return [player.stockfish.path]
    if isinstance(player, UciPlayer):
        program, *arguments = player.command
        values = [argument.partition("=")[2] for argument in arguments]
        values += [value for _, value in player.options]
        words = [shutil.which(program) or program, *arguments, *values]
        return [Path(word) for word in words if os.path.isfile(word)]  # noqa: PTH113 (any word)
    model = getattr(player, "model", None)
    return [model.source] if model and isinstance(model.source, Path) else []


def name_of(player: AnyPlayer, text: str) -> str:
    """A study's network goes by what the user wrote, since all their files have one name."""
    is_a_studys = hasattr(player, "model") and "/" in text and not Path(text).is_file()
    return text if is_a_studys else player.name


def distinct_names(first: AnyPlayer, second: AnyPlayer, texts: Sequence[str]) -> tuple[str, str]:
    """Their names, extended if need be so that the games tell them apart."""
    one, other = map(name_of, (first, second), texts)
    if one != other:
        return one, other
    searches = [getattr(player, "search", None) for player in (first, second)]
    if all(searches) and searches[0] != searches[1]:
        return f"{one} by {searches[0]}", f"{other} by {searches[1]}"
    if first.limit != second.limit:
        return f"{one} at {first.limit}", f"{other} at {second.limit}"
    return f"{one} (1)", f"{other} (2)"
