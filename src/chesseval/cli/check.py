import click


@click.command()
def command() -> None:
    """Check params.yaml, and note the corpora, book, Stockfish and packages for DVC to watch."""
    from chesseval.study.inputs import write_inputs
    from chesseval.study.workspace import Workspace

    study = Workspace()
    write_inputs(study, study.reports)
    click.echo(f"params.yaml is valid; the profile is {study.profile}.")
