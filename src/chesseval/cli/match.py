import math
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from chesseval.cli._output import emit, force_option, json_option
from chesseval.cli._playing import SearchName, sprt_option

_DEFAULT_NODES = 5000
_FAULTS_SHOWN = 10
_File = click.Path(dir_okay=False, path_type=Path)


def _parse_clock(_context: Any, _option: Any, text: str | None) -> tuple[float | None, float]:
    if text is None:
        return None, 0.0
    base, _, added = text.partition("+")
    try:
        seconds, increment = float(base), float(added or 0)
    except ValueError:
        seconds = increment = math.nan
    if not (0 < seconds < 1e6 and 0 <= increment < 1e6):
        raise click.BadParameter(f"{text!r} is not seconds and an increment, such as 10+0.1")
    return seconds, increment


@click.command()
@click.argument("players", metavar="PLAYER PLAYER", nargs=2)
@click.option(
    "--games", type=click.IntRange(1), default=100, show_default=True, help="Two to an opening."
)
@click.option(
    "--nodes",
    type=click.IntRange(1, 10**12),
    help=f"For a move.  [default: {_DEFAULT_NODES} without a clock]",
)
@click.option(
    "--second-nodes", type=click.IntRange(1, 10**12), help="Another limit for the second player."
)
@click.option(
    "--search",
    type=SearchName,
    help="For trained models.  [default: selective if one is the champion, else their own]",
)
@click.option("--second-search", type=SearchName, help="Another search for the second player.")
@click.option(
    "--clock", metavar="S+I", callback=_parse_clock, help="Seconds for a game, plus so many a move."
)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--pgn", type=_File, help="Write the games here.")
@click.option(
    "--book", type=_File, help="PGN or EPD openings.  [default: from the synthetic corpus]"
)
@click.option("--adjudicate", is_flag=True, help="End games that both players see as decided.")
@sprt_option
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    help="Seconds before a silent engine forfeits.",
)
@click.option("--workers", type=click.IntRange(1), help="Processes.  [default: one to a core]")
@click.option("--stockfish", metavar="PATH", help="The Stockfish to use.")
@force_option
@json_option
def command(
    *,
    players: tuple[str, str],
    games: int,
    nodes: int | None,
    second_nodes: int | None,
    search: str | None,
    second_search: str | None,
    clock: tuple[float | None, float],
    seed: int,
    pgn: Path | None,
    book: Path | None,
    adjudicate: bool,
    sprt: tuple[float, float] | None,
    timeout: float | None,
    workers: int | None,
    stockfish: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Play a match, and give the result for the first player.

    A PLAYER is a model (a path, a shipped name, PROFILE/VARIANT or `material`), `stockfish` at
    full strength, `stockfish:1800` at any level, `stockfish:1800:native` with its own limiter, or
    `uci:COMMAND`. That may set options: 'uci:./engine option.Hash=64 option.Threads=2'.
    """
    from chesseval.arena.contract import Limit
    from chesseval.arena.match import Match
    from chesseval.arena.own_games import is_one_match
    from chesseval.arena.referee import Adjudication
    from chesseval.arena.stockfish import find_stockfish
    from chesseval.runs.executors import open_executor
    from chesseval.runs.outputs import OutputFile
    from chesseval.stats.sprt import Sprt

    test = Sprt(*sprt) if sprt else None
    if timeout and math.isnan(timeout):
        raise click.UsageError("--timeout must be a number of seconds.")
    seconds, increment = clock
    nodes = nodes or (None if seconds else _DEFAULT_NODES)
    limits = [
        Limit(nodes=n, seconds=seconds, increment=increment) for n in (nodes, second_nodes or nodes)
    ]
    match = Match(
        players,
        limits,
        games=games,
        seed=seed,
        book=book,
        stockfish=lambda: find_stockfish(stockfish),
        searches=(search, second_search or search),
        adjudication=Adjudication() if adjudicate else None,
        timeout=timeout,
        sprt=test,
    )

    def announce(draft: Path) -> None:
        click.echo(f"Games are kept in {draft} until the match ends and replaces {pgn}.", err=True)

    file = None
    with ExitStack() as stack:
        if pgn:
            output = OutputFile(pgn, "`chesseval match`", is_one_match, match.files_read(), force)
            file = stack.enter_context(output.growing(announce))
        executor = stack.enter_context(open_executor(workers=workers))
        for _, texts in stack.enter_context(closing(match.play(executor))):
            if file:
                file.write("".join(texts).encode())
                file.flush()
    result = match.result()
    emit(result, _text(result), as_json=as_json)


def _text(result: dict[str, Any]) -> str:
    elo, low, high = (round(result[f"elo_diff{end}"]) for end in ("", "_low", "_high"))
    difference = f"{elo:+d}, 95% interval {low:+d} to {high:+d}"
    if result["games"] in (result["wins"], result["losses"]):
        bound = f"at least {low:+d}" if result["wins"] else f"at most {high:+d}"
        difference = f"{bound}: a clean sweep gives only a bound"
    lines = [
        f"{name}: {'; '.join(settings.values())}"
        for name, settings in zip(result["players"], result["settings"], strict=True)
    ]
    lines += [
        "{players[0]} against {players[1]}: +{wins} ={draws} -{losses}".format_map(result),
        f"Elo difference {difference}",
        "Endings: " + ", ".join(f"{how} {count}" for how, count in result["terminations"].items()),
    ]
    if sprt := result.get("sprt"):
        verdict = f"{sprt['accepted']} accepted" if sprt["accepted"] else "undecided"
        lines.append(
            "SPRT: {}, LLR {:.2f} ({:.2f}, {:.2f})".format(verdict, sprt["llr"], *sprt["bounds"])
        )
        if not sprt["accepted"]:
            lines[-1] += ". Allow it more --games."
    if faults := result["faults"]:
        lines.append(f"Faults: {len(faults)}")
        lines += ["  game {game}: {player} {fault}".format_map(f) for f in faults[:_FAULTS_SHOWN]]
    return "\n".join(lines)
