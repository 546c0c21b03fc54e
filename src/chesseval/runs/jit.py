"""How hot code is compiled, and where the machine code is kept between runs."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from chesseval.runs.caches import cache_folder
from chesseval.runs.fingerprint import code_fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Reference counting is most of the cost of a small function that takes arrays, and code that
# allocates nothing needs none. Wrappers for calls from Python are most of its compile time.
_KERNEL_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compiles a function that allocates nothing and that only compiled code may call.

    Calling it from Python crashes the interpreter: wrap it in a `compiled` function.
    """
    return cast(Function, numba.njit(**_KERNEL_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A `kernel` that is always inlined into its callers."""
    return cast(Function, numba.njit(forceinline=True, **_KERNEL_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """Compiles a function that Python calls. It is cached on disk and releases the GIL."""
    with _cache_for(function) as cache:
        return cast(Function, numba.njit(cache=cache, nogil=True, error_model="numpy")(function))


def c_function(signature: Any, function: Callable[..., Any]) -> Any:
    """Compiles now, or loads from the cache, a function that others call by its `address`."""
    with _cache_for(function) as cache:
        return numba.cfunc(signature, cache=cache, error_model="numpy")(function)


@contextmanager
def _cache_for(function: Callable[..., Any]) -> Iterator[bool]:
    """Yields whether there is a cache. Numba's own choice of one would serve stale code."""
    # Numba notices edits to a function's own file only, so the folder names all that it imports.
    code = code_fingerprint(function.__module__)
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folder = cache_folder(f"numba/{code}", Path(chosen, code) if chosen else None)
    before = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or "")
    try:
        yield folder is not None
    finally:
        numba.config.CACHE_DIR = before
