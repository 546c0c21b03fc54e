from dataclasses import asdict

import click

from chesseval.cli._output import emit, json_option


@click.command()
@click.argument("profile")
@json_option
def command(profile: str, as_json: bool) -> None:
    """Go on from the published run of PROFILE, without training or playing it again.

    Its games and its networks' records go into the run store, and its reports to reports/PROFILE/
    where those are missing.
    """
    from chesseval.report.restoring import restore
    from chesseval.study.workspace import Workspace

    done = restore(Workspace.published(profile))
    text = (
        f"Restored {done.games:,} games, the records of {done.networks:,} networks, "
        f"and the reports of {', '.join(done.stages) or 'no stage'}."
    )
    emit(asdict(done), text, as_json=as_json)
