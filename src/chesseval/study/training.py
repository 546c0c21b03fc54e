"""Training and scoring networks, paying only for those that the store lacks."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from chesseval.inference.loading import shipped_networks
from chesseval.inference.network import Network
from chesseval.runs.tasks import Task, run_tasks
from chesseval.study.controls import control_task
from chesseval.study.corpora import open_corpus
from chesseval.study.mistakes import require_one_of
from chesseval.study.receipts import Receipt, receipt_unit, sufficient_receipts
from chesseval.study.records import Trainings
from chesseval.study.scoring import Examination, scoring_task
from chesseval.study.study import Study
from chesseval.study.training_task import KERAS_OUTPUTS, NETWORK, training_task
from chesseval.study.variants import Variant


@dataclass(frozen=True, kw_only=True)
class Subject:
    """A network that is ready to be scored and to play."""

    variant: str
    seed: int
    kind: str  # "network" or "shipped"
    path: Path
    record: dict[str, Any]
    node_limits: list[int]
    plugin: str | None
    receipt: Receipt | None = None  # With one, there are no weights at `path`.


def train_chapter(study: Study, chapter: int) -> Trainings:
    variants, controls = study.variants(chapter), study.controls(chapter)
    return train_variants(study, variants, controls, shipped=chapter == 2)


def train_variants(
    study: Study,
    variants: Mapping[str, Variant],
    controls: Iterable[str] = (),
    *,
    shipped: bool = False,
) -> Trainings:
    """Trains and scores each variant with each seed. They need not be those of params.yaml."""
    with study.executor() as executor:
        subjects = ready_networks(study, variants, executor, shipped=shipped)
        examination = examination_of(study)
        scorings = {
            subject.path: _scoring(study, subject, examination)
            for subject in subjects
            if not subject.receipt
        }
        rivals = {name: _control(study, name, examination) for name in controls}
        run_tasks(executor, [*rivals.values(), *scorings.values()], label="Scoring")
    receipts = {each.path: each.receipt or _receipt(each, scorings[each.path]) for each in subjects}
    rows = [_describe(study, subject) | receipts[subject.path].metrics for subject in subjects]
    for name, control in rivals.items():
        row = {"variant": name, "seed": 1, "chapter": 2, "kind": "control", "epochs": 0}
        rows.append(row | control.result())
    trained = [subject for subject in subjects if subject.kind == "network"]
    curves = [
        {"variant": subject.variant, "seed": subject.seed, **epoch}
        for subject in trained
        for epoch in subject.record["history"]
    ]
    layers = [
        {"variant": subject.variant, **layer}
        for subject in trained
        if subject.seed == 1
        for layer in subject.record["layers"]
    ]
    keyed = {
        receipt_unit(task, examination).key: asdict(receipts[task.folder / NETWORK])
        for task in training_tasks(study, variants).values()
    }
    return replace(Trainings.from_rows(networks=rows, curves=curves, layers=layers), receipts=keyed)


def ready_networks(
    study: Study, variants: Mapping[str, Variant], executor: Executor, *, shipped: bool = False
) -> list[Subject]:
    """A network for each variant and seed, trained now if need be, and perhaps the shipped ones."""
    tasks = training_tasks(study, variants)
    receipts = sufficient_receipts(study, variants, tasks, examination_of(study))
    needed = [task for entry, task in tasks.items() if entry not in receipts]
    run_tasks(executor, needed, label="Training")
    # A parent is trained for its child's sake, and from then on its weights speak for it.
    receipts = {key: each for key, each in receipts.items() if not tasks[key].folder.exists()}
    subjects = [
        Subject(
            variant=name,
            seed=seed,
            kind="network",
            path=tasks[name, seed].folder / NETWORK,
            receipt=(receipt := receipts.get((name, seed))),
            record=receipt.record if receipt else tasks[name, seed].result(),
            node_limits=variant.node_limits(study.scale.nodes),
            plugin=variant.model,
        )
        for name, variant in variants.items()
        for seed in range(1, study.scale.seeds + 1)
    ]
    return [*subjects, *(_shipped(study) if shipped else [])]


def training_tasks(study: Study, variants: Mapping[str, Variant]) -> dict[tuple[str, int], Task]:
    """A task for each variant and seed, seed by seed. A parent is sought first in `variants`."""
    corpus, known = cache(partial(open_corpus, study)), {**study.params.variants(), **variants}

    def task(name: str, seed: int, children: tuple[str, ...] = ()) -> Task:
        require_one_of("start_from", name, [each for each in known if each not in children])
        variant, parent = known[name], known[name].start_from
        return training_task(
            study.store,
            variant,
            seed=seed,
            training=(corpus(study.corpus_name(variant)), study.training_sample(variant)),
            validation=(corpus(study.scale.corpus), study.validation_sample),
            parent=task(parent, seed, (*children, name)) if parent else None,
            root=study.root,
            label=f"{name}, seed {seed}",
        )

    seeds = range(1, study.scale.seeds + 1)
    return {(name, seed): task(name, seed) for seed in seeds for name in variants}


def examination_of(study: Study) -> Examination:
    return Examination(
        games=open_corpus(study, study.scale.corpus),
        sample=study.validation_sample,
        draw_window=study.params.scoring.draw_window,
        custom_metrics=study.params.scoring.metrics,
        root=study.root,
    )


def facts_of(record: dict[str, Any]) -> dict[str, Any]:
    """What the tables take from the record of a training."""
    return {
        **{key: record.get(key) for key in ("parameters", "train_games", "train_positions")},
        "epochs": len(record["history"]),
        "training_accuracy": record["history"][-1].get("training_accuracy"),
    }


def _shipped(study: Study) -> Iterator[Subject]:
    if nodes := study.scale.shipped_nodes:
        for name, path in shipped_networks().items():
            yield Subject(
                variant=f"{name} (shipped)",
                seed=1,
                kind="shipped",
                path=path,
                record=Network.load(path).record,
                node_limits=[nodes],
                plugin=None,
            )


def _scoring(study: Study, subject: Subject, examination: Examination) -> Task:
    outputs = subject.path.with_name(KERAS_OUTPUTS) if subject.kind == "network" else None
    return scoring_task(study.store, subject.path, examination, subject.plugin, outputs)


def _receipt(subject: Subject, scoring: Task) -> Receipt:
    return Receipt(Network.load(subject.path).digest, subject.record, scoring.result())


def _control(study: Study, name: str, examination: Examination) -> Task:
    stockfish = study.stockfish if name == "stockfish" else None
    sample = study.training_sample(Variant())
    return control_task(study.store, name, sample, examination, stockfish)


def _describe(study: Study, subject: Subject) -> dict[str, Any]:
    row = {"variant": subject.variant, "seed": subject.seed, "chapter": 2, "kind": subject.kind}
    if subject.kind == "network":
        is_listed = subject.variant in study.params.variants()
        row["chapter"] = study.params.chapter_of(subject.variant) if is_listed else None
        row["unit"] = subject.path.parent.name
    return row | facts_of(subject.record)
