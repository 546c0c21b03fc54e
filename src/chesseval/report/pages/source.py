"""Definitions, shown from their source so that a page cannot drift from the code."""

import ast
import inspect
import re
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent
from typing import Any

from IPython.display import display
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from chesseval.errors import ChessevalError

_UNCOLOURED = re.compile(r'<span class="[npow]">([^<]*)</span>')  # names, signs and spaces


def show_source(*definitions: Any) -> None:
    """Shows functions and classes, each given as itself or as "module:name".

    The second form does not import the module, and also finds constants and "Class.method".
    """
    source = "\n\n\n".join(map(source_of, definitions))
    display({"text/html": highlighted(source), "text/plain": source}, raw=True)


def highlighted(source: str) -> str:
    """As HTML, which takes its colours from the page's theme or from Jupyter's."""
    return _UNCOLOURED.sub(r"\1", highlight(source, PythonLexer(), HtmlFormatter()))


def source_of(definition: Any) -> str:
    if not isinstance(definition, str):
        return dedent(inspect.getsource(definition)).rstrip()
    module, _, name = definition.partition(":")
    try:
        spec = find_spec(module)
    except (ImportError, ValueError):
        spec = None
    if spec is None or not spec.has_location or not name:
        raise ChessevalError(f"{definition!r} is not the 'module:name' of a module that is found.")
    text = Path(str(spec.origin)).read_text(encoding="utf-8")
    node: Any = ast.parse(text)
    for part in name.split("."):
        node = next((each for each in getattr(node, "body", []) if part in _names(each)), None)
        if node is None:
            raise ChessevalError(f"{module} does not define {name}.")
    start = min(each.lineno for each in (node, *getattr(node, "decorator_list", [])))
    return dedent("\n".join(text.split("\n")[start - 1 : node.end_lineno]))


def _names(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
    return []
