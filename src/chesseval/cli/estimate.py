from dataclasses import asdict

import click

from chesseval.cli._output import emit, json_option


@click.command()
@click.option("--profile", help="Another profile than the one that params.yaml names.")
@json_option
def command(profile: str | None, as_json: bool) -> None:
    """Say how long the study will take here and how much disk it needs, from measured speeds."""
    from chesseval.study.estimate import estimate
    from chesseval.study.workspace import Workspace

    study = Workspace(profile)
    cost = estimate(study)
    text = (
        f"Profile {study.profile}: about {_time(cost.seconds)} on {cost.workers} workers, and "
        f"{cost.disk_bytes / 1e6:,.0f} MB more on disk.\n"
        f"  {cost.trainings:,} trainings to do: {_time(cost.training_seconds)} of one core\n"
        f"  {cost.games:,} games at most: {_time(cost.game_seconds)} of one core\n"
        "That is for chapters 2 to 5. Their controls and reports add a few minutes."
    )
    emit({"profile": study.profile, "seconds": cost.seconds, **asdict(cost)}, text, as_json=as_json)


def _time(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds / 60:.1f} minutes"
