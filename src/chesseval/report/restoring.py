"""Going on from a published run, on a machine that has none of its work."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from chesseval.arena.restoring import restore_pairs
from chesseval.report.stages import read_stages
from chesseval.runs.files import partial_path
from chesseval.study.inputs import write_inputs
from chesseval.study.receipts import restore_receipts
from chesseval.study.records import BULK, RECEIPTS, read_bytes, read_games, unpacked
from chesseval.study.workspace import Workspace


@dataclass(frozen=True)
class Restored:
    games: int  # that the run store lacked
    stages: list[str]  # whose reports were missing
    networks: int  # whose receipts the run store lacked


def restore(study: Workspace) -> Restored:
    """`study` is a published one. Nothing that is in the store or the reports is replaced."""
    tables = (read_games(folder) for folder in _holding(study, "games.pgn"))
    games = sum(restore_pairs(study.store, table) for table in tables)
    networks = sum(restore_receipts(study.store, folder) for folder in _holding(study, RECEIPTS))
    reports, stages = study.root / "reports" / study.profile, []
    for name, stage in read_stages(study.run, study.profile).items():
        if not any((reports / path).exists() for path in stage.outputs):
            stages.append(name)
            for path in stage.outputs:
                if (source := study.run / path).exists():
                    with partial_path(reports) as draft:
                        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, draft)
                        _unpack(draft)
                        draft.rename(reports / path)
    write_inputs(study, reports)  # so that a stage can run by itself
    return Restored(games, stages, networks)


def _holding(study: Workspace, name: str) -> list[Path]:
    """The run's folders that have this file, packed or not."""
    return sorted({file.parent for file in study.run.rglob(f"{name}*")})


def _unpack(folder: Path) -> None:
    """The stages depend on these files by the names that a run gives them."""
    for file in [file for name in BULK for file in folder.rglob(f"{name}.xz")]:
        plain = unpacked(file)
        plain.write_bytes(read_bytes(plain))
        file.unlink()
