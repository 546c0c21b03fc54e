"""Any function as cached work, also one that is written in a notebook."""

import inspect
import json
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import pandas as pd
from dask.tokenize import tokenize

from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.fingerprint import parse_code, spelled_out
from chesseval.runs.own_code import is_library, own_code


@dataclass(frozen=True)
class Function:
    """A function, with a name for what it does that changes when it, or what it uses, does."""

    call: Callable[..., Any]
    identity: str

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Function":
        if not isinstance(function, FunctionType):
            raise ChessevalError(f"{function!r} is no plain function: give its arguments by name")
        return cls(function, tokenize(_described(function, set())))


def rows_of(
    _folder: Path, *, function: Function, first: Any, arguments: dict[str, Any]
) -> list[dict[str, Any]]:
    """A task."""
    table = as_table(function.call(first, **arguments), function.call.__name__).to_dict("records")
    rows: list[dict[str, Any]] = json.loads(json.dumps(table, default=lambda x: x.tolist()))
    return rows


def as_table(given: Any, name: str) -> pd.DataFrame:
    """From a table, a list of dicts, a dict, or a number, whose column is `name`."""
    if isinstance(given, pd.DataFrame):
        return given.reset_index(drop=not any(given.index.names))
    if isinstance(given, list):
        return pd.DataFrame(given)
    return pd.DataFrame([dict(given) if isinstance(given, dict | pd.Series) else {name: given}])


def _described(value: Any, seen: set[int]) -> Any:
    if isinstance(value, ModuleType):
        return value.__name__, _module(value.__name__)
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [(key, _described(each, seen)) for key, each in items]
    if not isinstance(value, FunctionType | type):
        return value
    if value.__module__ != "__main__" and "<" not in value.__qualname__:
        return value.__qualname__, _module(value.__module__)
    if isinstance(value, type) or id(value) in seen:
        return value if isinstance(value, type) else value.__name__
    seen.add(id(value))
    return _source(value), _described(_used_by(value), seen)


def _module(name: str) -> str | None:
    if name.startswith("chesseval."):
        return behaviour_of(name)
    return None if is_library(name) else own_code(name).key


def _source(function: FunctionType) -> str:
    """A lambda has no source of its own: it gets the lines that it stands in."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError as error:
        raise ChessevalError(f"{function.__name__} must be in a file or a notebook") from error
    if function.__name__ == "<lambda>":
        return f"{source}{list(function.__code__.co_positions())}"
    return spelled_out(parse_code(source))


def _used_by(function: FunctionType) -> dict[str, Any]:
    outside = function.__globals__
    used = {name: outside[name] for name in _names(function.__code__) if name in outside}
    defaults = {"(defaults)": (function.__defaults__, function.__kwdefaults__)}
    return used | dict(inspect.getclosurevars(function).nonlocals) | defaults


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()
