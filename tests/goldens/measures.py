"""Goldens of what the companion studies measure. Players and clocks are stand-ins."""

from dataclasses import dataclass
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from chesseval.arena.contract import Limit, Opening, Reply, mate_score
from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.studies.alphavile.examination import attribute_value, score_policy_value
from chesseval.studies.beyond.measures import measure_evaluator
from chesseval.studies.comparison.puzzles import PuzzleFile, corpus_puzzles, lichess_puzzles
from chesseval.studies.comparison.solving import solve_puzzles
from chesseval.studies.comparison.timing import time_player, timing_positions
from chesseval.studies.triplets.ranking import draw_examples, rank_played_moves
from chesseval.studies.triplets.searching import count_nodes, count_sunfish_nodes, time_networks
from goldens import networks
from goldens.recording import columns, digest, sketch

_TWO_ROOKS = "6k1/5ppp/8/8/8/8/1r3PPP/R3R1K1 b - - 0 1"
_PUZZLE_ROWS = [
    f"p{n},{_TWO_ROOKS},{moves},{rating},75,90,100,mate short"
    for n, (moves, rating) in enumerate(
        [
            ("b2b3 a1a8 b3b8 a8b8", 1500),
            ("b2c2 e1e8", 999),
            ("b2d2 a1a8 d2d8 a8d8", 1000),
            ("b2f2 g1f2", 1499),
            ("b2b4 e1e8", 1200),
            ("b2b5 e1e8", 2900),
            ("b2b6 e1e8", 1600),
            ("b2b7 e1e8", 400),
        ]
    )
]


def triplet_measures(bench):
    def on(positions):
        return {"games": bench.games, "sample": Sample(part="validation", positions=positions)}

    folder, network = bench.scratch(), bench.scorer.parent
    sunfish = SimpleNamespace(nodes_searched=len)
    with patch("time.thread_time", (tick**2 for tick in count()).__next__):
        speeds = time_networks(folder, main=network, small=network, nodes=300, **on(3))
    return {
        "ranks": {
            name: rank_played_moves(folder, network=which, **on(400))
            for name, which in {"net": network, "material": "material", "chance": "chance"}.items()
        },
        "examples": draw_examples(folder, network=network, **on(50)),
        "nodes": columns(count_nodes(folder, network=network, depth=4, **on(4))),
        "sunfish nodes": columns(count_sunfish_nodes(folder, sunfish=sunfish, **on(4))),
        "speeds": speeds,
    }


def alphavile_measures(bench):
    from chesseval.studies.alphavile.examples import Examples
    from chesseval.studies.alphavile.network import Network

    def score(path):
        return score_policy_value(
            bench.scratch(), trained=path.parent, games=bench.games, validation=validation
        )

    validation, found = Sample(part="validation", held_out=0.4, positions=150), {}
    for kind, path in bench.policy_values.items():
        scored = score(path)
        # Rounding may move an untrained network's accuracy, which is held below.
        del scored["metrics"]["latency"], scored["metrics"]["move_accuracy"]
        found[kind] = scored | {"endgames": sketch(scored["endgames"])}

    favouring = networks.favouring_played(Examples(bench.games, validation), "v1")
    with patch.object(Network, "predict", staticmethod(favouring)):
        found["move accuracy"] = score(bench.policy_values["resnet"])["metrics"]["move_accuracy"]

    parts = attribute_value(
        bench.scratch(),
        trained=bench.policy_values["vit"].parent,
        games=bench.games,
        sample=Sample(part="validation", positions=4),
        steps=3,
    )
    sketches = {name: sketch(parts[name]) for name in ("attribution", "magnitude")}
    return found | {"attribution": parts | sketches | {"plane": digest(parts["plane"])}}


def beyond_measures(bench):
    paths = {
        "one score": bench.scorer,
        "classifier": bench.classifier,
        "saturating": bench.saved(networks.exact_saturating()),
        "constant": bench.saved(networks.exact_saturating(scale=0)),
    }
    shared = {"games": bench.games, "sample": Sample(part="validation", positions=1000)}
    return {
        name: measure_evaluator(bench.scratch(), training=path.parent, network=path.name, **shared)
        for name, path in paths.items()
    }


def puzzles(bench):
    def from_lichess(*lines):
        path = bench.scratch() / "puzzles.csv"
        path.write_text("\n".join(lines))
        return lichess_puzzles(path.parent, file=PuzzleFile(path, ""), edges=(1000, 1500), count=2)

    def solve(*moves):
        asked = []

        def move(turn):
            asked.append([turn.board.fen(), turn.fen, turn.moves, turn.clocks])
            return Reply(moves[len(turn.moves) // 2])

        def new_game(_seat, random):
            asked.append(random.random())
            return move

        player = SimpleNamespace(name="scripted", new_game=new_game)
        tasks = [(each["fen"], each["solution"]) for each in drawn]
        solved = solve_puzzles(bench.scratch(), player=player, puzzles=tasks)
        return "".join("+" if each else "-" for each in solved) + f", asked {digest(asked)}"

    header = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes"
    drawn = from_lichess(header, *_PUZZLE_ROWS)
    respelt = [row.replace(",", "; ").replace("1500", "1.500") for row in (header, *_PUZZLE_ROWS)]
    mates = corpus_puzzles(bench.scratch(), games=bench.games, count=4)
    return {
        "lichess": list(map(_in_a_line, drawn)),
        "without a header": digest(from_lichess(*_PUZZLE_ROWS)),
        "from a spreadsheet": digest(from_lichess("Puzzles", *respelt[:4], *respelt)),
        "corpus": list(map(_in_a_line, mates)),
        "solved": {
            "by the solution": solve("a1a8", "a8b8"),
            "by another mate": solve("e1e8"),
            "by no mate": solve("g1f2"),
            "by an illegal move": solve("a1h8"),
        },
    }


@dataclass
class _Stopwatch:
    """A clock that only its players move: each takes a fixed time, and more for each node."""

    fixed: float
    power: float
    now: float = 0.0

    def __post_init__(self):
        self.limits = []


@dataclass(frozen=True)
class _TimedPlayer:
    watch: _Stopwatch
    limit: Limit | None = None

    def __post_init__(self):
        if self.limit:
            self.watch.limits.append(self.limit.nodes)

    def new_game(self, _seat, _random):
        watch, nodes = self.watch, self.limit.nodes

        def move(turn):
            watch.now += watch.fixed + nodes**watch.power * (1 + len(turn.moves)) / 100_000
            return Reply("", mate_score(2) if turn.board.is_check() else None)

        return move


def timing(bench):
    def timed(positions, seconds, *, fixed=0.0, power=1.0):
        watch = _Stopwatch(fixed, power)
        shared = {"player": _TimedPlayer(watch), "positions": positions, "seconds": seconds}
        with patch("time.process_time", lambda: watch.now):
            try:
                return time_player(bench.scratch(), **shared) | {"limits tried": watch.limits}
            except ChessevalError:
                return "refused"

    mated = Opening(moves=("e2e4", "f7f6", "d1h5"))
    some = [Opening(), Opening(moves=("e2e4", "e7e5")), mated]
    return {
        "positions": [
            digest([(each.fen, each.moves) for each in timing_positions(games, 8)])
            for games in (bench.games, bench.games_without_evals)
        ],
        "in proportion": timed(some, 0.5),
        "with a fixed cost": timed(some, 0.1, fixed=0.0513),
        "nearly all fixed": timed(some, 0.1, fixed=0.0905),
        "mostly fixed": timed(some, 0.1, fixed=0.0895),
        "too slow": timed(some, 0.01, fixed=0.3),
        "never settling": timed(some, 0.1, power=2),
        "only mates": timed([mated], 0.1),
    }


def _in_a_line(puzzle):
    return f"{puzzle['band']}, {puzzle['rating']}: {puzzle['fen']}, {' '.join(puzzle['solution'])}"
