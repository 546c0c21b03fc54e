from dataclasses import asdict
from pathlib import Path

import click

from chesseval.cli._output import emit, force_option, json_option


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .zip file."
)
@force_option
@json_option
def command(names: tuple[str, ...], out: Path, force: bool, as_json: bool) -> None:
    """Pack the unfinished trainings, for `unpack` on another machine.

    With NAMES, pack all work on those variants and on any that they start from instead: trainings,
    finished or not, scores and games. The name of a companion study stands for its trainings.
    """
    from chesseval.study.packing import pack
    from chesseval.study.workspace import Workspace

    moved = pack(Workspace(), out, names, force=force)
    emit({"path": str(out), **asdict(moved)}, f"Wrote {out}, with {moved}.", as_json=as_json)
