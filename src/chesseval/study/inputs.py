"""Writing down what DVC cannot see, so that it reruns the stages which depend on it.

The files name no path, so they are the same on any machine with the same inputs.
"""

import hashlib
import json
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

from chesseval.errors import ChessevalError
from chesseval.networks.plugins import plugin_code
from chesseval.runs.checksums import checksum
from chesseval.study.companions.puzzles import identity_of_puzzles
from chesseval.study.companions.schemas import COMPANIONS
from chesseval.study.corpora import companions_corpora
from chesseval.study.corpus_sources import describe_source, sources_of
from chesseval.study.study import Study

LIBRARIES = ("chess", "keras", "numba", "numpy", "statsmodels", "tensorflow")
_PACKAGE = Path(__file__).parents[1]


def write_inputs(study: Study, reports: Path) -> None:
    scale, folder = study.scale, reports / "inputs"
    describers: dict[str, Callable[[], object]] = {
        "corpora": lambda: _corpora(study, [scale.corpus, scale.engine_corpus]),
        "companions": lambda: _companions(study),
        "book": lambda: study.book and describe_source(study, study.book),
        "stockfish": lambda: study.stockfish.version,
        "plugins": lambda: _plugins(study),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, describe in describers.items():
        (folder / f"{name}.json").write_text(json.dumps(_if_there(describe), indent=1) + "\n")
    # Every stage depends on this one, so that DVC also checks params.yaml first.
    packages = {"chesseval": _package(study)} | {name: version(name) for name in LIBRARIES}
    (reports / "checked.txt").write_text("".join(f"{n} {v}\n" for n, v in packages.items()))


def _if_there(describe: Callable[[], object]) -> object:
    """What is missing stops only the stages that need it, and they say why."""
    try:
        return describe()
    except (ChessevalError, OSError):
        return "missing"


def _corpora(study: Study, names: Iterable[str]) -> dict[str, object]:
    def sources(name: str) -> object:
        return _if_there(lambda: [describe_source(study, s) for s in sources_of(study, name)])

    return {name: sources(name) for name in names}


def _companions(study: Study) -> dict[str, object]:
    solve = any(study.params.runs_companion(study.profile, s) for s in ("comparison", "beyond"))
    return {
        "corpora": _corpora(study, companions_corpora(study, COMPANIONS)),
        "puzzles": identity_of_puzzles(study) if solve else None,
    }


def _plugins(study: Study) -> dict[str, str]:
    named = [path for _, path in study.params.plugins(study.profile)]
    return {path.partition(":")[0]: plugin_code(path).key for path in sorted(named)}


def _package(study: Study) -> str:
    """In a clone DVC watches the source itself, and knows which stages use which parts."""
    if _PACKAGE.resolve() == (study.root / "src" / "chesseval").resolve():
        return "in src/"
    files = sorted(f for f in _PACKAGE.rglob("*") if f.is_file() and "__pycache__" not in f.parts)
    listed = "".join(f"{file.relative_to(_PACKAGE)} {checksum(file)}\n" for file in files)
    return hashlib.sha256(listed.encode()).hexdigest()[:16]
