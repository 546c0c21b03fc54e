"""The transposition table: what earlier visits to a position found."""

from typing import Any, TypeAlias

import numpy as np
from numba import from_dtype, intp
from numba.extending import intrinsic

from chesseval.engine.scores import INFINITY, LONGEST_MATE
from chesseval.engine.state import Search
from chesseval.errors import ChessevalError
from chesseval.inference.vectors import prefetch
from chesseval.rules.board import BLACK_TO_MOVE_KEY, EMPTY, PIECE_KEYS, Board
from chesseval.rules.moves import NO_MOVE, origin_of, target_of
from chesseval.runs.jit import inlined

NOT_EVALUATED = -INFINITY
NO_BOUND, _AT_LEAST, _AT_MOST = 0, 1, 2  # an exact score is both bounds

_BOUND_BITS = 2
_AGES = 1 << (8 - _BOUND_BITS)
_DEPTH_WORTH_KEEPING = 4  # an entry of this search yields only to one less than this much shallower

_ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("move", np.uint16),
        ("score", np.int16),
        ("evaluation", np.int16),
        ("depth", np.int8),
        ("age_and_bound", np.uint8),
    ],
    align=True,
)
_ENTRY_TYPE, _ENTRY_BYTES = from_dtype(_ENTRY), _ENTRY.itemsize
Entry: TypeAlias = Any  # an _ENTRY record


class Table:
    """Owns the memory: the most entries that fit and number a power of two."""

    def __init__(self, megabytes: int) -> None:
        if not megabytes >= 1:
            raise ChessevalError(f"the hash table needs at least 1 MB, not {megabytes}")
        entries = 1 << (int(megabytes * 2**20 // _ENTRY_BYTES).bit_length() - 1)
        try:
            self._bytes = np.zeros((entries, _ENTRY_BYTES), np.uint8)
        except (MemoryError, ValueError):
            raise ChessevalError(f"no memory for a hash table of {megabytes} MB") from None
        self._in_use = 0

    def clear(self) -> None:
        self._bytes[: self._in_use] = 0
        self._in_use = 0

    def attach(self, search: Search, nodes: int | None) -> None:
        """Lends a search as much as `nodes` can fill: little to clear, and close to the CPU."""
        entries = len(self._bytes)
        if nodes is not None:
            entries = min(entries, 1 << int(nodes).bit_length())
        self._in_use = max(self._in_use, entries)
        search["table_address"] = self._bytes.ctypes.data
        search["table_mask"] = entries - 1
        search["table_age"] = (search["table_age"] + 1) % _AGES


def _entry_from_address(_typing: Any, _address: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(_ENTRY_TYPE))

    return _ENTRY_TYPE(intp), generate


_entry_at = intrinsic(_entry_from_address)


@inlined
def slot_for(search: Search, key: int) -> Entry:
    """The one place for a position, which may hold another."""
    return _entry_at(search.table_address + (key & search.table_mask) * _ENTRY_BYTES)


@inlined
def prefetch_after(search: Search, board: Board, move: int) -> None:
    """Asks memory early for a move's entry. For a special move the guess misses, harmlessly."""
    origin, target = origin_of(move), target_of(move)
    piece, victim = board.squares[origin], board.squares[target]
    key = board.key ^ BLACK_TO_MOVE_KEY ^ PIECE_KEYS[piece, origin] ^ PIECE_KEYS[piece, target]
    prefetch(slot_for(search, key if victim == EMPTY else key ^ PIECE_KEYS[victim, target]), 0)


@inlined
def stored_score(entry: Entry, ply: int) -> int:
    return _shift_mate(entry.score, -ply)


@inlined
def settles(entry: Entry, ply: int, depth: int, alpha: int, beta: int) -> bool:
    """Whether an entry proves that the score lies outside the window."""
    score = stored_score(entry, ply)
    needed = _AT_LEAST if score >= beta else _AT_MOST if score <= alpha else 0
    return bool(entry.depth >= depth and entry.age_and_bound & needed != 0)


@inlined
def improved_by_table(search: Search, ply: int, guess: int) -> int:
    """A guess at a score, moved to whichever bound in the table it lies beyond."""
    key = search.frames[ply].board.key
    entry = slot_for(search, key)
    is_beyond = entry.key == key and settles(entry, ply, 0, guess, guess)
    return stored_score(entry, ply) if is_beyond else guess


@inlined
def bound_of(score: int, alpha: int, beta: int) -> int:
    return (_AT_LEAST if score > alpha else 0) | (_AT_MOST if score < beta else 0)


@inlined
def store(
    search: Search, ply: int, depth: int, move: int, score: int, bound: int, evaluation: int
) -> None:
    if not search.uses.table:
        return
    key = search.frames[ply].board.key
    entry = slot_for(search, key)
    is_current = entry.age_and_bound >> _BOUND_BITS == search.table_age
    if is_current and entry.depth >= depth + _DEPTH_WORTH_KEEPING:
        return
    if move != NO_MOVE or entry.key != key:
        entry.move = move
    entry.key = key
    entry.score = _shift_mate(score, ply)
    entry.evaluation = evaluation
    entry.depth = depth
    entry.age_and_bound = search.table_age << _BOUND_BITS | bound


@inlined
def _shift_mate(score: int, plies: int) -> int:
    """The search counts a mate from the root; the table counts it from the position itself."""
    if score >= LONGEST_MATE:
        return score + plies
    return score - plies if score <= -LONGEST_MATE else score
