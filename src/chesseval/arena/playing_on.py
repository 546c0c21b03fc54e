"""Games that a network finishes against itself, for the positions that its own play leads to."""

from pathlib import Path
from typing import Annotated

import chess
from pydantic import BaseModel, ConfigDict, Field

from chesseval.arena.contract import AnyPlayer, Opening
from chesseval.arena.openings import final_position
from chesseval.arena.pairs import Pair
from chesseval.arena.pgn import format_game
from chesseval.data.relabel import some_games
from chesseval.data.store import STANDARD_START, GameStore
from chesseval.rules.notation import move_to_uci, to_fen

GAMES_TO_A_UNIT = 500
PLAYED = "games.pgn"


class PlayedOn(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    network: str
    after_plies: Annotated[int, Field(ge=0, le=1000)]
    nodes: Annotated[int, Field(ge=1, le=2**31 - 1)]


def play_on(folder: Path, *, games: GameStore, start: int, player: AnyPlayer, plies: int) -> int:
    """Leaves the PGN of one unit's games, from where they stood after so many plies.

    Returns how many there are: a game that has ended by then is left out.
    """
    texts = []
    for row in some_games(games, start, GAMES_TO_A_UNIT).games:
        if row["plies"] < plies:
            continue
        is_set_up = row["start"] != STANDARD_START
        fen = to_fen(games.starts[row["start"]]) if is_set_up else chess.STARTING_FEN
        moves = tuple(move_to_uci(int(move)) for move in games.moves[row["first_ply"] :][:plies])
        board = final_position(Opening(fen, moves))
        if not board.is_game_over():
            game = Pair(player, player, Opening(board.fen()), seed=0).game(chess.WHITE)
            if game.fault:
                raise RuntimeError(f"the search broke the rules: {game.fault}")
            texts.append(format_game(game, {}))
    (folder / PLAYED).write_text("".join(texts), encoding="utf-8")
    return len(texts)
