"""Finding the values that are not zero, with no branch for the CPU to guess wrong."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import global_constant
from numba.extending import intrinsic

from chesseval.inference.vectors import Pointer, floats_at, indices_at
from chesseval.networks.cpu.arena import Floats, Integers
from chesseval.runs.jit import inlined

GROUP = 8  # values are looked at so many at a time

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_FLOATS, _INDICES = ir.VectorType(ir.FloatType(), GROUP), ir.VectorType(_INT32, GROUP)
_BYTES = ir.VectorType(ir.IntType(8), GROUP)
# For each set of lanes, its members first.
_MEMBERS = [sorted(range(GROUP), key=lambda lane: ~bits >> lane & 1) for bits in range(2**GROUP)]
_SAMPLED = 8  # examples


def density(array: Floats) -> float:
    """The share that is not zero, judged by a few examples."""
    sample = array[:: -(-len(array) // _SAMPLED)]
    return np.count_nonzero(sample != 0) / sample.size


@inlined
def floats_of(array: Floats) -> Pointer:
    """Only for an argument: Numba frees an array of its own as soon as it is last named."""
    return floats_at(array.ctypes.data)


@inlined
def indices_of(array: Integers) -> Pointer:
    return indices_at(array.ctypes.data)


@inlined
def list_nonzeros(floats: Pointer, start: int, size: int, found: Pointer, count: int) -> int:
    """Adds their indices to the `count` in `found`, and gives the new count.

    `size` is a multiple of GROUP. Up to GROUP places after the list's end are overwritten.
    """
    for group in range(size // GROUP):
        count += _list_group(floats, start + GROUP * group, found, count)
    return count


def _typed_list_group(_typing: Any, floats: Any, _first: Any, found: Any, _count: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        source, first, target, count = arguments
        place = builder.bitcast(builder.gep(source, [first]), _FLOATS.as_pointer())
        is_nonzero = builder.fcmp_unordered("!=", builder.load(place, align=4), _FLOATS(None))
        bits = builder.zext(builder.bitcast(is_nonzero, ir.IntType(GROUP)), _INT64)
        members = ir.ArrayType(_BYTES, len(_MEMBERS))([_BYTES(each) for each in _MEMBERS])
        table = global_constant(builder, builder.module.get_unique_name("members"), members)
        lanes = builder.zext(builder.load(builder.gep(table, [_INT64(0), bits])), _INDICES)
        offset = builder.insert_element(_INDICES(None), builder.trunc(first, _INT32), _INT32(0))
        indices = builder.add(lanes, builder.shuffle_vector(offset, offset, _INDICES(None)))
        end = builder.bitcast(builder.gep(target, [count]), _INDICES.as_pointer())
        builder.store(indices, end, align=4)
        return builder.ctpop(bits)

    return types.int64(floats, types.int64, found, types.int64), generate


_list_group: Any = intrinsic(_typed_list_group)
