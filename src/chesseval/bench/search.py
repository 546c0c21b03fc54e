"""Nodes a second, beside Stockfish with its classical evaluation."""

import re
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import chess
import psutil

from chesseval.arena.contract import Limit, Turn
from chesseval.arena.stockfish import Stockfish, find_stockfish
from chesseval.bench.comparison import Comparison
from chesseval.engine.interface import ALPHA_BETA, SELECTIVE
from chesseval.engine.searches import new_engine
from chesseval.errors import ChessevalError
from chesseval.inference.loading import is_champion, load_evaluator

# Openings, middlegames and endings, none of them decided.
FENS = (
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r1bqk2r/2ppbppp/p1n2n2/1p2p3/4P3/1B3N2/PPPP1PPP/RNBQR1K1 b kq - 1 7",
    "rn1qkb1r/1p3ppp/p2pbn2/4p3/4P3/1NN1BP2/PPP3PP/R2QKB1R b KQkq - 0 8",
    "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2P1PN2/PP1NBPPP/R2QK2R w KQ - 0 8",
    "r1bq1rk1/pppnn1bp/3p2p1/3Ppp2/2P1P3/2N1BP2/PP2B1PP/R2QNRK1 b - - 1 11",
    "2rq1rk1/pp1bppb1/3p1np1/4n2p/3NP2P/1BN1BP2/PPPQ2P1/2KR3R w - - 0 13",
    "2r2rk1/pp2qppp/2n1pn2/8/3P4/P1N2N2/1P2QPPP/2RR2K1 w - - 0 18",
    "3r2k1/pp3pp1/2p1b2p/4P3/1P3P2/P3N2P/6P1/2R3K1 b - - 0 28",
    "8/p4pk1/1p4p1/1r5p/R6P/P4PP1/5K2/8 w - - 0 38",
    "8/5k2/2p1bpp1/p6p/P2N3P/1P2KPP1/8/8 w - - 0 42",
)


def measure(
    *,
    nets: Sequence[str | Path] = ("dense_64", "champion"),
    nodes: int = 200_000,
    rounds: int = 5,
    stockfish: str | None = None,
) -> list[Comparison]:
    """Both count the moves that they play, from empty tables of 16 MB, in one thread.

    They take turns position by position, so that a busy spell on the machine falls on both.
    """
    program = find_stockfish(stockfish)
    players = [(net, ALPHA_BETA) for net in nets]
    players += [(net, SELECTIVE) for net in nets if is_champion(net)]
    return [_compare(net, search, program, nodes, rounds) for net, search in players]


def _compare(
    net: str | Path, search: str, program: Stockfish, nodes: int, rounds: int
) -> Comparison:
    evaluator = load_evaluator(net)
    engine = new_engine(evaluator, search)
    engine.search(FENS[0], nodes=1)  # Compiles the search, or loads it.
    our_nodes = their_nodes = 0
    our_seconds = their_seconds = 0.0
    with closing(program.start()) as pipe:
        children = psutil.Process().children()
        for fen in FENS * rounds:
            engine.new_game()  # Neither is charged for clearing its tables.
            began = time.process_time()
            our_nodes += engine.search(fen, nodes=nodes).nodes
            our_seconds += time.process_time() - began

            pipe.new_game()
            began = _cpu_seconds(children)
            answer = pipe.search(Turn(chess.Board(fen), fen, [], {}), Limit(nodes=nodes))
            their_seconds += _cpu_seconds(children) - began
            their_nodes += int(re.findall(rb" nodes (\d+)", answer.info)[-1])
    if not their_seconds:
        raise ChessevalError(f"{nodes} nodes are too few to time")
    return Comparison(
        what=f"{'Selective search' if search == SELECTIVE else 'Search'} with {evaluator.name}",
        unit="nodes/s",
        ours=our_nodes / our_seconds,
        peer=f"{program.version}, classical evaluation"
        if "Use NNUE" in dict(program.options)
        else program.version,
        theirs=their_nodes / their_seconds,
    )


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
