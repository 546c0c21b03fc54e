"""From what a user calls a player to its description."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chesseval.arena.contract import Limit, Player
from chesseval.arena.stockfish import Stockfish
from chesseval.arena.stockfish_player import StockfishPlayer
from chesseval.arena.uci_player import UciPlayer
from chesseval.errors import ChessevalError


def parse_player(
    text: str,
    limit: Limit,
    *,
    stockfish: Callable[[], Stockfish],
    fallback: Callable[[Any], Any] | None = None,
    timeout: float | None = None,
) -> Player:
    """`stockfish` is called only if that is who plays."""
    match text.split(":"):
        case ["uci", _, *_]:
            return UciPlayer.from_command(text.removeprefix("uci:"), limit, timeout)
        case ["stockfish"]:
            return StockfishPlayer(stockfish(), limit, timeout=timeout)
        case ["stockfish", level, *rest] if level.isdecimal() and rest in ([], ["native"]):
            return StockfishPlayer(stockfish(), limit, int(level), bool(rest), timeout=timeout)
        case ["stockfish", *_]:
            raise ChessevalError(
                f"{text!r} is not a player: write stockfish, stockfish:1800 or "
                "stockfish:1800:native, with any level."
            )
    from chesseval.arena.network_player import NetworkPlayer  # Only a network needs Numba.

    return NetworkPlayer(text, limit, fallback)


def files_of(player: Player) -> list[Path]:
    """Its network, or its program and any file that its command names."""
    if isinstance(player, StockfishPlayer):
        return [player.stockfish.path]
    if isinstance(player, UciPlayer):
        program, *arguments = player.command
        values = [argument.partition("=")[2] for argument in arguments]
        words = [shutil.which(program) or program, *arguments, *values]
        return [Path(word) for word in words if os.path.isfile(word)]  # noqa: PTH113 (any word)
    net = getattr(player, "net", None)
    return [net] if isinstance(net, Path) else []


def distinct_names(first: Player, second: Player) -> tuple[str, str]:
    """Their names, extended if need be so that the games tell them apart."""
    if first.name != second.name:
        return first.name, second.name
    if first.limit != second.limit:
        return f"{first.name} at {first.limit}", f"{second.name} at {second.limit}"
    return f"{first.name} (1)", f"{second.name} (2)"
