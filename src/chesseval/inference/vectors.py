"""Vectors of floats for compiled code, which Numba lacks.

A vector is a row of lines, each a generic LLVM vector that LLVM splits over whatever registers the
CPU has. (One long LLVM vector falls apart into single floats unless its length is a power of two.)
Every operation works lane by lane, so the size of the registers never changes a result.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeAlias

from llvmlite import ir
from numba import config, types
from numba.core.cgutils import get_or_insert_function, pack_array, unpack_tuple, voidptr_t
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

LANES = 16  # In a line. Every row of numbers is padded with zeros to a multiple of this.

# Values that exist in compiled code only.
Vector: TypeAlias = Any
Pointer: TypeAlias = Any

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_LINE, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT32, LANES)
_EXPONENT_BIAS, _MANTISSA_BITS = 127, 23


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lines = lanes // LANES
        super().__init__(f"float32x{lanes}")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, ir.ArrayType(_LINE, vector.lines))


register_model(_VectorType)(_VectorModel)


@cache
def sums_in_registers() -> int:
    """How many the CPU can hold, with a few registers left for the terms."""
    chosen = config.CPU_FEATURES
    features = (get_host_cpu_features() if chosen is None else chosen).split(",")
    if "+avx512f" in features:
        return 288
    return 96 if "+avx" in features or "+neon" in features else 32


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    function: Callable[..., Any] = intrinsic(prefer_literal=True)(typer)
    return function


def reader_of(kind: Any) -> Callable[[int], Any]:
    """A function that takes an address for a pointer or a record of this kind."""

    def typer(_typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return kind(types.int64), generate

    return _intrinsic(typer)


floats_at = reader_of(types.CPointer(types.float32))
indices_at = reader_of(types.CPointer(types.int32))
words_at = reader_of(types.CPointer(types.int64))


@_intrinsic
def load(_typing: Any, floats: Any, index: Any, lanes: Any) -> Any:
    """The vector that starts at floats[index]. `lanes` must be a constant."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = _VectorType(lanes.literal_value)

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        places = _line_places(builder, arguments[0], arguments[1], vector)
        return pack_array(builder, [builder.load(place, align=4) for place in places])

    return vector(floats, types.int64, lanes), generate


@_intrinsic
def store(_typing: Any, floats: Any, index: Any, vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        places = _line_places(builder, arguments[0], arguments[1], vector)
        for line, place in zip(unpack_tuple(builder, arguments[2]), places, strict=True):
            builder.store(line, place, align=4)

    return types.void(floats, types.int64, vector), generate


@_intrinsic
def prefetch(_typing: Any, pointer: Any, index: Any) -> Any:
    """Starts fetching pointer[index] into the cache. Any address is safe."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        place = builder.bitcast(builder.gep(arguments[0], [arguments[1]]), voidptr_t)
        prototype = ir.FunctionType(ir.VoidType(), [voidptr_t, _INT32, _INT32, _INT32])
        function = get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        builder.call(function, [place, *map(_INT32, (0, 3, 1))])  # to read, kept nearest, as data

    return types.void(pointer, types.int64), generate


def _line_places(builder: Any, floats: Any, index: Any, vector: _VectorType) -> list[Any]:
    first = builder.bitcast(builder.gep(floats, [index]), _LINE.as_pointer())
    return [builder.gep(first, [_INT64(line)]) for line in range(vector.lines)]


def _lanewise(
    on_lines: Callable[..., Any], join: Callable[..., Any] = pack_array, result: Any = None
) -> Callable[..., Any]:
    """An operation on vectors of one length, among which a number stands for itself repeated."""

    def typer(_typing: Any, *operands: Any) -> Any:
        vector = next(kind for kind in operands if isinstance(kind, _VectorType))

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            rows = [
                unpack_tuple(builder, value)
                if kind == vector
                else [_repeat(context, builder, value, kind)] * vector.lines
                for value, kind in zip(unpack_tuple(builder, arguments[0]), operands, strict=True)
            ]
            return join(builder, [on_lines(builder, *lines) for lines in zip(*rows, strict=True)])

        return (result or vector)(types.StarArgTuple.from_types(operands)), generate

    return _intrinsic(typer)


def _repeat(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_LINE(None), number, _INT32(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    prototype = ir.FunctionType(_LINE, [_LINE] * 3)
    function = get_or_insert_function(builder.module, prototype, f"llvm.fmuladd.v{LANES}f32")
    return builder.call(function, [a, b, c])


def _where(relation: str, builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.select(builder.fcmp_ordered(relation, a, b), c, _LINE(None))


def _power_of_two(builder: Any, exponent: Any) -> Any:
    biased = builder.add(builder.fptosi(exponent, _INTEGERS), _INTEGERS(_EXPONENT_BIAS))
    return builder.bitcast(builder.shl(biased, _INTEGERS(_MANTISSA_BITS)), _LINE)


def _as_bits(builder: Any, comparisons: list[Any]) -> Any:
    bits = _INT64(0)
    for line, comparison in enumerate(comparisons):
        part = builder.zext(builder.bitcast(comparison, ir.IntType(LANES)), _INT64)
        bits = builder.or_(bits, builder.shl(part, _INT64(LANES * line)))
    return bits


def _sum_by_halves(builder: Any, lines: list[Any]) -> Any:
    [line] = lines
    for half in (8, 4, 2, 1):
        partners = _INTEGERS([lane ^ half for lane in range(LANES)])
        line = builder.fadd(line, builder.shuffle_vector(line, line, partners))
    return builder.extract_element(line, _INT32(0))


add = _lanewise(lambda builder, a, b: builder.fadd(a, b))
subtract = _lanewise(lambda builder, a, b: builder.fsub(a, b))
multiply = _lanewise(lambda builder, a, b: builder.fmul(a, b))
divide = _lanewise(lambda builder, a, b: builder.fdiv(a, b))
multiply_add = _lanewise(_multiply_add)  # a * b + c, in one instruction where the CPU has one.
# These two give `b` where either is NaN.
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
# These two give `c` where `a` compares so with `b`, and 0 elsewhere.
where_equal = _lanewise(partial(_where, "=="))
where_greater = _lanewise(partial(_where, ">"))
power_of_two = _lanewise(_power_of_two)  # Of whole numbers from -126 to 127.
sum_of_lanes = _lanewise(lambda _builder, a: a, _sum_by_halves, types.float32)  # Of one line.
# One bit for each of up to 64 lanes, the first lowest.
differing_lanes = _lanewise(
    lambda builder, a, b: builder.fcmp_unordered("!=", a, b), _as_bits, types.int64
)
