import warnings
from typing import Any

import click

from chesseval.cli._output import emit, json_option

_BOUNDS = {"upper": "at most {elo_high}", "lower": "at least {elo_low}", "open": "unknown"}


@click.command()
@click.argument("files", metavar="FILE.pgn...", nargs=-1, required=True)
@click.option("--anchor", type=(str, float), metavar="PLAYER ELO", help="Fix one player's rating.")
@json_option
def command(files: tuple[str, ...], anchor: tuple[str, float] | None, as_json: bool) -> None:
    """Rate everyone in a PGN of results, with 95% intervals.

    Without --anchor, calibrated opponents among them put everyone on the study's scale. If there
    are none, the ladder's anchor is 1800 if it played, and otherwise the mean is 0.
    """
    import pandas as pd

    from chesseval.arena.evidence import from_files
    from chesseval.arena.rating import calibrated_among, rate_evidence, rate_on_scale
    from chesseval.arena.rungs import ANCHOR, ANCHOR_ELO

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
        games, roster = evidence = from_files(files)
        if anchor is None and len(calibrated := calibrated_among(roster)):
            ratings = rate_on_scale(games, calibrated)
            fixed = (f"{name} is {elo:.0f}" for name, elo in calibrated["elo"].items())
            origin = f"on the study's scale, where {', '.join(fixed)}"
        else:
            if anchor is None and len(roster.answering_to(ANCHOR.name)) == 1:
                anchor = ANCHOR.name, ANCHOR_ELO
            ratings = rate_evidence(evidence, anchor)
            origin = (
                f"{roster.anchor(anchor[0])} is {anchor[1]:g}" if anchor else "the mean rating is 0"
            )

    rows = ratings.to_dict("records")
    shown = ["player", "games", "wins", "draws", "losses", "elo", "elo_low", "elo_high"]
    shown += ["group"] if ratings["group"].any() else []
    lines = [
        pd.DataFrame(row | _written_rating(row) for row in rows)[shown].to_string(index=False),
        f"{len(games)} games, {games['pair'].count()} of them in pairs; {origin}.",
    ]
    if any(row["bound"] for row in rows):
        lines.append("A rating that rests on a clean sweep is at best a bound, and is given so.")
    emit(rows, "\n".join(lines), as_json=as_json)


def _written_rating(row: dict[str, Any]) -> dict[str, str]:
    cells = {name: str(round(row[name])) for name in ("elo", "elo_low", "elo_high")}
    if not row["bound"]:
        return cells
    return dict.fromkeys(cells, "-") | {"elo": _BOUNDS[row["bound"]].format_map(cells)}
