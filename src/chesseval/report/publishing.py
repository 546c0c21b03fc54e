"""Copying finished stages to reports/published/, which git keeps and DVC never touches."""

import json
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from chesseval.errors import ChessevalError
from chesseval.inference.network import Network
from chesseval.report.folders import rewriting
from chesseval.report.pages.execution import UNITS
from chesseval.report.pages.omitting import is_left_out
from chesseval.report.pages.rendering import render_front, render_run
from chesseval.report.same_settings import require_same_settings
from chesseval.report.shrinking import copy_shrunk
from chesseval.report.stages import Stages, read_stages, write_stages
from chesseval.study.corpora import companions_corpora, read_corpus
from chesseval.study.inputs import LIBRARIES, experiment_inputs, other_inputs, write_inputs
from chesseval.study.mistakes import require_one_of
from chesseval.study.named_networks import WEIGHTS, stored_network, trained_in
from chesseval.study.records import FORMAT_VERSION, read_bytes, stored, unpacked
from chesseval.study.sections import section_of_page
from chesseval.study.survey import identity_of
from chesseval.study.workspace import Workspace

_PROVENANCE = "provenance.json"
_CHECK = "check"  # Its outputs are for DVC alone.


def publish(study: Workspace, names: Sequence[str] = ()) -> Path:
    """The whole run, or else the named stages, which join those that are published already."""
    published = study.root / "reports" / "published" / study.profile
    require_finished(study, names)
    chosen, kept = read_stages(study.root, study.profile), {}
    chosen.pop(_CHECK, None)
    if names:
        named = _named(chosen, names)
        chosen = _with_new_inputs(study, chosen, named, published)
        if added := [name for name in chosen if name not in named]:
            require_finished(study, added)
        earlier = read_stages(published, study.profile)
        kept = {name: stage for name, stage in earlier.items() if name not in (*chosen, _CHECK)}
    require_same_settings(study, kept, published)
    with rewriting(published, lambda file: any(s.makes(file) for s in kept.values())) as draft:
        _copy(chosen, study.reports, draft)
        _require_same_inputs(kept, published, draft)
        if study.scale.published_weights:
            copy_weights(study, published, draft)
        write_stages(draft, kept | chosen)
        render_run(draft, study.profile)
        copy_params(study.root / "params.yaml", draft / "params.yaml")
        before = json.loads((published / _PROVENANCE).read_bytes()) if kept else {}
        provenance = before | _provenance(study)
        provenance["corpora"] = _corpora(study, chosen, before.get("corpora", {}))
        for section in _sections(chosen):
            provenance |= other_inputs(study, section)
        provenance["experiments"] = before.get("experiments", {}) | {
            each.name: experiment_inputs(study, each)
            for each in study.experiments()
            if f"experiment@{each.name}" in chosen
        }
        provenance["stages"] = _commits(before, kept) | dict.fromkeys(chosen, provenance["commit"])
        (draft / _PROVENANCE).write_text(json.dumps(provenance, indent=1) + "\n")
    render_front(published.parent)
    return published


def require_finished(study: Workspace, names: Sequence[str] = ()) -> None:
    write_inputs(study, study.reports)  # as the stage that always runs would
    status = _run(study, sys.executable, "-m", "dvc", "status", "--json", "--", *names)
    if status.returncode:
        raise ChessevalError(f"`dvc status` failed: {status.stderr.strip()}")
    if stale := [name for name in json.loads(status.stdout) if name != _CHECK]:
        raise ChessevalError(
            f"the reports of {study.profile} are missing or out of date ({', '.join(stale)}): "
            "run `dvc repro` first"
        )


def _named(stages: Stages, names: Sequence[str]) -> list[str]:
    """As for DVC, `train` stands for `train@2`, `train@3` and so on."""
    for name in names:
        require_one_of("stage", name, [*stages, *(each.partition("@")[0] for each in stages)])
    return [each for each in stages if each in names or each.partition("@")[0] in names]


def _with_new_inputs(
    study: Workspace, stages: Stages, names: Iterable[str], published: Path
) -> Stages:
    """The named stages, and those whose records they read, unless the same are published."""
    chosen, pending = {}, list(names)
    while pending:
        name = pending.pop()
        chosen[name] = stages[name]
        for path in stages[name].inputs:
            if _records(study.reports / path) != _records(published / path):
                pending += [n for n in stages if stages[n].makes(path) and n not in chosen]
    return {name: stage for name, stage in stages.items() if name in chosen}


def _require_same_inputs(kept: Stages, published: Path, draft: Path) -> None:
    for name, stage in kept.items():
        for path in stage.inputs:
            if _records(published / path) != _records(draft / path):
                raise ChessevalError(
                    f"the published {name} was made from another {path}: publish {name} too"
                )


def _records(path: Path) -> list[bytes]:
    found = path.rglob("*.csv*") if path.is_dir() else [path]
    files = sorted({unpacked(file) for file in found})
    return [read_bytes(file) for file in files if stored(file).is_file()]


def _copy(stages: Stages, source: Path, draft: Path) -> None:
    """As small as may be, since git keeps every version for ever."""
    for path in (source / path for stage in stages.values() for path in stage.outputs):
        if path.suffix in (".html", ".ipynb") and _has_no_page(path.with_suffix(".ipynb")):
            continue
        for file in path.rglob("*") if path.is_dir() else [path]:
            if not file.is_file() or file.name.startswith(".") or file.suffix == ".npz":
                continue
            if file.name == UNITS:
                continue  # It lists what a run store holds, and none is published.
            if file != stored(unpacked(file)):
                continue  # It was restored, and the games were played again.
            target = draft / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            copy_shrunk(file, target)


def _has_no_page(notebook: Path) -> bool:
    return not notebook.exists() or is_left_out(notebook)


def copy_params(source: Path, target: Path) -> None:
    """Without `machine`: its paths and addresses are private, and no result depends on them."""
    yaml = YAML()
    yaml.width = 200
    params = yaml.load(source)
    params.pop("machine", None)
    yaml.dump(params, target)


def copy_weights(study: Workspace, published: Path, draft: Path) -> None:
    """The first seed of each variant of the chapters. A restored one was published before."""
    firsts = trained_in(draft).query("seed == 1 and chapter.notna()").drop_duplicates("variant")
    for variant, digest, key in firsts[["variant", "digest", "unit"]].to_numpy():
        name = Path(WEIGHTS, f"{variant}.npz")
        places = filter(None, (stored_network(study.store, key), published / name))
        found = (f for f in places if f.exists() and Network.load(f).digest.startswith(digest))
        if not (file := next(found, None)):
            raise ChessevalError(f"the run store lacks the weights of {variant}, seed 1")
        (draft / WEIGHTS).mkdir(exist_ok=True)
        shutil.copyfile(file, draft / name)


def _commits(before: dict[str, Any], names: Iterable[str]) -> dict[str, str | None]:
    return {name: before.get("stages", {}).get(name, before["commit"]) for name in names}


def _corpora(study: Workspace, stages: Stages, before: dict[str, Any]) -> dict[str, Any]:
    """The data stage lists the chapters' corpora, and the companions name their own."""
    file = study.reports / "data" / "corpora.json"
    listed = json.loads(file.read_bytes()) if "data" in stages else {}
    names = companions_corpora(study, _sections(stages))
    listed |= {name: identity_of(read_corpus(study, name)) for name in sorted({*names} - {*listed})}
    for name, corpus in listed.items():
        if before.get(name, corpus)["digest"] != corpus["digest"]:
            raise ChessevalError(
                f"the published corpus {name} had other games: use those, or publish the whole run"
            )
    return before | listed


def _sections(stages: Stages) -> list[str]:
    pages = (path.stem for stage in stages.values() for path in stage.outputs)
    return sorted(set(filter(None, map(section_of_page, pages))))


def _provenance(study: Workspace) -> dict[str, Any]:
    changes = _run(study, "git", "diff", "--name-only", "HEAD", "--", ".", ":!reports")
    return {
        "version": FORMAT_VERSION,
        "profile": study.profile,
        "commit": _run(study, "git", "rev-parse", "--verify", "-q", "HEAD").stdout.strip() or None,
        "changed_since_commit": changes.stdout.splitlines(),
        "stockfish": study.stockfish.version,
        "python": platform.python_version(),
        "packages": {name: version(name) for name in ("chesseval", *LIBRARIES)},
    }


def _run(study: Workspace, *command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=study.root, capture_output=True, text=True)
