"""Users' own models, encodings, losses and metrics, named as `module:name`."""

import importlib
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from chesseval.errors import ChessevalError
from chesseval.runs.own_code import OwnCode, forget_edited, own_code


def is_import_path(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(r"\w+(\.\w+)*:\w+", text) is not None


def known_or_import_path(name: str, known: Collection[str]) -> str:
    if name not in known and not is_import_path(name):
        raise ValueError(f"should be one of {', '.join(known)}, or your own as module:name")
    return name


def find_plugins_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def load_plugin(path: str) -> Any:
    """As its files are now, also in a kernel or a cluster's worker that outlives an edit."""
    module, name = path.split(":")
    forget_edited(plugin_code(path).modules)
    try:
        return getattr(importlib.import_module(module), name)
    except AttributeError as error:
        raise ChessevalError(f"cannot load {path}: {error}") from error


def plugin_code(path: str) -> OwnCode:
    """All that defines a plugin, which is found but not run."""
    importlib.invalidate_caches()
    try:
        return own_code(path.split(":")[0])
    except ChessevalError as error:
        raise ChessevalError(f"cannot load {path}: {error}") from error
