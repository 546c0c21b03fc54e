import click

from chesseval.cli._output import emit, json_option


@click.command()
@click.argument("stages", nargs=-1)
@json_option
def command(stages: tuple[str, ...], as_json: bool) -> None:
    """Copy the current profile's finished reports, records and lock file to reports/published/.

    STAGES, such as champion or chapter@4, are added alone, with the records that they read.
    """
    from chesseval.report.publishing import publish
    from chesseval.study.workspace import Workspace

    folder = publish(Workspace(), stages)
    emit({"path": str(folder)}, f"Published {folder}; commit it to share it.", as_json=as_json)
