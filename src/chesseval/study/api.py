"""The study's steps, for a notebook of one's own: label games, train, play and rate."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from chesseval.arena.contract import Limit
from chesseval.arena.labelling import Labels
from chesseval.arena.match import Match
from chesseval.arena.openings import EMBEDDED_CORPUS
from chesseval.arena.stockfish import Stockfish, find_stockfish
from chesseval.arena.strength import measure_strength
from chesseval.data.ingest import ingest
from chesseval.data.positions import Positions, Sample, is_held_out
from chesseval.data.selection import Selection
from chesseval.data.store import UNKNOWN_RESULT, GameStore
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_model
from chesseval.inference.network import Network, saved_record
from chesseval.networks.exchange import import_model, network_file
from chesseval.networks.plugins import find_plugins_in, plugin_code
from chesseval.networks.recipe import Recipe
from chesseval.networks.start import Start
from chesseval.runs import executors
from chesseval.runs.outputs import OutputFile
from chesseval.runs.store import RunStore
from chesseval.stats.sprt import Sprt
from chesseval.study.classifiers import facts_of
from chesseval.study.evaluation_error import HeldOutEvaluations
from chesseval.study.finding import find_study
from chesseval.study.labelling import label_sources
from chesseval.study.mistakes import checked, whole_number
from chesseval.study.named_recipes import around_layers_of, named_variant
from chesseval.study.params import Params, load_params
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
    return ingest(_files_of(sources), Path(store), checked(Selection, selection))


def label(
    *sources: str | Path,
    store: str | Path,
    depth: int = 1,
    quiet_only: bool = False,
    workers: int | None = None,
    **selection: Any,
) -> GameStore:
    """As `load_games`, and Stockfish scores every position. No source needs results."""
    labels = checked(Labels, {"depth": depth, "quiet_only": quiet_only})
    chosen, stockfish = checked(Selection, selection), _studys_stockfish()
    return label_sources(_files_of(sources), Path(store), chosen, labels, stockfish, workers)


def train(
    variant: str,
    games: GameStore | str | Path,
    out: str | Path,
    *,
    seed: int = 1,
    start_from: str | Path | None = None,
    keep_layers: bool = False,
    force: bool = False,
    **changes: Any,
) -> dict[str, Any]:
    """Trains any recipe of params.yaml, writes the network to `out`, and returns its metrics.

    `changes` take the keys of a variant, such as `positions`. `start_from` is a network to go on
    from, which has the recipe's layers unless `keep_layers` is set. Without `force`, only a network
    that was trained like this is replaced.
    """
    params, root = study_params(), _plugin_folder()
    if not 0 <= whole_number("seed", seed) < 2**32:
        raise ChessevalError("seed must lie between 0 and 2**32")
    start = None if start_from is None else Start(network_file(start_from), keep_layers)
    if keep_layers:
        if not start:
            raise ChessevalError("to keep a network's layers, name one to start from")
        changes = around_layers_of(Network.load(start.file), changes)
    settings = named_variant(params, variant, changes)
    if settings.start_from and not start:
        raise ChessevalError(
            f"{variant} starts from the weights of {settings.start_from}: name that network with "
            "--from (start_from= in Python)"
        )
    games = games if isinstance(games, GameStore) else GameStore.open(games)
    validation = Sample(part="validation", held_out=params.scoring.held_out)
    training = replace(
        validation, part="training", game_share=settings.game_share, draws=settings.draws
    )
    is_classified = _has_results_to_hold_out(games, validation, settings)
    store = [games.path, games.skipped_log.parent]  # Its data may be linked to from elsewhere.
    inputs = [*store, _params_file(), *_plugin_files(params, settings)]
    inputs += [start.file] if start else []
    output = OutputFile(Path(out), "`chesseval train`", _was_trained, inputs, force)
    examination = Examination(
        games=games,
        sample=validation,
        draw_window=params.scoring.draw_window,
        custom_metrics=params.scoring.metrics,
        root=root,
    )
    with output.whole() as file, tempfile.TemporaryDirectory() as scratch:
        labels = None
        if settings.evaluation_share:
            labels = HeldOutEvaluations(games, validation, settings)
        task = training_task(
            RunStore(scratch),
            settings,
            seed=int(seed),
            training=(games, training),
            validation=(games, validation) if is_classified else None,
            parent=start,
            root=root,
            label=variant,
        )
        task.run()
        network, outputs = task.folder / NETWORK, task.folder / KERAS_OUTPUTS
        file.write(network.read_bytes())
        metrics = facts_of(task.result())
        if is_classified:
            model = load_model(network).with_plugin(settings.model)
            scoring = scoring_task(task.store, model, examination, outputs)
            scoring.run()
            metrics |= scoring.result()
        if labels:
            metrics["evaluation_positions"] = len(labels)
            metrics["evaluation_error"] = labels.error_of(network)
            if start:
                metrics["evaluation_error_before"] = labels.error_of(start.file)
        return metrics


def play(
    first: str | Path,
    second: str | Path,
    *,
    games: int = 100,
    nodes: int = 5000,
    search: str | None = None,
    seed: int = 0,
    book: str | Path | None = None,
    sprt: tuple[float, float] | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Plays a match between two players, named as for `chesseval match`.

    The table has a row to a game: `white`, `black`, White's `score`, its `pair`, `termination`,
    any `fault`, and the `pgn`. Its `attrs` hold the match's result, as the command's JSON does.
    `sprt` gives two differences in Elo, and the match stops once either is accepted.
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
        searches=(search, search),
        sprt=None if sprt is None else Sprt(*sprt),
    )
    names, rows = match.names, []
    with executors.open_executor(workers=workers) as executor:
        for number, (played, texts) in enumerate(match.play(executor), 1):
            pair = f"{names[0]} v {names[1]}, seed {seed}, opening {number}"
            for game, sides, text in zip(played, (names, names[::-1]), texts, strict=False):
                rows.append((*sides, game.score, pair, game.termination, game.fault, text))
    columns = ["white", "black", "score", "pair", "termination", "fault", "pgn"]
    table = pd.DataFrame(rows, columns=columns)
    table.attrs = match.result()
    return table


def strength(
    player: str | Path,
    *,
    nodes: int = 5000,
    games: int = 100,
    search: str | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> dict[str, Any]:
    """A player's `elo`, `elo_low` and `elo_high` on the study's scale, as `chesseval strength`."""
    nodes, games = whole_number("nodes", nodes), whole_number("games", games)
    if nodes < 1:
        raise ChessevalError("nodes must be at least 1")
    engine = _studys_stockfish()
    return measure_strength(
        str(player), engine, nodes=nodes, games=games, seed=seed, workers=workers, search=search
    )


def import_keras(
    file: str | Path,
    out: str | Path,
    *,
    encoding: str,
    scale: float | None = None,
    plugin: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Makes a network of a Keras model that takes that encoding. No code in the file is run.

    A model with one output gives centipawns, or else units of `scale` centipawns. `plugin` is
    the module that defines any layers of the user's own.
    """
    find_plugins_in(_plugin_folder())
    return import_model(
        Path(file), Path(out), encoding=encoding, scale=scale, plugin=plugin, force=force
    )


def study_params() -> Params:
    """The params.yaml of the study that one is in, or else the package's own."""
    find_plugins_in(_plugin_folder())
    return load_params(_params_file())


def _files_of(sources: Sequence[str | Path]) -> list[str | Path]:
    return [EMBEDDED_CORPUS if source == "synthetic" else source for source in sources]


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


def _has_results_to_hold_out(games: GameStore, sample: Sample, recipe: Recipe) -> bool:
    """Refuses games that lack the labels which the recipe learns from."""
    if recipe.evaluation_share and not games.summary["evals"]:
        raise ChessevalError(
            f"this recipe learns from evaluations, and {games.path} has none: make a store with "
            "`chesseval label`, or set evaluation_share to 0"
        )
    if recipe.evaluation_share < 1:
        return bool(Positions(games, sample))
    with_results = games.games[games.games["result"] != UNKNOWN_RESULT]
    return bool(is_held_out(with_results["hash"], sample.held_out).any())
