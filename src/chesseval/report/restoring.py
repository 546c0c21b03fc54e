"""Going on from a published run, on a machine that has none of its work."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from chesseval.arena.restoring import restore_pairs
from chesseval.report.stages import read_stages
from chesseval.runs.files import partial_path
from chesseval.study.inputs import write_inputs
from chesseval.study.receipts import restore_receipts
from chesseval.study.records import RECEIPTS, read_bytes, read_games
from chesseval.study.workspace import Workspace


@dataclass(frozen=True)
class Restored:
    games: int  # that the run store lacked
    stages: list[str]  # whose reports were missing
    networks: int  # whose receipts the run store lacked


def restore(study: Workspace) -> Restored:
    """`study` is a published one. Nothing that is in the store or the reports is replaced."""
    folders = sorted({file.parent for file in study.run.rglob("games.pgn*")})
    tables = (read_games(folder) for folder in folders)
    games = sum(restore_pairs(study.store, table) for table in tables)
    receipts = sorted(study.run.rglob(RECEIPTS))
    networks = sum(restore_receipts(study.store, file.parent) for file in receipts)
    reports, stages = study.root / "reports" / study.profile, []
    for name, stage in read_stages(study.run, study.profile).items():
        if not any((reports / path).exists() for path in stage.outputs):
            stages.append(name)
            for path in stage.outputs:
                if (source := study.run / path).exists():
                    with partial_path(reports) as draft:
                        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, draft)
                        _unpack_games(draft)
                        draft.rename(reports / path)
    write_inputs(study, reports)  # so that a stage can run by itself
    return Restored(games, stages, networks)


def _unpack_games(folder: Path) -> None:
    """The stages depend on these files by the names that a run gives them."""
    for file in list(folder.rglob("games.*.xz")):
        plain = file.with_suffix("")
        plain.write_bytes(read_bytes(plain))
        file.unlink()
