"""Work in progress as one file, so that a run can go on in another machine's run store."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from chesseval.errors import ChessevalError
from chesseval.inference.network import Network
from chesseval.networks.checkpoints import load_checkpoint
from chesseval.runs.files import partial_path
from chesseval.runs.outputs import OutputFile
from chesseval.runs.store import CHECKPOINT, CHECKPOINTS, MANIFEST, RunStore
from chesseval.runs.tasks import Task
from chesseval.runs.units import Unit
from chesseval.study.choosing import recipes, trainer
from chesseval.study.classifiers import training_of, with_ancestors
from chesseval.study.mistakes import require_one_of
from chesseval.study.sections import Fixed, sections
from chesseval.study.training_task import LATE_FILES
from chesseval.study.workspace import Workspace

_MARK = b"chesseval pack, version 1"
_OF_A_NETWORK = ("scoring", "games", "measure")
_MEMBER = re.compile(rf"({CHECKPOINTS}|\w+/\w\w)/\w{{32}}/[\w.-]+")
_MOST_BYTES = 2**33


@dataclass(frozen=True)
class Moved:
    unfinished: int  # trainings
    finished: int  # trainings, measurements and pairs of games

    def __str__(self) -> str:
        return f"{self.unfinished:,} unfinished trainings and {self.finished:,} cached results"

    @classmethod
    def of(cls, folders: Sequence[Path]) -> "Moved":
        unfinished = sum(folder.parent.name == CHECKPOINTS for folder in folders)
        return cls(unfinished, len(folders) - unfinished)


def pack(study: Workspace, out: Path, names: Sequence[str] = (), *, force: bool = False) -> Moved:
    """Every unfinished training, or else the work on the named variants and companion studies."""
    store = study.store
    with OutputFile(out, "`chesseval pack`", _is_a_pack, [store.root], force).whole() as file:
        if names:
            folders = list(dict.fromkeys(_work_on(study, names)))
        else:
            folders = sorted(
                file.parent for file in store.root.glob(f"{CHECKPOINTS}/*/{CHECKPOINT}")
            )
        if not folders:
            what = f"nothing of {', '.join(names)}" if names else "no unfinished training"
            raise ChessevalError(f"the run store has {what}")
        with zipfile.ZipFile(file, "w") as packed:
            packed.comment = _MARK
            for folder in folders:
                # The checkpoint comes first, so that a running training's other files are no older.
                for each in sorted(folder.iterdir(), key=lambda f: (f.name != CHECKPOINT, f.name)):
                    if not each.name.startswith(".partial-"):
                        undated = zipfile.ZipInfo(each.relative_to(store.root).as_posix())
                        packed.writestr(undated, each.read_bytes(), zipfile.ZIP_DEFLATED)
    return Moved.of(folders)


def unpack(store: RunStore, file: Path) -> Moved:
    """Adds what the store lacks. Of two checkpoints of one training, the later stays."""
    with partial_path(store.root / ".scratch") as draft:
        _extract(file, draft)
        folders = {each.parent for each in draft.rglob("*") if each.is_file()}
        finished_first = sorted(folders, key=lambda each: (each.parent.name == CHECKPOINTS, each))
        added = []
        for folder in finished_first:
            target = store.root / folder.relative_to(draft)
            if _is_news(store, folder, target):
                shutil.rmtree(target, ignore_errors=True)
                target.parent.mkdir(parents=True, exist_ok=True)
                added.append(folder.rename(target))
                if folder.parent.name != CHECKPOINTS:  # The work is no longer unfinished.
                    shutil.rmtree(store.root / CHECKPOINTS / folder.name, ignore_errors=True)
    return Moved.of(added)


def _work_on(study: Workspace, names: Sequence[str]) -> Iterator[Path]:
    uses = [(name, each, study.seeds_of(name)) for name, each in study.params.variants().items()]
    for experiment in study.experiments():
        own = experiment.recipes.items()
        uses += [(name, each, experiment.seeds or study.seeds_of(name)) for name, each in own]
    for name in names:
        require_one_of("variant or study", name, [*(known for known, _, _ in uses), *sections()])
    trainings = [
        training_of(study, name, variant, seed)
        for name, variant, seeds in uses
        if name in names
        for seed in range(1, seeds + 1)
    ]
    yield from (folders := list(_stored(study.store, trainings)))
    yield from _results_of(study.store, folders)
    for section in filter(names.__contains__, sections()):
        yield from _stored(study.store, _trainings_in(study, section))


def _trainings_in(study: Workspace, section: str) -> Iterator[Task]:
    """The tasks of each recipe's first step. Their keys need the corpora, so those are opened."""
    trained = (each for each in recipes(study, section).values() if not isinstance(each, Fixed))
    for recipe in trained:
        for seed in range(1, study.seeds_in(section) + 1):
            yield from next(trainer(section).train(study, recipe, seed))


def _stored(store: RunStore, trainings: Iterable[Task]) -> Iterator[Path]:
    """With those that they start from: a run would train a missing one, and its child anew."""
    for unit in (each.unit for task in trainings for each in with_ancestors(task)):
        if folder := store.find(unit):
            yield folder
        elif (checkpoint := store.checkpoint(unit)).exists():
            yield checkpoint.parent


def _results_of(store: RunStore, trainings: Sequence[Path]) -> Iterator[Path]:
    finished = (folder for folder in trainings if folder.parent.name != CHECKPOINTS)
    files = (folder / name for folder in finished for name in LATE_FILES.values())
    digests = [Network.load(file).digest for file in files if file.exists()]
    for kind in _OF_A_NETWORK if digests else ():
        for manifest in sorted(store.root.glob(f"{kind}/*/*/{MANIFEST}")):
            if any(map(manifest.read_text().__contains__, digests)):
                yield manifest.parent


def _extract(file: Path, folder: Path) -> None:
    if not _is_a_pack(file):
        raise ChessevalError(f"{file} is not a whole file from `chesseval pack` of this release")
    try:
        with zipfile.ZipFile(file) as packed:
            if sum(member.file_size for member in packed.infolist()) > _MOST_BYTES:
                raise ChessevalError(f"{file} unpacks to over {_MOST_BYTES >> 30} GB")
            packed.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ChessevalError(f"{file} is damaged: {error}") from error


def _is_news(store: RunStore, folder: Path, target: Path) -> bool:
    if folder.parent.name != CHECKPOINTS:
        return not store.find(Unit.named(folder.parents[1].name, folder.name))
    if any(store.root.glob(f"*/{folder.name[:2]}/{folder.name}")):
        return False
    return _progress(folder) > _progress(target)


def _progress(folder: Path) -> tuple[int, int]:
    history, _, tally = load_checkpoint(folder / CHECKPOINT)
    return len(history), tally.blocks


def _is_a_pack(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as packed:
            return packed.comment == _MARK and all(map(_MEMBER.fullmatch, packed.namelist()))
    except zipfile.BadZipFile:
        return False
