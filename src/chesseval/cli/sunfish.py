from pathlib import Path

import click

from chesseval.cli._output import emit, json_option


@click.command()
@click.option(
    "--tools",
    type=click.Path(file_okay=False, path_type=Path),
    default=".tools",
    show_default=True,
    help="Where to install it.",
)
@json_option
def command(tools: Path, as_json: bool) -> None:
    """Install Sunfish, an opponent in the study of move triplets, unless it is there already."""
    from chesseval.studies.triplets.sunfish import VERSION, ready_sunfish

    folder = ready_sunfish(tools)
    emit({"path": str(folder), "version": VERSION}, f"{VERSION} is in {folder}", as_json=as_json)
