from pathlib import Path

import click

from chesseval.cli._output import emit, force_option, json_option


@click.command()
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .tar.gz file."
)
@force_option
@json_option
def command(out: Path, force: bool, as_json: bool) -> None:
    """Pack the current profile's finished reports, with all its weights and games."""
    from chesseval.report.archiving import archive
    from chesseval.study.workspace import Workspace

    units = archive(Workspace(), out, force=force)
    text = f"Wrote {out}, with {units:,} units of the run store."
    emit({"path": str(out), "units": units}, text, as_json=as_json)
