"""The recipes of chapters 2 to 5: each network is trained, and then scored as a classifier."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from chesseval.arena.contract import Limit
from chesseval.arena.player import Player
from chesseval.inference.loading import load_model, shipped_networks
from chesseval.inference.model import Model
from chesseval.inference.network import Network
from chesseval.networks.architecture import Settings
from chesseval.networks.plugins import find_plugins_in
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.runs.units import Unit
from chesseval.study.columns import OF_THE_LAST, RECORD_COLUMNS
from chesseval.study.controls import control_task
from chesseval.study.corpora import open_corpus
from chesseval.study.matches import Entry, are_played
from chesseval.study.mistakes import require_one_of, require_plugin
from chesseval.study.opponents import opponents_at_share
from chesseval.study.params import check_own_model, check_size, check_start
from chesseval.study.receipts import Receipt, control_unit, find_receipt, receipt_unit
from chesseval.study.records import Row
from chesseval.study.scoring import Examination, scoring_task
from chesseval.study.sections import Fixed
from chesseval.study.trained import Trained, TrainedModel, turns_among
from chesseval.study.training_task import (
    AVERAGED,
    KERAS_OUTPUTS,
    LAST,
    LATE_FILES,
    trained_model,
    training_task,
    with_late_checkpoints,
)
from chesseval.study.variants import CONTROLS, SHIPPED, Variant
from chesseval.study.workspace import Workspace

_NO_FACTS = {name: None for name in RECORD_COLUMNS["networks"] if name not in ("variant", "seed")}


class Control(Fixed):
    name: str


class Shipped(Fixed):
    name: str


def recipes(study: Workspace) -> dict[str, Settings]:
    shipped = {shown: Shipped(name=name) for shown, name in SHIPPED.items()}
    return {**study.params.variants(), **shipped, **{n: Control(name=n) for n in CONTROLS}}


def train(
    study: Workspace, recipe: Any, seed: int, *, name: str, restored: bool = False
) -> Steps[Trained]:
    """With `restored`, a receipt will do for a network whose games are all played."""
    if isinstance(recipe, Control):
        return _control(study, recipe.name)
    if isinstance(recipe, Shipped):
        return _shipped(study, shipped_networks()[recipe.name])
    return _network(study, recipe, seed, name, restored)


def training_of(study: Workspace, name: str, variant: Variant, seed: int) -> Task:
    parent = None
    if variant.start_from:
        known = study.params.variants()
        require_one_of(f"{name}.start_from", variant.start_from, known)
        check_start(name, variant, known[variant.start_from])
        parent = training_of(study, variant.start_from, known[variant.start_from], seed)
    study.params.check_corpus(name, variant)
    task = training_task(
        study.store,
        variant,
        seed=seed,
        training=(open_corpus(study, study.corpus_name(variant)), study.training_sample(variant)),
        validation=(open_corpus(study, study.scale.corpus), study.validation_sample),
        parent=parent,
        curve_positions=variant.curve_positions,
        root=study.root,
        label=f"{name}, seed {seed}",
    )
    return with_late_checkpoints(task) if study.scale.late_checkpoints else task


def with_ancestors(training: Task) -> list[Task]:
    return [training, *(each for parent in training.needs for each in with_ancestors(parent))]


def examination_of(study: Workspace) -> Examination:
    return Examination(
        games=open_corpus(study, study.scale.corpus),
        sample=study.validation_sample,
        draw_window=study.params.scoring.draw_window,
        custom_metrics=study.params.scoring.metrics,
        root=study.root,
    )


def sufficient_receipt(
    study: Workspace, name: str, variant: Variant, training: Task
) -> Receipt | None:
    """For a network that the store lacks, if it has its metrics and its games."""
    if training.folder.exists():
        return None
    if not (receipt := find_receipt(study.store, _receipt_unit(study, training))):
        return None
    limits, games = variant.node_limits(study.scale.nodes), study.scale.games
    if name not in study.params.variants():
        limits = [study.scale.nodes]
        games = min((e.games for e in study.experiments() if name in e.recipes), default=games)
    return receipt if has_games(study, receipt.models(training.folder), limits, games) else None


def has_games(study: Workspace, models: dict[str, Model], limits: list[int], games: int) -> bool:
    entries = [
        Entry(
            str(nodes),
            tuple(Player(models[name], limit=Limit(nodes=nodes)) for name in turns_among(models)),
            opponents_at_share(study, nodes),
        )
        for nodes in limits
    ]
    return are_played(study, entries, games)


def models_of(study: Workspace, training: Task) -> dict[str, Model]:
    """By name, the networks of a finished training that the profile uses."""
    folder, plugin = training.folder, training.arguments["recipe"].model
    has_late = study.scale.late_checkpoints and (folder / LATE_FILES[AVERAGED]).exists()
    names = LATE_FILES if has_late else [LAST]
    return {name: load_model(folder / LATE_FILES[name]).with_plugin(plugin) for name in names}


def examine(study: Workspace, training: Task) -> Steps[tuple[Receipt, dict[str, Model]]]:
    """Scores a finished training, in its own store. Also gives its networks by name."""
    models = models_of(study, training)
    *earlier, last = (models[name] for name in turns_among(models))
    score = partial(scoring_task, training.store, last, examination_of(study))
    tasks = [score(training.folder / KERAS_OUTPUTS), *([score(earlier=earlier)] if earlier else [])]
    yield tasks
    metrics = tasks[0].result()
    if earlier:
        metrics |= {f"last_{key}": metrics.get(key) for key in OF_THE_LAST} | tasks[1].result()
    digests = {name: model.digest for name, model in models.items()}
    return Receipt(digests.pop(LAST), training.result(), metrics, digests), models


def scores(study: Workspace, network: TrainedModel) -> Steps[Row]:
    """For `Study.measure`: the metrics of one set of weights, on all the validation positions."""
    yield [task := scoring_task(study.store, network.model, examination_of(study))]
    return dict(task.result())


def facts_of(record: dict[str, Any]) -> Row:
    """What the tables take from the record of a training."""
    return {
        **{key: record.get(key) for key in ("parameters", "train_games", "train_positions")},
        "epochs": len(record["history"]),
        "training_accuracy": record["history"][-1].get("training_accuracy"),
    }


def _network(
    study: Workspace, variant: Variant, seed: int, name: str, restored: bool
) -> Steps[Trained]:
    for key, path in variant.plugins.items():
        require_plugin(f"{name}.{key}", path)
    check_own_model(name, variant, study.params.baseline)
    check_size(name, variant)
    training, examination = training_of(study, name, variant, seed), examination_of(study)
    receipt = sufficient_receipt(study, name, variant, training) if restored else None
    yield [] if receipt else [training]
    # A parent is trained for its child's sake, and from then on its weights speak for it.
    if receipt and not training.folder.exists():
        models = receipt.models(training.folder)
    else:
        receipt, models = yield from examine(study, training)
    chapter = study.params.chapter_of(name) if name in study.params.variants() else None
    facts = {"chapter": chapter, "kind": "network", "unit": training.folder.name}
    record = receipt.record
    return Trained(
        model=models[LAST],
        weights=models,
        facts=_NO_FACTS | facts | facts_of(record) | receipt.metrics,
        tables={"curves": record["history"], "layers": record["layers"] if seed == 1 else []},
        task=training,
        validation=(examination.games, examination.sample),
        keras=partial(_keras_model, study.root, training.folder),
        options={"plugin": variant.model},
        receipt={_receipt_unit(study, training).key: asdict(receipt)},
    )


def _receipt_unit(study: Workspace, training: Task) -> Unit:
    return receipt_unit(training, examination_of(study), late=study.scale.late_checkpoints)


def _shipped(study: Workspace, file: Path) -> Steps[Trained]:
    model, examination = load_model(file), examination_of(study)
    yield [scoring := scoring_task(study.store, model, examination)]
    facts = {"chapter": 2, "kind": "shipped"} | facts_of(Network.load(file).record)
    return Trained(
        model=model,
        facts=_NO_FACTS | facts | scoring.result(),
        validation=(examination.games, examination.sample),
    )


def _control(study: Workspace, name: str) -> Steps[Trained]:
    examination, stockfish = examination_of(study), study.stockfish if name == "stockfish" else None
    sample = study.training_sample(Variant())
    scoring = control_task(study.store, name, sample, examination, stockfish)
    receipt = find_receipt(study.store, unit := control_unit(scoring))
    yield [] if receipt else [scoring]
    receipt = receipt or Receipt("", {}, scoring.result())
    return Trained(
        model=load_model(name) if name == "material" else None,
        facts=_NO_FACTS | {"chapter": 2, "kind": "control", "epochs": 0} | receipt.metrics,
        receipt={unit.key: asdict(receipt)},
        validation=(examination.games, examination.sample),
    )


def _keras_model(root: Path, folder: Path) -> Any:
    find_plugins_in(root)
    return trained_model(folder)
