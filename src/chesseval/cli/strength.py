import click

from chesseval.cli._output import emit, json_option
from chesseval.cli._playing import SearchName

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
@click.option(
    "--search",
    type=SearchName,
    help="For a trained model.  [default: selective for the champion, else its own]",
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
    search: str | None,
    seed: int,
    workers: int | None,
    stockfish: str | None,
    as_json: bool,
) -> None:
    """Rate a player on the study's scale, by games against opponents near its strength.

    PLAYER is any that `chesseval match` takes.
    """
    from chesseval.arena.scale import CALIBRATED
    from chesseval.arena.stockfish import find_stockfish
    from chesseval.arena.strength import measure_strength

    engine = find_stockfish(stockfish)
    result = measure_strength(
        player, engine, nodes=nodes, games=games, seed=seed, workers=workers, search=search
    )
    by = f" by {result['search']} search" if result["search"] else ""
    lines = [
        f"{result['player']}{by} at {nodes:,} nodes: "
        + "+{wins} ={draws} -{losses} against ".format_map(result)
        + (engine.version if engine.version == CALIBRATED else "the reference players"),
        _RATINGS[result["bound"]].format_map(result),
    ]
    if result["faults"]:
        lines.append(f"An engine hung, died or moved illegally in {result['faults']} games.")
    emit(result, "\n".join(lines), as_json=as_json)
