"""Training and scoring a chapter's networks, paying only for those that the store lacks."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from chesseval.inference.loading import shipped_networks
from chesseval.inference.network import Network
from chesseval.runs.executors import run_all
from chesseval.study.controls import ControlJob
from chesseval.study.corpora import open_corpus
from chesseval.study.receipts import Receipt, receipt_unit, sufficient_receipts
from chesseval.study.records import Trainings
from chesseval.study.scoring_job import Examination, ScoringJob
from chesseval.study.study import Study
from chesseval.study.training_job import KERAS_OUTPUTS, NETWORK, TrainingJob
from chesseval.study.variants import Variant

_Job = TrainingJob | ScoringJob | ControlJob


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
    with study.executor() as executor:
        subjects = ready_networks(study, chapter, executor)
        examination = examination_of(study)
        scorings = {
            subject.path: _scoring_job(study, subject, examination)
            for subject in subjects
            if not subject.receipt
        }
        controls = [_control_job(study, name, examination) for name in study.controls(chapter)]
        finish(executor, [*controls, *scorings.values()], "Scoring")
    receipts = {each.path: each.receipt or _receipt(each, scorings[each.path]) for each in subjects}
    rows = [_describe(study, subject) | receipts[subject.path].metrics for subject in subjects]
    for control in controls:
        row = {"variant": control.name, "seed": 1, "chapter": 2, "kind": "control", "epochs": 0}
        rows.append(row | control.metrics())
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
        receipt_unit(job, examination).key: asdict(receipts[job.folder / NETWORK])
        for job in training_jobs(study, study.variants(chapter)).values()
    }
    return replace(Trainings.from_rows(networks=rows, curves=curves, layers=layers), receipts=keyed)


def ready_networks(study: Study, chapter: int, executor: Executor) -> list[Subject]:
    """The chapter's networks, trained now if need be. Chapter 2 also has the shipped ones."""
    variants = study.variants(chapter)
    jobs = training_jobs(study, variants)
    receipts = sufficient_receipts(study, jobs, examination_of(study))
    run_trainings(executor, [job for entry, job in jobs.items() if entry not in receipts])
    # A parent is trained for its child's sake, and from then on its weights speak for it.
    receipts = {entry: each for entry, each in receipts.items() if not jobs[entry].folder.exists()}
    subjects = [
        Subject(
            variant=name,
            seed=seed,
            kind="network",
            path=jobs[name, seed].folder / NETWORK,
            receipt=(receipt := receipts.get((name, seed))),
            record=receipt.record if receipt else jobs[name, seed].record(),
            node_limits=variant.node_limits(study.scale.nodes),
            plugin=variant.model,
        )
        for name, variant in variants.items()
        for seed in range(1, study.scale.seeds + 1)
    ]
    return [*subjects, *(_shipped(study) if chapter == 2 else [])]


def training_jobs(
    study: Study, variants: Mapping[str, Variant]
) -> dict[tuple[str, int], TrainingJob]:
    """A job for each variant and seed, seed by seed."""
    corpus = cache(partial(open_corpus, study))

    def job(name: str, variant: Variant, seed: int) -> TrainingJob:
        parent = variant.start_from
        return TrainingJob(
            label=f"{name}, seed {seed}",
            architecture=variant.architecture,
            fitting=variant.fitting,
            seed=seed,
            training=(corpus(study.corpus_name(variant)), study.training_sample(variant)),
            validation=(corpus(study.scale.corpus), study.validation_sample),
            parent=job(parent, study.params.variants()[parent], seed) if parent else None,
            store=study.store,
            root=study.root,
        )

    seeds = range(1, study.scale.seeds + 1)
    return {(name, seed): job(name, variants[name], seed) for seed in seeds for name in variants}


def run_trainings(executor: Executor, jobs: Iterable[TrainingJob]) -> None:
    jobs = list(jobs)
    if parents := [job.parent for job in jobs if job.parent]:
        run_trainings(executor, [*parents, *(job for job in jobs if not job.parent)])
    finish(executor, jobs, "Training")


def finish(executor: Executor, jobs: Iterable[_Job], label: str) -> None:
    distinct = {job.unit.key: job for job in jobs}.values()
    missing = [job for job in distinct if not job.store.find(job.unit)]
    run_all(executor, run_job, missing, label=label)


def run_job(job: _Job) -> None:
    """A function of this module, so that workers are checked for all the jobs' code."""
    logging.getLogger("tensorflow").addFilter(_is_not_about_retracing)
    if not job.store.find(job.unit):  # Another run on this store may have done it by now.
        job.run()


def _is_not_about_retracing(record: logging.LogRecord) -> bool:
    """TensorFlow suspects a fault when a worker traces often, but each network is a new graph."""
    return "triggered tf.function retracing" not in record.getMessage()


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


def _scoring_job(study: Study, subject: Subject, examination: Examination) -> ScoringJob:
    return ScoringJob(
        network=subject.path,
        keras_outputs=subject.path.with_name(KERAS_OUTPUTS) if subject.kind == "network" else None,
        plugin=subject.plugin,
        examination=examination,
        store=study.store,
    )


def _receipt(subject: Subject, scoring: ScoringJob) -> Receipt:
    return Receipt(Network.load(subject.path).digest, subject.record, scoring.metrics())


def _control_job(study: Study, name: str, examination: Examination) -> ControlJob:
    return ControlJob(
        name=name,
        training=study.training_sample(Variant()),
        stockfish=study.stockfish if name == "stockfish" else None,
        examination=examination,
        store=study.store,
    )


def _describe(study: Study, subject: Subject) -> dict[str, Any]:
    row = {"variant": subject.variant, "seed": subject.seed, "chapter": 2, "kind": subject.kind}
    if subject.kind == "network":
        row["chapter"] = study.params.chapter_of(subject.variant)
        row["unit"] = subject.path.parent.name
    return row | facts_of(subject.record)
