"""The study's steps, for a notebook of one's own: load games, train and play."""

import os
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from chesseval.arena.contract import Limit
from chesseval.arena.match import Match
from chesseval.arena.openings import EMBEDDED_CORPUS
from chesseval.arena.stockfish import Stockfish, find_stockfish
from chesseval.data.ingest import ingest
from chesseval.data.positions import Sample
from chesseval.data.selection import Selection
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.inference.network import saved_record
from chesseval.networks.plugins import find_plugins_in, plugin_code
from chesseval.runs.executors import open_executor
from chesseval.runs.outputs import OutputFile
from chesseval.runs.store import RunStore
from chesseval.study.classifiers import facts_of
from chesseval.study.finding import find_study
from chesseval.study.mistakes import checked, require_one_of
from chesseval.study.params import Params, check_size, load_params
from chesseval.study.scoring import Examination, scoring_task
from chesseval.study.training_task import KERAS_OUTPUTS, NETWORK, training_task
from chesseval.study.variants import Variant
from chesseval.study.workspace import TEMPLATE, find_root

# What `train` records of a network, and an export of the user's own model does not.
_TRAINING_RECORD = {"architecture", "fitting", "training", "validation", "history"}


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
    force: bool = False,
    **changes: Any,
) -> dict[str, Any]:
    """Trains a variant of params.yaml, writes the network to `out`, and returns its metrics.

    `changes` take the keys of a variant. `positions` caps the training positions. Without
    `force`, only a network that was trained like this is replaced.
    """
    params, root = study_params(), _plugin_folder()
    settings = _variant(params, variant, changes)
    if not 0 <= seed < 2**32 or (positions is not None and positions < 1):
        raise ChessevalError("seed must lie between 0 and 2**32, and positions be at least 1")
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
    store = [games.path, games.skipped_log.parent]  # Its data may be linked to from elsewhere.
    inputs = [*store, _params_file(), *_plugin_files(params, settings)]
    output = OutputFile(Path(out), "`chesseval train`", _was_trained, inputs, force)
    examination = Examination(
        games=games,
        sample=validation,
        draw_window=params.scoring.draw_window,
        custom_metrics=params.scoring.metrics,
        root=root,
    )
    with output.whole() as file, tempfile.TemporaryDirectory() as scratch:
        task = training_task(
            RunStore(scratch),
            settings,
            seed=seed,
            training=(games, training),
            validation=(games, validation),
            root=root,
            label=variant,
        )
        task.run()
        network, outputs = task.folder / NETWORK, task.folder / KERAS_OUTPUTS
        file.write(network.read_bytes())
        scoring = scoring_task(task.store, network, examination, settings.model, outputs)
        scoring.run()
        return facts_of(task.result()) | dict(scoring.result())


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
    match = Match(
        [str(first), str(second)],
        [Limit(nodes=nodes)] * 2,
        games=games,
        seed=seed,
        book=Path(book) if book else None,
        stockfish=_studys_stockfish,
    )
    names, rows = match.names, []
    with open_executor() as executor:
        for number, (played, texts) in enumerate(match.play(executor), 1):
            label = f"{names[0]} v {names[1]}, seed {seed}, opening {number}"
            for game, sides, text in zip(played, (names, names[::-1]), texts, strict=False):
                rows.append((*sides, game.score, label, game.termination, game.fault, text))
    columns = ["white", "black", "score", "pair", "termination", "fault", "pgn"]
    return pd.DataFrame(rows, columns=columns)


def study_params() -> Params:
    """The params.yaml of the study that one is in, or else the package's own."""
    find_plugins_in(_plugin_folder())
    return load_params(_params_file())


def _params_file() -> Path:
    return (find_study() or TEMPLATE) / "params.yaml"


def _plugin_folder() -> Path:
    return find_study() or find_root() or Path.cwd()


def _plugin_files(params: Params, variant: Variant) -> list[Path]:
    named = (*variant.plugins.values(), *params.scoring.metrics.values())
    return [file for path in named for file in plugin_code(path).files]


def _studys_stockfish() -> Stockfish:
    root, named = find_study() or Path.cwd(), study_params().machine.stockfish
    if named and os.sep in named:
        named = str(root / Path(named).expanduser())
    return find_stockfish(named)


def _was_trained(path: Path) -> bool:
    return _TRAINING_RECORD.issubset(saved_record(path) or ())


def _variant(params: Params, name: str, changes: dict[str, Any]) -> Variant:
    require_one_of("variant", name, params.variants())
    variant = checked(Variant, params.variants()[name].model_dump() | changes)
    if variant.start_from:
        raise ChessevalError(
            f"{name} starts from the weights of {variant.start_from}, so only `dvc repro` trains it"
        )
    check_size(params.place_of(name), variant)
    return variant
