"""Any player's rating on the study's scale, in one step."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from chesseval.arena.contract import Limit
from chesseval.arena.ladder import Arena, play_ladder
from chesseval.arena.openings import embedded_openings
from chesseval.arena.players import name_of, parse_players
from chesseval.arena.scale import (
    CALIBRATED,
    STANDARD_LADDER,
    points_of,
    rate_against,
    reference_ladder,
    shipped_scale,
)
from chesseval.arena.stockfish import Stockfish
from chesseval.errors import ChessevalError
from chesseval.runs import executors
from chesseval.runs.store import RunStore


def measure_strength(
    player: str,
    stockfish: Stockfish,
    *,
    nodes: int,
    games: int,
    seed: int,
    workers: int | None,
    search: str | None = None,
) -> dict[str, Any]:
    """By games against opponents near its strength. The result is JSON."""
    if games < 2 or games % 2:
        raise ChessevalError(f"Games are played in pairs, so there cannot be {games} of them.")
    (entrant,) = parse_players(
        [player], [Limit(nodes=nodes)], [search], stockfish=lambda: stockfish
    )
    opponents = STANDARD_LADDER if stockfish.version == CALIBRATED else reference_ladder()
    with TemporaryDirectory() as scratch, executors.open_executor(workers=workers) as executor:
        openings = embedded_openings(stockfish, games // 2, seed=seed)
        arena = Arena(stockfish, openings, RunStore(Path(scratch)), executor, seed)
        played = play_ladder(arena, {name_of(entrant, player): entrant}, opponents, games)

    (rating,) = rate_against(shipped_scale(), played).to_dict("records")
    points = points_of(played).tolist()
    return {
        **rating,
        "nodes": nodes,
        "search": getattr(entrant, "search", None),
        "wins": points.count(1),
        "draws": points.count(0.5),
        "losses": points.count(0),
        "bound": {0: "upper", games: "lower"}.get(sum(points), ""),
        "opponents": played["rung"].value_counts().to_dict(),
        "faults": int((played["fault"] != "").sum()),
        "stockfish": stockfish.version,
    }
