"""Playing written moves on a board, which tells what each means and whether it is legal."""

import numpy as np
from numpy.typing import NDArray

from chesseval.data.hashing import extend_hash
from chesseval.data.pgn.scores import settle_scores
from chesseval.data.records import (
    AMBIGUOUS_MOVE,
    ILLEGAL_MOVE,
    UNSPECIFIED,
    FoundGame,
    WrittenMove,
)
from chesseval.data.store import MATE, NO_EVAL
from chesseval.rules.attacks import piece_attacks
from chesseval.rules.bits import bit, lowest_square, signed, without_lowest
from chesseval.rules.board import (
    KING,
    PAWN,
    ROOK,
    WHITE,
    Board,
    Boards,
    copy_board,
    occupied,
    pieces,
)
from chesseval.rules.movegen import Moves, is_pseudo_legal
from chesseval.rules.moves import NO_MOVE, is_legal, make_move, play
from chesseval.runs.jit import compiled, inlined, kernel

NOT_REPLAYED = -1

_EVERY_SQUARE = -1
_FILES = np.array([*(signed(0x0101010101010101 << file) for file in range(8)), _EVERY_SQUARE])
_RANKS = np.array([*(signed(0xFF << 8 * rank) for rank in range(8)), _EVERY_SQUARE])
_E1 = 4
_SEVERAL_MOVES = -1


@compiled
def replay(
    games: NDArray[np.void],
    written: NDArray[np.void],
    start_of: NDArray[np.int64],
    starts: Boards,
    scratch: Boards,
    moves: Moves,
) -> None:
    """Fills `moves`, and each game's hashes or its fault. `scratch` holds two boards.

    A game begins at `starts[start_of[game]]`, or is left alone if that index is NOT_REPLAYED.
    """
    for index in range(len(games)):
        if start_of[index] != NOT_REPLAYED:
            copy_board(starts[start_of[index]], scratch[0])
            _replay_game(games[index], written, scratch, moves)


@kernel
def _replay_game(game: FoundGame, written: NDArray[np.void], boards: Boards, moves: Moves) -> None:
    identity = _hash_position(boards[0])
    details = extend_hash(identity, boards[0].halfmove_clock)
    if game.has_unsettled_scores:
        settle_scores(written[game.first_ply : game.first_ply + game.plies], boards[0].side)
    for ply in range(game.plies):
        board, text = boards[ply & 1], written[game.first_ply + ply]
        move = _resolve(board, text)
        if move <= NO_MOVE:
            game.fault = ILLEGAL_MOVE if move == NO_MOVE else AMBIGUOUS_MOVE
            game.fault_at = text.at
            return
        play(board, move, boards[~ply & 1])
        moves[game.first_ply + ply] = move
        identity = extend_hash(identity, move)
        if text.eval != NO_EVAL:
            if abs(text.eval) == MATE:  # `#0` has no sign: it is the mover who has mated.
                text.eval = MATE if board.side == WHITE else -MATE
            details = extend_hash(extend_hash(details, ply), text.eval)
            game.evals += 1
    game.hash, game.content = identity, extend_hash(identity, details)


@inlined
def _hash_position(board: Board) -> int:
    state = extend_hash(extend_hash(board.side, board.castling << 1), board.en_passant)
    for piece_type in range(KING + 1):
        state = extend_hash(state, board.by_type[piece_type])
    return extend_hash(state, board.by_colour[WHITE])


@inlined
def _resolve(board: Board, text: WrittenMove) -> int:
    """The one legal move that the text can mean, NO_MOVE or _SEVERAL_MOVES."""
    origins, target = _origins_and_target(board, text)
    found = NO_MOVE
    while origins:
        move = make_move(lowest_square(origins), target, text.promotion)
        origins = without_lowest(origins)
        if is_pseudo_legal(board, move) and is_legal(board, move):
            found = move if found == NO_MOVE else _SEVERAL_MOVES
    return found


@inlined
def _origins_and_target(board: Board, text: WrittenMove) -> tuple[int, int]:
    side, target = board.side, int(text.target)
    home = _E1 + 56 * side
    king_at_home = pieces(board, side, KING) & bit(home)
    if text.castles:
        return king_at_home, target + 56 * side
    named = _FILES[text.file] & _RANKS[text.rank]
    if text.file != UNSPECIFIED and text.rank != UNSPECIFIED:
        if text.piece != UNSPECIFIED:
            named &= board.by_type[text.piece]
        # Some programs write castling as the king taking its own rook.
        onto_rook = pieces(board, side, ROOK) & bit(target) and target in (home + 3, home - 4)
        if named & king_at_home and onto_rook:
            target = home + 2 if target > home else home - 2
        return named, target
    if text.piece in (UNSPECIFIED, PAWN):
        if text.file == UNSPECIFIED:
            named &= _FILES[target & 7]
        return named & pieces(board, side, PAWN), target
    reaching = piece_attacks(text.piece, target, occupied(board))
    return named & reaching & pieces(board, side, text.piece), target
