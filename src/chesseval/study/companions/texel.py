"""Texel tuning as units of the run store, and the records that its chapter is written from."""

from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.match import Tally
from chesseval.arena.pairs import Pair
from chesseval.arena.player import Player
from chesseval.arena.stored_pairs import find_games, play_and_store
from chesseval.runs.executors import run_all
from chesseval.runs.tasks import Task, run_tasks
from chesseval.stats.elo import Z_95, elo_difference
from chesseval.studies.texel import measures
from chesseval.studies.texel.evaluator import TexelEvaluator
from chesseval.studies.texel.examples import Examples, texel_examples
from chesseval.studies.texel.layout import FEATURE_NAMES
from chesseval.studies.texel.settings import TAPERED, TexelSettings
from chesseval.studies.texel.training import WEIGHTS_FILE, texel_tuning
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT, Weights
from chesseval.study.arenas import open_arena
from chesseval.study.companions.entrant import Entrant
from chesseval.study.corpora import open_corpus
from chesseval.study.matches import play_entries
from chesseval.study.records import read_table, write_tables
from chesseval.study.results import count_results, rate_games
from chesseval.study.study import Study

_WORST_POSITIONS = 10
_POSITIONS_FOR_PIECE_VALUES = 10_000
_NEARLY_ZERO = 1e-3  # in logits; a gradient step never lands on zero itself


@dataclass(frozen=True)
class Records:
    """Each table has a row to what its comment names. A `variant` is a model."""

    scale: pd.DataFrame  # the run
    parts: pd.DataFrame  # a part of the positions
    tunings: pd.DataFrame  # a variant, seed and L1 weight; `kept` marks those that the rest use
    epochs: pd.DataFrame  # an epoch
    errors: pd.DataFrame  # a variant, with its `gain` over the tapered model
    weights: pd.DataFrame  # a seed and feature of the tapered model, in centipawns
    pieces: pd.DataFrame  # a main variant, seed, piece and band of phases
    worst: pd.DataFrame  # a position in which a main variant does worse than the other
    matches: pd.DataFrame  # a network and seed, against the tapered model of that seed
    ratings: pd.DataFrame  # a main variant and seed, on the ladder

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(read_table(folder, field.name) for field in fields(cls)))

    def write(self, folder: Path) -> None:
        write_tables(folder, **vars(self))


class _Tuning(NamedTuple):
    variant: str
    seed: int
    task: Task

    @property
    def label(self) -> dict[str, Any]:
        return {"variant": self.variant, "seed": self.seed}

    def weights(self) -> Weights:
        return Weights.load(self.task.folder / WEIGHTS_FILE)

    def evaluator(self) -> TexelEvaluator:
        return TexelEvaluator(self.weights())

    def player(self, limit: Limit) -> AnyPlayer:
        return Player(self.task.folder / WEIGHTS_FILE, limit=limit)


def entrants(study: Study, executor: Executor) -> list[Entrant]:
    """The tapered model and the main CReLU network."""
    tunings = _tune(study, executor, _examples(study), study.settings("texel").main_models)
    return [
        Entrant(
            name=f"texel_{each.variant}", seed=each.seed, search="alpha-beta", player=each.player
        )
        for each in _best(tunings)
    ]


def run(study: Study) -> Records:
    settings: TexelSettings = study.settings("texel")
    examples = _examples(study)
    with study.executor() as executor:
        run_tasks(executor, [examples], label="Quiet positions")
        tunings = _tune(study, executor, examples, list(settings.models))
        kept = _best(tunings)
        main = [each for each in kept if each.variant in settings.main_models]
        matches = _matches(study, executor, kept)
        nodes = study.scale.nodes
        players = {
            (each.variant, each.seed, nodes): each.player(Limit(nodes=nodes)) for each in main
        }
        games = play_entries(study, executor, players, settings.ladder_games)
    entries = games[["variant", "seed", "player"]].drop_duplicates()
    validation = Examples.load(examples.folder, "validation")
    return Records(
        scale=_scale(study),
        parts=pd.DataFrame(examples.result()),
        tunings=pd.DataFrame(
            _describe(each, validation) | {"kept": each in kept} for each in tunings
        ),
        epochs=pd.DataFrame(each.label | row for each in kept for row in each.task.result()),
        errors=_errors(kept, validation),
        weights=pd.concat(_named_weights(each) for each in kept if each.variant == TAPERED),
        pieces=_piece_values(main, validation),
        worst=_worst([each for each in main if each.seed == 1], validation),
        matches=matches,
        ratings=entries.merge(rate_games(study, games)).drop(columns="player"),
    )


def _examples(study: Study) -> Task:
    settings = study.settings("texel")
    arguments = settings.model_dump(include={"positions", "tuning", "quiet_only", "swap_colours"})
    arguments["corpus"] = open_corpus(study, settings.corpus)
    arguments["held_out"] = study.params.scoring.held_out
    return Task(study.store, texel_examples, arguments)


def _tune(study: Study, executor: Executor, examples: Task, variants: list[str]) -> list[_Tuning]:
    settings = study.settings("texel")
    shared = settings.model_dump(include={"learning_rate", "batch_size", "epochs"})

    def task(**own: Any) -> Task:
        return Task(study.store, texel_tuning, {"examples": examples, **shared, **own})

    tunings = [
        _Tuning(variant, seed, task(units=settings.models[variant], l1=l1, seed=seed))
        for variant in variants
        for seed in range(1, study.scale.seeds + 1)
        for l1 in settings.l1
    ]
    run_tasks(executor, [each.task for each in tunings], label="Texel models")
    return tunings


def _best(tunings: list[_Tuning]) -> list[_Tuning]:
    """For each variant and seed, the one whose L1 weight does best on the tuning positions."""
    rivals: dict[tuple[str, int], list[_Tuning]] = {}
    for each in tunings:
        rivals.setdefault((each.variant, each.seed), []).append(each)
    return [
        min(some, key=lambda each: each.task.result()[-1]["tuning_loss"])
        for some in rivals.values()
    ]


def _matches(study: Study, executor: Executor, kept: list[_Tuning]) -> pd.DataFrame:
    games, limit = study.settings("texel").match_games, Limit(nodes=study.scale.nodes)
    arena = open_arena(study, executor, games)
    tapered = {each.seed: each.player(limit) for each in kept if each.variant == TAPERED}
    rows = []
    for network in (each for each in kept if each.variant != TAPERED):
        players = network.player(limit), tapered[network.seed]
        openings = arena.openings[: games // 2]
        pairs = [Pair(*players, opening, arena.seed, arena.adjudication) for opening in openings]
        missing = [pair for pair in pairs if not find_games(study.store, pair)]
        label = f"{network.variant} v {TAPERED}, seed {network.seed}"
        run_all(executor, partial(play_and_store, study.store), missing, label=label)
        tally = Tally((network.variant, TAPERED))
        for pair in pairs:
            tally.add(play_and_store(study.store, pair))
        elo = elo_difference(tally.scores, tally.pair_ids)
        rows.append(
            network.label
            | count_results(tally.scores)
            | _with_ends("elo", elo)
            | {"elo_se": (elo.high - elo.low) / (2 * Z_95), "faults": len(tally.faults)}
        )
    return pd.DataFrame(rows)


def _scale(study: Study) -> pd.DataFrame:
    settings = study.settings("texel")
    row = settings.model_dump(exclude={"l1", "other_units"}) | {
        "profile": study.profile,
        "synthetic": study.params.corpora[settings.corpus].embedded,
        "seeds": study.scale.seeds,
        "nodes": study.scale.nodes,
    }
    return pd.DataFrame([row])


def _describe(tuning: _Tuning, validation: Examples) -> dict[str, Any]:
    last, weights = tuning.task.result()[-1], tuning.weights().flat
    scores = measures.white_scores(tuning.evaluator(), validation.boards)
    return tuning.label | {
        "units": tuning.task.arguments["units"],
        "l1": tuning.task.arguments["l1"],
        "parameters": weights.size,
        "zero_share": np.mean(abs(weights) < _NEARLY_ZERO),
        "training_error": last["training_loss"],
        "tuning_error": last["tuning_loss"],
        "error": measures.squared_errors(scores, validation).mean(),
    }


def _errors(kept: list[_Tuning], validation: Examples) -> pd.DataFrame:
    def errors(variant: str) -> measures.Floats:
        seeds = [each.evaluator() for each in kept if each.variant == variant]
        scores = np.array([measures.white_scores(each, validation.boards) for each in seeds])
        return measures.squared_errors(scores, validation)

    def mean(name: str, values: measures.Floats) -> dict[str, Any]:
        return _with_ends(name, measures.mean_over_games(values, validation.games))

    tapered, rows = errors(TAPERED), []
    for variant in dict.fromkeys(each.variant for each in kept):
        own = errors(variant)
        gain = {} if variant == TAPERED else mean("gain", tapered - own)
        rows.append({"variant": variant} | mean("error", own) | gain)
    return pd.DataFrame(rows)


def _named_weights(tapered: _Tuning) -> pd.DataFrame:
    centipawns = tapered.weights().kernel.astype(float) * CENTIPAWNS_PER_LOGIT
    table = pd.DataFrame(centipawns.round(2), columns=["midgame", "endgame"])
    return table.assign(feature=FEATURE_NAMES, seed=tapered.seed)


def _piece_values(main: list[_Tuning], validation: Examples) -> pd.DataFrame:
    boards = validation.boards[:: 1 + len(validation.boards) // _POSITIONS_FOR_PIECE_VALUES].copy()
    return pd.concat(
        measures.piece_values(each.evaluator(), boards).assign(**each.label) for each in main
    )


def _worst(rivals: list[_Tuning], validation: Examples) -> pd.DataFrame:
    scores = [measures.white_scores(each.evaluator(), validation.boards) for each in rivals]
    return pd.concat(
        measures.worst_positions(own, other, validation, _WORST_POSITIONS).assign(**each.label)
        for each, own, other in zip(rivals, scores, scores[::-1], strict=True)
    )


def _with_ends(name: str, estimate: tuple[float, float, float]) -> dict[str, Any]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
