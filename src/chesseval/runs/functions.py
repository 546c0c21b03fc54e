"""Any function as cached work, also one that is written in a notebook."""

import hashlib
import inspect
import json
import marshal
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import pandas as pd
from dask.tokenize import tokenize

from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.fingerprint import imports_in, parse_code, spelled_out
from chesseval.runs.own_code import forget_edited, is_library, own_code


class _OwnModules(set[str]):
    """Unpickling it has a worker drop those of these modules that were edited since it ran them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _afresh, (sorted(self),)


def _afresh(modules: list[str]) -> _OwnModules:
    forget_edited(modules)
    return _OwnModules(modules)


@dataclass(frozen=True)
class Function:
    """A function, with a name for what it does that changes when it, or what it uses, does."""

    modules: _OwnModules  # First, so that it is unpickled before `call` imports them.
    call: Callable[..., Any]
    identity: str

    @classmethod
    def of(cls, function: Callable[..., Any], arguments: Any = None) -> "Function":
        """`arguments` are searched only for the user's modules that a call will run."""
        if not isinstance(function, FunctionType):
            raise ChessevalError(f"{function!r} is no plain function: give its arguments by name")
        walk = _Walk()
        identity = tokenize(walk.described(function))
        walk.described(arguments)
        return cls(walk.modules, function, identity)


def identity_of(value: Any) -> str:
    """Of any argument. It changes with the user's code that the argument would run."""
    return str(tokenize(_Walk().described(value)))


def own_source(function: Callable[..., Any]) -> str | None:
    """A hash of its text, without comments or layout. The package's own functions have none."""
    if isinstance(function, FunctionType) and not str(function.__module__).startswith("chesseval."):
        return hashlib.sha256(_source(function).encode()).hexdigest()[:16]
    return None


def rows_of(
    _folder: Path, *, function: Function, first: Any, arguments: dict[str, Any]
) -> list[dict[str, Any]]:
    """A task."""
    return as_rows(function.call(first, **arguments), function.call.__name__)


def as_rows(given: Any, name: str) -> list[dict[str, Any]]:
    """`as_table`, as JSON."""
    table = as_table(given, name).to_dict("records")
    rows: list[dict[str, Any]] = json.loads(json.dumps(table, default=lambda x: x.tolist()))
    return rows


def as_table(given: Any, name: str) -> pd.DataFrame:
    """From a table, a list of dicts, a dict, or a number, whose column is `name`."""
    if isinstance(given, pd.DataFrame):
        return given.reset_index(drop=not any(given.index.names))
    if isinstance(given, list):
        return pd.DataFrame(given)
    return pd.DataFrame([dict(given) if isinstance(given, dict | pd.Series) else {name: given}])


class _Walk:
    """Through all that a function uses. It notes the user's modules on the way."""

    def __init__(self) -> None:
        self.modules = _OwnModules()
        self._seen: set[int] = set()

    def described(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return value.__name__, self._module(value.__name__)
        if isinstance(value, dict | list | tuple):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            return [(key, self.described(each)) for key, each in items]
        if not isinstance(value, FunctionType | type):
            home = type(value).__module__
            return (value, self._module(home)) if _is_own(home) else value
        if value.__module__ not in ("__main__", None) and "<" not in value.__qualname__:
            name = value if _is_outdated(value) else value.__qualname__
            return name, self._module(value.__module__)
        if isinstance(value, type) or id(value) in self._seen:
            return value if isinstance(value, type) else value.__name__
        self._seen.add(id(value))
        imported = [self._module(name) for name in _imported_by(value) if _is_own(name)]
        return _source(value), self.described(_used_by(value)), *imported

    def _module(self, name: str) -> str | None:
        if name.startswith("chesseval."):
            return behaviour_of(name)
        if is_library(name):
            return None
        code = own_code(name)
        self.modules.update(code.modules)
        return code.key


def _is_own(module: str) -> bool:
    return module not in ("builtins", "__main__") and not is_library(module)


def _is_outdated(value: FunctionType | type) -> bool:
    """Its module was imported again since, so a worker gets this old code and not the file's."""
    current = getattr(sys.modules.get(value.__module__), value.__qualname__, None)
    return current is not value and "." not in value.__qualname__ and _is_own(value.__module__)


def _imported_by(function: FunctionType) -> Iterator[str]:
    """What may be modules: those that it imports itself, and those it reaches as `package.name`."""
    names = list(_names(function.__code__))
    if function.__name__ != "<lambda>":
        yield from imports_in(parse_code(text), "") if (text := _text(function)) else names
    pending = [value for value in _used_by(function).values() if isinstance(value, ModuleType)]
    for package in pending:
        for inner in (sys.modules.get(f"{package.__name__}.{name}") for name in names):
            if inner and inner not in pending:
                pending.append(inner)
                yield inner.__name__


def _text(function: FunctionType) -> str | None:
    """One that was typed at Python's prompt has none."""
    with suppress(OSError):
        return textwrap.dedent(inspect.getsource(function))
    return None


def _source(function: FunctionType) -> str:
    """A lambda has no source of its own: it gets the lines that it stands in."""
    if (source := _text(function)) is None:
        return marshal.dumps(function.__code__).hex()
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
