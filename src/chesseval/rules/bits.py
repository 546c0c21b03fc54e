"""Bitboard primitives, one machine instruction each.

Bitboards are signed: Numba turns any arithmetic that mixes uint64 and int64 into floats.
"""

from typing import Any

from llvmlite import ir
from numba import int64
from numba.extending import intrinsic

from chesseval.runs.jit import inlined

FILE_A = 0x0101010101010101
FILE_H = (FILE_A << 7) - (1 << 64)
LIGHT_SQUARES = 0x55AA55AA55AA55AA

_ZERO_IS_ALLOWED = ir.Constant(ir.IntType(1), 0)


def _lowest_square(_typing: Any, _bitboard: Any) -> Any:
    """The lowest square of a bitboard, or 64 if it is empty."""
    return int64(int64), lambda _c, builder, _s, args: builder.cttz(args[0], _ZERO_IS_ALLOWED)


def _leading_zeros(_typing: Any, _bitboard: Any) -> Any:
    return int64(int64), lambda _c, builder, _s, args: builder.ctlz(args[0], _ZERO_IS_ALLOWED)


def _count_squares(_typing: Any, _bitboard: Any) -> Any:
    return int64(int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


def _shift_down(_typing: Any, _bitboard: Any, _places: Any) -> Any:
    """A right shift that fills with zeros; `>>` would copy the h8 bit."""
    return int64(int64, int64), lambda _c, builder, _s, args: builder.lshr(args[0], args[1])


lowest_square = intrinsic(_lowest_square)
leading_zeros = intrinsic(_leading_zeros)
count_squares = intrinsic(_count_squares)
shift_down = intrinsic(_shift_down)


@inlined
def bit(square: int) -> int:
    return 1 << square


@inlined
def without_lowest(bitboard: int) -> int:
    return bitboard & (bitboard - 1)


def signed(bitboard: int) -> int:
    """A Python integer's 64 bits, as the int64 that compiled code uses."""
    return bitboard - (1 << 64) if bitboard >> 63 else bitboard
