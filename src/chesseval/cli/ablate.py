"""`chesseval ablate`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from chesseval.cli._output import emit, json_option
from chesseval.cli._playing import sprt_option
from chesseval.engine.features import FEATURE_NAMES, STEP_NAMES
from chesseval.engine.interface import ALPHA_BETA, SELECTIVE

_HEADING = f"{'feature':<22}{'games':>6}{'Elo':>6}  {'95% interval':<14}{'nodes without':>13}"


@click.command()
@click.argument("net")
@click.option(
    "--search", type=click.Choice([ALPHA_BETA, SELECTIVE]), default=ALPHA_BETA, show_default=True
)
@click.option(
    "--feature",
    "features",
    type=click.Choice(FEATURE_NAMES + STEP_NAMES),
    multiple=True,
    help="May be repeated.  [default: all]",
)
@click.option(
    "--games", type=click.IntRange(2), default=1000, show_default=True, help="For a feature."
)
@click.option(
    "--nodes", type=click.IntRange(1, 10**12), default=2000, show_default=True, help="For a move."
)
@sprt_option
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--book",
    type=click.Path(dir_okay=False, path_type=Path),
    help="PGN or EPD openings.  [default: from the synthetic corpus]",
)
@click.option("--workers", type=click.IntRange(1), help="Processes.  [default: one to a core]")
@json_option
def command(
    *,
    net: str,
    search: str,
    features: tuple[str, ...],
    games: int,
    nodes: int,
    sprt: tuple[float, float] | None,
    seed: int,
    book: Path | None,
    workers: int | None,
    as_json: bool,
) -> None:
    """Measure what each feature of the search gains with NET, by self-play.

    Each step of the selective search is added to those before it.
    """
    from chesseval.arena.match import openings_for
    from chesseval.arena.stockfish import find_stockfish
    from chesseval.bench.ablation import ablate
    from chesseval.runs.executors import open_executor
    from chesseval.stats.sprt import Sprt

    test = Sprt(*sprt) if sprt else None
    openings = openings_for(games, book, find_stockfish, seed=seed)
    rows = []
    with open_executor(workers=workers) as executor:
        for gain in ablate(
            executor, net, features, openings, nodes=nodes, search=search, sprt=test
        ):
            row = asdict(gain) | dict(zip(("elo", "elo_low", "elo_high"), gain.elo, strict=True))
            rows.append(row | {"games": gain.wins + gain.draws + gain.losses, "nodes": nodes})
            click.echo(_line(rows[-1]), err=True)
    emit(rows, "\n".join([_HEADING, *map(_line, rows)]), as_json=as_json)


def _line(row: dict[str, Any]) -> str:
    interval = f"{round(row['elo_low']):+d} to {round(row['elo_high']):+d}"
    verdict = f"  {row['accepted']} accepted" if row["accepted"] else ""
    return (
        f"{row['feature']:<22}{row['games']:>6}{round(row['elo']):>+6d}  {interval:<14}"
        f"{row['node_ratio']:>12.2f}×{verdict}"
    )
