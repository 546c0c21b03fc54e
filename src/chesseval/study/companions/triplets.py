"""The study of move triplets: its networks, their measurements and games, and its records."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.pairs import Pair
from chesseval.arena.player import Player
from chesseval.arena.stored_pairs import play_and_store
from chesseval.data.positions import Sample
from chesseval.runs.executors import run_all
from chesseval.runs.tasks import Task, run_tasks
from chesseval.studies.triplets.ranking import draw_examples, rank_played_moves
from chesseval.studies.triplets.searching import count_nodes, count_sunfish_nodes, time_networks
from chesseval.studies.triplets.settings import Triplets
from chesseval.studies.triplets.sunfish import VERSION, SunfishPlayer, ready_sunfish
from chesseval.studies.triplets.training import NETWORK, train_on_triplets
from chesseval.study.arenas import open_arena
from chesseval.study.companions.entrant import Entrant
from chesseval.study.corpora import open_corpus
from chesseval.study.matches import Entry, play_entries
from chesseval.study.records import read_table, write_tables
from chesseval.study.results import rate_games
from chesseval.study.study import Study

MAIN, SMALL, STRONG, SUNFISH = "triplets", "triplets_small", "triplets_strong", "Sunfish"
SMALL_IN_TIME, MTDF = f"{SMALL}, equal time", f"{MAIN}, MTD(f)"

_Trainings = dict[tuple[str, int], Task]  # by variant and seed


@dataclass(frozen=True)
class Records:
    scale: pd.DataFrame  # one row: the settings
    models: pd.DataFrame  # a row to a variant and seed
    losses: pd.DataFrame  # a row to an epoch of each
    shares: pd.DataFrame  # a row to a network or control, and the corpus whose moves it ranks
    examples: pd.DataFrame
    speeds: pd.DataFrame  # a row to a seed
    searches: pd.DataFrame  # a row to a seed, set of features and position
    sunfish_nodes: pd.DataFrame  # a row to a position
    ratings: pd.DataFrame  # a row to a player on the ladder
    matches: pd.DataFrame  # a row to a game between two players

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(read_table(folder, table.name) for table in fields(cls)))


class _Match(NamedTuple):
    variant: str
    opponent: str
    seed: int
    games: int
    first: AnyPlayer
    second: AnyPlayer


def run(study: Study) -> Records:
    """Does whatever work the store lacks, and writes the records beside the chapter's report."""
    sunfish = SunfishPlayer(ready_sunfish(study.tools), Limit(nodes=_settings(study).sunfish_nodes))
    with study.executor() as executor:
        trainings = _train(study, executor)
        tables = _describe(study, trainings) | _measure(study, executor, trainings, sunfish)
        tables["ratings"] = _rate(study, executor, trainings, sunfish)
        matches = list(_matches(study, trainings, tables["speeds"], sunfish))
        tables["matches"] = _play(study, executor, matches)
    folder = study.reports / "triplets" / "records"
    write_tables(folder, **tables)
    return Records.read(folder)


def entrants(study: Study, executor: Executor) -> list[Entrant]:
    return [
        Entrant(name=name, seed=seed, search="alpha-beta", player=partial(Player, _file(at), None))
        for (name, seed), at in _train(study, executor).items()
    ]


def _settings(study: Study) -> Triplets:
    settings: Triplets = study.settings("triplets")
    return settings


def _seeds(study: Study) -> range:
    return range(1, study.scale.seeds + 1)


def _file(training: Task) -> Path:
    return training.folder / NETWORK


def _variants(settings: Triplets) -> dict[str, tuple[str, int]]:
    return {
        MAIN: (settings.corpus, settings.width),
        STRONG: (settings.strong_corpus, settings.width),
        SMALL: (settings.corpus, settings.small_width),
    }


def _train(study: Study, executor: Executor) -> _Trainings:
    settings, trainings = _settings(study), {}
    common = {"held_out": study.params.scoring.held_out, "recipe": settings.recipe}
    for name, (corpus, width) in _variants(settings).items():
        games = open_corpus(study, corpus)
        for seed in _seeds(study):
            arguments = common | {"games": games, "width": width, "seed": seed}
            trainings[name, seed] = Task(study.store, train_on_triplets, arguments)
    run_tasks(executor, trainings.values(), label="Training on triplets")
    return trainings


def _describe(study: Study, trainings: _Trainings) -> dict[str, pd.DataFrame]:
    settings, models, losses = _settings(study), [], []
    for (name, seed), training in trainings.items():
        result, who = training.result(), {"variant": name, "seed": seed}
        losses += [who | epoch for epoch in result.pop("history")]
        corpus, width = _variants(settings)[name]
        games = len(training.arguments["games"])
        models.append(who | {"corpus": corpus, "corpus_games": games, "width": width} | result)
    corpora = (study.params.corpora[name] for name in (settings.corpus, settings.strong_corpus))
    scale = settings.model_dump(exclude={"node_factors"}) | {
        "profile": study.profile,
        "synthetic": any(corpus.embedded for corpus in corpora),
        "seeds": study.scale.seeds,
        "nodes": study.scale.nodes,
        "sunfish": VERSION,
    }
    tables = {"scale": [scale], "models": models, "losses": losses}
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def _measure(
    study: Study, executor: Executor, trainings: _Trainings, sunfish: AnyPlayer
) -> dict[str, pd.DataFrame]:
    settings = _settings(study)
    jobs: list[tuple[str, dict[str, Any], Task]] = []  # a table, its rows' labels, and their source

    def task(function: Any, corpus: str, positions: int, **arguments: Any) -> Task:
        held_out, games = study.params.scoring.held_out, open_corpus(study, corpus)
        sample = Sample(part="validation", held_out=held_out, positions=positions)
        return Task(study.store, function, {"games": games, "sample": sample, **arguments})

    controls = {(name, 1): name for name in ("material", "chance")}
    for corpus in dict.fromkeys((settings.corpus, settings.strong_corpus)):
        for (name, seed), network in (*trainings.items(), *controls.items()):
            ranking = task(rank_played_moves, corpus, settings.ranked_positions, network=network)
            jobs.append(("shares", {"variant": name, "seed": seed, "corpus": corpus}, ranking))
    examples = task(draw_examples, settings.corpus, 100, network=trainings[MAIN, 1])
    where = settings.corpus, settings.searched_positions
    overrun = task(count_sunfish_nodes, *where, sunfish=sunfish)
    jobs += [("examples", {}, examples), ("sunfish_nodes", {}, overrun)]
    for seed in _seeds(study):
        main, small = trainings[MAIN, seed], trainings[SMALL, seed]
        counting = task(count_nodes, *where, network=main, depth=settings.search_depth)
        timing = task(time_networks, *where, main=main, small=small, nodes=study.scale.nodes)
        jobs += [("searches", {"seed": seed}, counting), ("speeds", {"seed": seed}, timing)]

    run_tasks(executor, (job[2] for job in jobs), label="Ranking and searching")
    tables: dict[str, list[dict[str, Any]]] = {}
    for table, labels, done in jobs:
        rows = result if isinstance(result := done.result(), list) else [result]
        tables.setdefault(table, []).extend(labels | row for row in rows)
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def _rate(
    study: Study, executor: Executor, trainings: _Trainings, sunfish: AnyPlayer
) -> pd.DataFrame:
    nodes = study.scale.nodes
    players: dict[Entry, AnyPlayer] = {
        (name, seed, nodes): Player(_file(training), limit=Limit(nodes=nodes))
        for (name, seed), training in trainings.items()
    }
    players["material", 1, nodes] = Player("material", limit=Limit(nodes=nodes))
    # Entered at the others' nodes, which set the strength of a lone opponent.
    players[SUNFISH, 1, nodes] = sunfish
    games = play_entries(study, executor, players, _settings(study).ladder_games)
    faults = games.assign(faults=games["fault"].fillna("") != "")
    entries = faults.groupby(["variant", "seed", "player"], sort=False)["faults"].sum()
    ratings = rate_games(study, games)
    return entries.reset_index().merge(ratings, on="player").drop(columns="player")


def _matches(
    study: Study, trainings: _Trainings, speeds: pd.DataFrame, sunfish: AnyPlayer
) -> Iterator[_Match]:
    settings, limit = _settings(study), Limit(nodes=study.scale.nodes)
    speedup = round(float((speeds["small"] / speeds["main"]).mean()), 1)
    in_equal_time = Limit(nodes=max(round(speedup * study.scale.nodes), 1))
    for seed in _seeds(study):
        main, small, strong = (_file(trainings[name, seed]) for name in (MAIN, SMALL, STRONG))
        ideas = {
            SMALL: Player(small, limit=limit),
            SMALL_IN_TIME: Player(small, limit=in_equal_time),
            STRONG: Player(strong, limit=limit),
            MTDF: Player(main, "MTD(f)", limit),
        }
        for name, player in ideas.items():
            yield _Match(name, MAIN, seed, settings.match_games, player, Player(main, limit=limit))
        for factor in dict.fromkeys(settings.node_factors):
            player = Player(main, limit=Limit(nodes=factor * settings.sunfish_nodes))
            name = f"{MAIN}, {player.limit.nodes:,} nodes"
            yield _Match(name, SUNFISH, seed, settings.sunfish_games, player, sunfish)


def _play(study: Study, executor: Executor, matches: list[_Match]) -> pd.DataFrame:
    seeds = study.scale.seeds
    arena = open_arena(study, executor, seeds * max(match.games for match in matches))
    # Each seed has openings of its own, so that no two pairs of a pooled match share one.
    pairs = [
        (match, opening)
        for match in matches
        for opening in range(match.seed - 1, seeds * match.games // 2, seeds)
    ]
    played = run_all(
        executor,
        partial(play_and_store, study.store),
        (
            Pair(match.first, match.second, arena.openings[number], arena.seed, arena.adjudication)
            for match, number in pairs
        ),
        label="Pairs of games in matches",
    )
    rows = [
        (*match[:3], match.first.limit.nodes, opening, points, game.fault)
        for (match, opening), (white, black) in zip(pairs, played, strict=True)
        for game, points in ((white, white.score), (black, 1 - black.score))
    ]
    columns = ["variant", "opponent", "seed", "nodes", "opening", "points", "fault"]
    return pd.DataFrame(rows, columns=columns)
