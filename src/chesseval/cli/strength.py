from pathlib import Path
from tempfile import TemporaryDirectory

import click

from chesseval.cli._output import emit, json_option

_RATINGS = {
    "": "Elo {elo:.0f}, 95% interval {elo_low:.0f} to {elo_high:.0f}",
    "upper": "Elo at most {elo_high:.0f}: a clean sweep gives only a bound",
    "lower": "Elo at least {elo_low:.0f}: a clean sweep gives only a bound",
}


@click.command()
@click.argument("player")
@click.option(
    "--nodes", type=click.IntRange(1, 10**12), default=5000, show_default=True, help="For a move."
)
@click.option(
    "--games", type=click.IntRange(2), default=100, show_default=True, help="Two to an opening."
)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--workers", type=click.IntRange(1), help="Processes.  [default: one to a core]")
@click.option("--stockfish", metavar="PATH", help="The Stockfish to use.")
@json_option
def command(
    *,
    player: str,
    nodes: int,
    games: int,
    seed: int,
    workers: int | None,
    stockfish: str | None,
    as_json: bool,
) -> None:
    """Rate a player on the study's scale, by games against opponents near its strength.

    PLAYER is any that `chesseval match` takes.
    """
    from chesseval.arena.contract import Limit
    from chesseval.arena.ladder import Arena, play_ladder
    from chesseval.arena.openings import embedded_openings
    from chesseval.arena.players import parse_player
    from chesseval.arena.scale import (
        CALIBRATED,
        STANDARD_LADDER,
        points_of,
        rate_against,
        reference_ladder,
        shipped_scale,
    )
    from chesseval.arena.stockfish import find_stockfish
    from chesseval.runs.executors import open_executor
    from chesseval.runs.store import RunStore

    engine = find_stockfish(stockfish)
    entrant = parse_player(player, Limit(nodes=nodes), stockfish=lambda: engine)
    calibrated = engine.version == CALIBRATED
    opponents = STANDARD_LADDER if calibrated else reference_ladder()
    openings = embedded_openings(engine, games // 2, seed=seed)
    with TemporaryDirectory() as scratch, open_executor(workers=workers) as executor:
        arena = Arena(engine, openings, RunStore(Path(scratch)), executor, seed)
        played = play_ladder(arena, {entrant.name: entrant}, opponents, games)

    (result,) = rate_against(shipped_scale(), played).to_dict("records")
    points = points_of(played).tolist()
    result |= {
        "nodes": nodes,
        "wins": points.count(1),
        "draws": points.count(0.5),
        "losses": points.count(0),
        "bound": {0: "upper", games: "lower"}.get(sum(points), ""),
        "opponents": played["rung"].value_counts().to_dict(),
        "faults": int((played["fault"] != "").sum()),
        "stockfish": engine.version,
    }
    lines = [
        "{player} at {nodes:,} nodes: +{wins} ={draws} -{losses} against ".format_map(result)
        + (engine.version if calibrated else "the reference players"),
        _RATINGS[result["bound"]].format_map(result),
    ]
    if result["faults"]:
        lines.append(f"An engine hung, died or moved illegally in {result['faults']} games.")
    emit(result, "\n".join(lines), as_json=as_json)
