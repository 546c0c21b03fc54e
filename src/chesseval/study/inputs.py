"""Writing down what DVC cannot see, so that it reruns the stages which depend on it.

The files name no path, so they are the same on any machine with the same inputs.
"""

import hashlib
import json
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from chesseval.errors import ChessevalError
from chesseval.networks.plugins import plugin_code
from chesseval.runs.checksums import checksum
from chesseval.study.corpora import chapters_corpora, companions_corpora, corpora_to_label
from chesseval.study.corpus_sources import describe_source, sources_of
from chesseval.study.experiments import Experiment
from chesseval.study.playing_on import player_of
from chesseval.study.sections import part_of, sections
from chesseval.study.workspace import Workspace

LIBRARIES = ("chess", "keras", "numba", "numpy", "statsmodels", "tensorflow")
_PACKAGE = Path(__file__).parents[1]


def write_inputs(study: Workspace, reports: Path) -> None:
    scale, folder = study.scale, reports / "inputs"
    describers: dict[str, Callable[[], object]] = {
        "corpora": lambda: _corpora(study, [*scale.corpora.values(), *chapters_corpora(study)]),
        "labels": lambda: _corpora(study, corpora_to_label(study)),
        "book": lambda: study.book and describe_source(study, study.book),
        "stockfish": lambda: study.stockfish.version,
        "plugins": lambda: _plugins(study),
    } | {name: partial(_section, study, name) for name in sections()}
    running = {each.name: each for each in study.experiments()}
    for name in study.params.experiments:
        describers[f"experiment-{name}"] = partial(experiment_inputs, study, running.get(name))
    folder.mkdir(parents=True, exist_ok=True)
    for name, describe in describers.items():
        (folder / f"{name}.json").write_text(json.dumps(_if_there(describe), indent=1) + "\n")
    # Every stage depends on this one, so that DVC also checks params.yaml first.
    packages = {"chesseval": _package(study)} | {name: version(name) for name in LIBRARIES}
    if scale.like:  # DVC sees only the keys that the profile spells out.
        theirs = dict(study.params.profiles[scale.like])
        inherited = {key for key, value in scale if value == theirs[key]}
        packages["profile"] = scale.model_dump_json(include=inherited)
    (reports / "checked.txt").write_text("".join(f"{n} {v}\n" for n, v in packages.items()))


def _if_there(describe: Callable[[], object]) -> object:
    """What is missing stops only the stages that need it, and they say why."""
    try:
        return describe()
    except (ChessevalError, OSError):
        return "missing"


def _corpora(study: Workspace, names: Iterable[str]) -> dict[str, object]:
    def sources(name: str) -> object:
        files = [describe_source(study, source) for source in sources_of(study, name)]
        how = study.params.corpora[name].played_on
        return [*files, {"network": player_of(how).model.digest}] if how else files

    return {name: _if_there(partial(sources, name)) for name in names}


def other_inputs(study: Workspace, section: str) -> dict[str, object]:
    """What a section reads beside its corpora."""
    module = part_of(section, "inputs")
    return dict(module.describe(study)) if module and study.runs(section) else {}


def _section(study: Workspace, name: str) -> dict[str, object]:
    corpora = _corpora(study, companions_corpora(study, [name]))
    return {"corpora": corpora} | other_inputs(study, name)


def experiment_inputs(study: Workspace, experiment: Experiment | None) -> dict[str, object]:
    recipes = list(experiment.recipes.values()) if experiment else []
    for recipe in recipes:  # The list grows by those that they start from.
        if recipe.start_from:
            recipes.append(study.params.variants()[recipe.start_from])
    paths = [path for recipe in recipes for path in recipe.plugins.values()]
    # Its notebook may set the comparison's puzzles, even where that study is left out.
    puzzles = experiment and part_of("comparison", "inputs")
    return {
        "corpora": _corpora(study, map(study.corpus_name, recipes)),
        "plugins": _code(paths),
        "puzzles": puzzles and _if_there(partial(puzzles.describe, study)),
    }


def _code(paths: Iterable[str]) -> dict[str, str]:
    return {path.partition(":")[0]: plugin_code(path).key for path in sorted(paths)}


def _plugins(study: Workspace) -> dict[str, str]:
    return _code(path for _, path in study.params.plugins(study.profile))


def _package(study: Workspace) -> str:
    """In a clone DVC watches the source itself, and knows which stages use which parts."""
    if _PACKAGE.resolve() == (study.root / "src" / "chesseval").resolve():
        return "in src/"
    files = sorted(f for f in _PACKAGE.rglob("*") if f.is_file() and "__pycache__" not in f.parts)
    listed = "".join(f"{file.relative_to(_PACKAGE)} {checksum(file)}\n" for file in files)
    return hashlib.sha256(listed.encode()).hexdigest()[:16]
