from pathlib import Path

import click

_File = click.Path(exists=True, dir_okay=False, path_type=Path)
_Folder = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--book", type=_File, required=True, help="PGN or EPD openings.")
@click.option("--out", type=_Folder, required=True, help="A new folder for the results.")
@click.option(
    "--games",
    type=click.IntRange(2),
    default=40,
    show_default=True,
    help="For a match. Costly matches get fewer.",
)
@click.option(
    "--store", type=_Folder, default=".store", show_default=True, help="Keeps finished games."
)
@click.option("--workers", type=click.IntRange(1), help="Processes.  [default: one to a core]")
@click.option("--stockfish", metavar="PATH", help="The Stockfish to use.")
def command(
    *,
    book: Path,
    out: Path,
    games: int,
    store: Path,
    workers: int | None,
    stockfish: str | None,
) -> None:
    """Play the games that fix the rating scale. The package ships the result.

    Writes scale.csv, scale_pairs.csv.xz and games.csv.xz. Under Stockfish 15.1 the fit includes
    the shipped matches between neighbouring opponents.
    """
    import pandas as pd

    from chesseval.arena import calibration
    from chesseval.arena.ladder import Arena
    from chesseval.arena.openings import book_openings
    from chesseval.arena.scale import CALIBRATED, pairs_of, shipped_pairs
    from chesseval.arena.stockfish import find_stockfish
    from chesseval.runs.executors import open_executor
    from chesseval.runs.store import RunStore

    if out.exists():
        raise click.UsageError(f"{out} exists already: name a new folder.")
    engine = find_stockfish(stockfish)
    openings = book_openings(book, len(calibration.MEETINGS) * ((games + 1) // 2), seed=0)
    with open_executor(workers=workers) as executor:
        arena = Arena(engine, openings, RunStore(store.absolute()), executor, seed=0)
        played = pd.concat(calibration.play_calibration(arena, games), ignore_index=True)

    tags = pd.DataFrame(
        {"player": each.name} | each.player(engine).tags for each in calibration.PLAYERS
    )
    tags = tags[["player", "Engine", "Network"]].rename(columns=str.lower)
    earlier = shipped_pairs().query("run != 'calibration'")
    known = earlier[["player", "rung"]].isin(list(tags["player"])).all(axis="columns")
    pooled = earlier[known & (engine.version == CALIBRATED)]
    pairs = pd.concat([pooled, pairs_of(played).assign(run="calibration")], ignore_index=True)
    scale = calibration.fit_scale(calibration.games_of(pairs))

    out.mkdir(parents=True)
    calibration.without_openings(played).to_csv(out / "games.csv.xz", index=False)
    pairs[earlier.columns].to_csv(out / "scale_pairs.csv.xz", index=False)
    scale.merge(tags).to_csv(out / "scale.csv", index=False)
    click.echo(scale.to_string(index=False))
