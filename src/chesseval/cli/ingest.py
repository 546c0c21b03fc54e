"""`chesseval ingest`"""

from pathlib import Path
from typing import Any

import click

from chesseval.cli._output import emit, json_option
from chesseval.errors import ChessevalError


@click.command()
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The store to write.")
@click.option("--min-rating", type=int, help="Of both players.")
@click.option("--max-rating", type=int, help="Of both players.")
@click.option("--min-seconds", type=int, help="Of the time control: base + 40 increments.")
@click.option("--max-seconds", type=int, help="Of the time control: base + 40 increments.")
@click.option(
    "--termination",
    "terminations",
    multiple=True,
    help="Keep games whose Termination tag contains this, such as 'normal'. May be repeated.",
)
@click.option("--min-plies", type=int, help="Of the game's length.")
@click.option("--max-plies", type=int, help="Of the game's length.")
@click.option("--bots/--no-bots", default=True, help="Keep games with a program (the default).")
@click.option("--evals-only", is_flag=True, help="Keep only games with evaluations.")
@click.option("--sample", default=1.0, help="Keep this share of the games, such as 0.1.")
@click.option("--seed", default=0, help="Of the sample.")
@click.option("--max-games", type=int, help="Stop reading once this many are kept.")
@click.option("--downloads", type=Path, metavar="DIR", help="Keep whole downloads here, for reuse.")
@click.option("--workers", type=click.IntRange(min=1), help="Threads; one to a core by default.")
@json_option
def command(
    sources: tuple[str, ...],
    out: Path,
    downloads: Path | None,
    workers: int | None,
    as_json: bool,
    **conditions: Any,
) -> None:
    """Read games into a store for training.

    FILE is PGN, or positions with results or evaluations (EPD, CSV), plain or compressed: a file,
    a folder, a glob, an HTTP(S) address, or - for standard input.
    """
    from pydantic import ValidationError

    from chesseval.data.ingest import ingest, list_counts
    from chesseval.data.selection import Selection

    try:
        selection = Selection(**conditions)
    except ValidationError as error:
        first = error.errors()[0]
        flags = {option.name: option.opts[0] for option in command.params}
        flag = "".join(f"{flags[str(name)]}: " for name in first["loc"][:1])
        raise ChessevalError(flag + first["msg"].removeprefix("Value error, ")) from error

    store = ingest(sources, out, selection, workers=workers, downloads=downloads)
    summary = store.summary
    lines = [
        "Kept {games:,} games, with {plies:,} plies and {evals:,} evaluations.".format(**summary),
        "White won {white_wins:,}, Black {black_wins:,}; {draws:,} were drawn.".format(**summary),
    ]
    if store.without_result:
        lines.append(
            f"{store.without_result:,} are positions with no result, which only recipes that learn "
            "from evaluations alone will use."
        )
    if summary["filtered"]:
        lines.append(f"Not selected: {list_counts(summary['filtered'])}.")
    if summary["skipped"]:
        lines.append(f"Skipped: {list_counts(summary['skipped'])}. See {store.skipped_log}")
    value = {**summary, "without_result": store.without_result, "digest": store.digest}
    value["skipped_log"] = str(store.skipped_log)
    emit(value, "\n".join(lines), as_json=as_json)
