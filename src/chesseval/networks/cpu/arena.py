"""Memory for one training step, which the next step uses again."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int32]

_CACHE_LINE = 64  # bytes; a vector that straddles two lines takes twice as long to load


class Arena:
    """New memory costs a page fault for every 4 KB, which is more than most passes over it."""

    def __init__(self) -> None:
        self._buffers: dict[int, NDArray[np.uint8]] = {}
        self._arrays: dict[int, NDArray[Any]] = {}  # last made from each buffer
        self._used = 0

    def clear(self) -> None:
        """All arrays given so far will be overwritten."""
        self._used = 0

    def empty(self, *shape: int, dtype: type = np.float32) -> NDArray[Any]:
        self._used += 1
        array = self._arrays.get(self._used)
        if array is None or array.shape != shape or array.dtype != dtype:
            size, buffer = (
                math.prod(shape) * np.dtype(dtype).itemsize,
                self._buffers.get(self._used),
            )
            if buffer is None or len(buffer) < size:
                buffer = np.empty(size + _CACHE_LINE, np.uint8)
                buffer = self._buffers[self._used] = buffer[-buffer.ctypes.data % _CACHE_LINE :]
            array = self._arrays[self._used] = np.ndarray(shape, dtype, buffer)
        return array

    def zeros(self, *shape: int) -> Floats:
        array = self.empty(*shape)
        array.view(np.uint8).fill(0)  # NumPy fills bytes several times as fast.
        return array

    def copy(self, array: Floats) -> Floats:
        copy = self.empty(*array.shape)
        copy[...] = array
        return copy

    def resized(self, array: Floats, *shape: int) -> Floats:
        """Its last axes cut to these lengths, or filled up with zeros."""
        shape = (*array.shape[: array.ndim - len(shape)], *shape)
        if shape == array.shape and array.flags.c_contiguous:
            return array
        resized, shared = self.zeros(*shape), tuple(map(slice, map(min, shape, array.shape)))
        resized[shared] = array[shared]
        return resized


def rounded_up(count: int, step: int) -> int:
    return -(-count // step) * step
