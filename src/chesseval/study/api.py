"""The study's steps, for a notebook of one's own: load games, train and play."""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from chesseval.arena.contract import Limit
from chesseval.arena.match import play_match
from chesseval.arena.openings import EMBEDDED_CORPUS, book_openings, embedded_openings
from chesseval.arena.pairs import Pair
from chesseval.arena.pgn import format_pair
from chesseval.arena.players import distinct_names, parse_player
from chesseval.arena.stockfish import find_stockfish
from chesseval.data.ingest import ingest
from chesseval.data.positions import Sample
from chesseval.data.selection import Selection
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.networks.fallback import keras_fallback
from chesseval.networks.plugins import find_plugins_in
from chesseval.runs.executors import open_executor
from chesseval.runs.files import replace_atomically
from chesseval.runs.store import RunStore
from chesseval.study.mistakes import checked, require_one_of
from chesseval.study.params import Params, load_params
from chesseval.study.scoring_job import Examination, KerasFallback, ScoringJob
from chesseval.study.study import TEMPLATE, find_root
from chesseval.study.training import facts_of
from chesseval.study.training_job import KERAS_OUTPUTS, NETWORK, TrainingJob
from chesseval.study.variants import Variant


def load_games(*sources: str | Path, store: str | Path, **selection: Any) -> GameStore:
    """Reads PGN or EPD into a game store; without sources, opens the store.

    The source "synthetic" is the corpus that the package embeds. `selection` takes the keys of
    a corpus's selection in params.yaml.
    """
    if not sources:
        if selection:
            raise ChessevalError("a selection applies while reading, so name the sources too")
        return GameStore.open(store)
    files = [EMBEDDED_CORPUS if source == "synthetic" else source for source in sources]
    return ingest(files, Path(store), checked(Selection, selection))


def train(
    variant: str,
    games: GameStore | str | Path,
    out: str | Path,
    *,
    seed: int = 1,
    positions: int | None = None,
    **changes: Any,
) -> dict[str, Any]:
    """Trains a variant of params.yaml, writes the network to `out`, and returns its metrics.

    `changes` take the keys of a variant. `positions` caps the training positions.
    """
    params, root = study_params(), find_root() or Path.cwd()
    settings = _variant(params, variant, changes)
    if not 0 <= seed < 2**32 or (positions is not None and positions < 1):
        raise ChessevalError("seed must lie between 0 and 2**32, and positions be at least 1")
    if Path(out).is_dir():
        raise ChessevalError(f"{out} is a folder: name the network's file, such as network.npz")
    games = games if isinstance(games, GameStore) else GameStore.open(games)
    held_out = params.scoring.held_out
    validation = Sample(part="validation", held_out=held_out)
    training = Sample(
        part="training",
        held_out=held_out,
        positions=positions,
        game_share=settings.game_share,
        draws=settings.draws,
    )
    with replace_atomically(out) as file, tempfile.TemporaryDirectory() as scratch:
        if not os.access(file.parent, os.W_OK) and not file.exists():
            raise ChessevalError(f"cannot write to {Path(out).parent}")
        job = TrainingJob(
            label=variant,
            architecture=settings.architecture,
            fitting=settings.fitting,
            seed=seed,
            training=(games, training),
            validation=(games, validation),
            parent=None,
            store=RunStore(scratch),
            root=root,
        )
        job.run()
        shutil.copyfile(job.folder / NETWORK, file)
        scoring = ScoringJob(
            network=job.folder / NETWORK,
            keras_outputs=job.folder / KERAS_OUTPUTS,
            fallback=KerasFallback(root, settings.model),
            examination=Examination(
                games=games,
                sample=validation,
                draw_window=params.scoring.draw_window,
                custom_metrics=params.scoring.metrics,
                root=root,
            ),
            store=job.store,
        )
        scoring.run()
        return facts_of(job.record()) | scoring.metrics()


def play(
    first: str | Path,
    second: str | Path,
    *,
    games: int = 100,
    nodes: int = 5000,
    seed: int = 0,
    book: str | Path | None = None,
) -> pd.DataFrame:
    """Plays a match between two players, named as for `chesseval match`.

    The table has a row to a game: `white`, `black`, White's `score`, its `pair`, `termination`,
    any `fault`, and the `pgn`.
    """
    if games < 1 or nodes < 1:
        raise ChessevalError("games and nodes must each be at least 1")
    stockfish = cache(lambda: find_stockfish(study_params().machine.stockfish))
    limit, count = Limit(nodes=nodes), (games + 1) // 2
    players = [
        parse_player(str(name), limit, stockfish=stockfish, fallback=keras_fallback)
        for name in (first, second)
    ]
    if book:
        openings = book_openings(book, count, seed=seed)
    else:
        openings = embedded_openings(stockfish(), count, seed=seed)
    names, rows = distinct_names(*players), []
    pairs = [Pair(players[0], players[1], opening, seed, None) for opening in openings]
    with open_executor() as executor:
        for number, (pair, played) in enumerate(play_match(executor, pairs, games), 1):
            texts = format_pair(pair, played, names, event="Match", number=number)
            label = f"{names[0]} v {names[1]}, seed {seed}, opening {number}"
            for game, sides, text in zip(played, (names, names[::-1]), texts, strict=False):
                rows.append((*sides, game.score, label, game.termination, game.fault, text))
    columns = ["white", "black", "score", "pair", "termination", "fault", "pgn"]
    return pd.DataFrame(rows, columns=columns)


def study_params() -> Params:
    """The params.yaml of the study that one is in, or else the package's own."""
    root = find_root()
    find_plugins_in(root or Path.cwd())
    # Any DVC project has a params.yaml, and only a study has this notebook beside it.
    if root is None or not (root / "notebooks" / "ladder.ipynb").exists():
        root = TEMPLATE
    return load_params(root / "params.yaml")


def _variant(params: Params, name: str, changes: dict[str, Any]) -> Variant:
    require_one_of("variant", name, params.variants())
    variant = checked(Variant, params.variants()[name].model_dump() | changes)
    if variant.start_from:
        raise ChessevalError(
            f"{name} starts from the weights of {variant.start_from}, so only `dvc repro` trains it"
        )
    return variant
