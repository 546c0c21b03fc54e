"""Positions with their past, the move that was played, and how and when the game ended."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chesseval.data.positions import Positions, Sample
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.rules.board import BOARD, WHITE, Boards, copy_board, new_boards
from chesseval.rules.movegen import Moves
from chesseval.rules.moves import NO_MOVE, play
from chesseval.rules.notation import START_FEN, board_from_fen
from chesseval.runs.jit import compiled
from chesseval.studies.alphavile.planes import REMEMBERED, encode
from chesseval.studies.alphavile.policy_map import places_of

_HORIZON = 100  # plies


class Batch(NamedTuple):
    inputs: NDArray[np.float32]
    played: NDArray[np.int32]  # a place among the logits
    result: NDArray[np.float32]  # 1, 0 or -1 for the mover
    remaining: NDArray[np.float32]  # min(plies left, 100) / 100


class Examples:
    """A sample's positions, less each game's last, in which no move was played."""

    def __init__(self, store: GameStore, sample: Sample) -> None:
        games, plies = Positions(store, sample).origins()
        games, plies = games[plies < games["plies"]], plies[plies < games["plies"]]
        if not len(games):
            raise ChessevalError(f"no {sample.part} position has a next move: use whole games")
        first, moves = games["first_ply"].copy(), np.asarray(store.moves)
        self.games = len(np.unique(first))

        self.boards, self.repetitions = new_boards(len(games)), np.zeros(len(games), np.int8)
        starts = np.append(store.starts, np.array([board_from_fen(START_FEN)], BOARD))
        start_of = games["start"].astype(np.int64) % len(starts)
        _replay(starts, start_of, first, plies, moves, self.boards, self.repetitions)
        self.last_moves = np.empty((len(games), REMEMBERED), np.uint16)
        for age in range(REMEMBERED):
            earlier = moves[first + np.maximum(plies - 1 - age, 0)]
            self.last_moves[:, age] = np.where(age < plies, earlier, NO_MOVE)

        sides = self.boards["side"]
        self.played = places_of(moves[first + plies], sides)
        self.result = (games["result"] * np.where(sides == WHITE, 1, -1)).astype(np.float32)
        left = np.minimum(games["plies"] - plies, _HORIZON)
        self.remaining = (left / _HORIZON).astype(np.float32)

    def __len__(self) -> int:
        return len(self.boards)

    def batch(self, rows: slice | NDArray[np.int64], version: str) -> Batch:
        inputs = encode(self.boards[rows], self.last_moves[rows], self.repetitions[rows], version)
        return Batch(inputs, self.played[rows], self.result[rows], self.remaining[rows])


@compiled
def _replay(
    starts: Boards,
    start_of: NDArray[np.int64],
    first: NDArray[np.int64],
    plies: NDArray[np.int64],
    moves: Moves,
    boards: Boards,
    repetitions: NDArray[np.int8],
) -> None:
    """Row i is the game that begins at moves[first[i]], after plies[i], which rise along a game."""
    line, played = np.empty(plies.max() + 1, BOARD), 0
    for row in range(len(boards)):
        if row == 0 or first[row] != first[row - 1]:
            copy_board(starts[start_of[row]], line[0])
            played = 0
        while played < plies[row]:
            play(line[played], moves[first[row] + played], line[played + 1])
            played += 1
        copy_board(line[played], boards[row])
        for earlier in range(played - 4, -1, -2):
            repetitions[row] += line[earlier].key == line[played].key
