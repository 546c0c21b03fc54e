"""Goldens of the referee, and of the opponents that are other programs."""

import shlex
from dataclasses import dataclass, field, replace
from random import Random

import chess

from chesseval.arena.contract import EngineError, Limit, Opening, Reply, Seat, Turn
from chesseval.arena.pairs import Pair
from chesseval.arena.playing_on import PLAYED, play_on
from chesseval.arena.referee import Adjudication
from chesseval.arena.stockfish_player import StockfishPlayer
from chesseval.arena.stored_pairs import play_and_store
from chesseval.arena.weakening import Weakening
from chesseval.data.ingest import ingest
from chesseval.studies.triplets.sunfish import SunfishPlayer
from goldens.recording import digest

_NODES = Limit(nodes=1)
_OPEN_GAME = Opening(moves=("e2e4", "e7e5"))
_ENDING = Opening("8/5pk1/6p1/8/3R4/6P1/r4PK1/8 b - - 3 38")
_MATING = Opening("6k1/5ppp/8/8/8/8/1r3PPP/R3R1K1 b - - 0 1")
_UNFINISHED = """[Result "1-0"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0\n
[Result "0-1"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n
[Result "1-0"]\n\n1. d4 1-0\n
[Result "0-1"]\n[FEN "8/5pk1/6p1/8/3R4/6P1/r4PK1/8 b - - 3 38"]\n\n38... g5 39. g4 f6 40. Kg3 0-1
"""


@dataclass(frozen=True)
class _Scripted:
    """Plays the move that the script has for the ply, or else one at random. `scores` are for
    White, by ply, and the last one holds from then on."""

    name: str = "scripted"
    script: str = ""
    scores: tuple = (None,)
    limit: Limit = _NODES
    dies_in_games: tuple = ()
    clocks_seen: list = field(default_factory=list)
    games_begun: list = field(default_factory=list)

    @property
    def identity(self):
        return {"scripted": self.name}

    def new_game(self, seat, random):
        self.games_begun.append(seat)
        script = dict(enumerate(self.script.split()))

        def move(turn):
            if len(self.games_begun) in self.dies_in_games:
                raise EngineError("died")
            # In thousands of seconds, so that the time which really passes does not show.
            clocks = sorted(turn.clocks.items())
            self.clocks_seen.append([[round(part / 1000) for part in each] for _, each in clocks])
            ply, legal = len(turn.moves), sorted(move.uci() for move in turn.board.legal_moves)
            score = self.scores[min(ply, len(self.scores) - 1)]
            drawn = legal[int(random.random() * len(legal))]
            return Reply(script.get(ply, drawn), score and (score if turn.board.turn else -score))

        return move


def referee(bench):
    def play(opening=_OPEN_GAME, *, seed=1, adjudication=None, first=None, **both):
        players = _Scripted("first", **both | (first or {})), _Scripted("second", **both)
        games = play_and_store(bench.run_store(), Pair(*players, opening, seed, adjudication))
        seen = digest([player.clocks_seen for player in players])
        return [*map(_ending, games), f"{len(players[0].games_begun)} begun, clocks {seen}"]

    def judged(*scores, opening=_OPEN_GAME, **rule):
        return play(opening, scores=scores, adjudication=Adjudication(**rule))

    knights, rooks = "g1f3 g8f6 f3g1 f6g8 " * 4, "h1g1 h8g8 g1h1 g8h8 " * 4
    flagging = {"limit": Limit(seconds=0)}
    return {
        "at random": play(),
        "another seed": play(_ENDING, seed=2),
        "checkmate": play(Opening(), script="f2f3 e7e5 g2g4 d8h4"),
        "stalemate": play(Opening("7k/5K2/8/8/8/8/8/6Q1 w - - 0 1"), script="g1g6"),
        "no material": play(Opening("7k/8/8/8/8/8/p7/KB6 w - - 0 1"), script="a1a2"),
        "fifty moves": play(Opening("7k/8/8/8/8/8/8/KR6 w - - 97 80")),
        "mate on move fifty": play(Opening("7k/8/6K1/8/8/8/8/1R6 w - - 99 80"), script="b1b8"),
        "repetition": play(Opening(moves=("g1f3", "g8f6")), script=knights),
        "castling rights differ": play(Opening("4k2r/8/8/8/8/8/8/4K2R w Kk - 0 1"), script=rooks),
        "adjudicated win": judged(600, 600, 600, 600, 599, 600),
        "adjudicated loss": judged(-50, -50, -50, None, -50, win_centipawns=50, win_moves=2),
        "adjudicated draw": judged(10, 10, 10, 10, 10, -11, -10, opening=_ENDING),
        "too early for a draw": judged(0, draw_moves=2, draw_from_move=9),
        "illegal move": play(first={"script": "- - e1e8 e8e1"}),
        "null move": play(first={"script": "- - 0000 nonsense"}),
        "dies once": play(_ENDING, first={"dies_in_games": (1,)}),
        "dies again": play(_ENDING, first={"dies_in_games": (1, 2)}),
        "clocks": play(_ENDING, first={"limit": Limit(seconds=90_000, increment=2000)}),
        "out of time": play(first=flagging),
        "out of time, bare king": play(Opening("7k/8/8/8/8/8/8/KR6 w - - 0 1"), first=flagging),
    }


def playing_on(bench):
    folder = bench.scratch()
    (folder / "human.pgn").write_text(_UNFINISHED)
    games = ingest([folder / "human.pgn"], folder / "games", workers=1)
    count = play_on(folder, games=games, start=0, player=_Scripted(), plies=4)
    return {"games": count, "text": digest((folder / PLAYED).read_text())}


def opponent(bench):
    """All of them take turns in one process, as they do in a worker."""
    folder, seat = bench.scratch(), Seat()
    heard, program = folder / "heard", folder / "stockfish"
    quoted = [shlex.quote(str(path)) for path in (heard, bench.stockfish.path)]
    program.write_text("#!/bin/sh\ntee {} | {}\n".format(*quoted))
    program.chmod(0o755)
    full = StockfishPlayer(replace(bench.stockfish, path=program), Limit(nodes=800))
    players = {
        "1350": replace(full, level=1350),
        "1800": replace(full, level=1800),
        "2850": replace(full, level=2850),
        "1800, cut short": replace(full, level=1800, limit=Limit(nodes=150)),
        "1350, partly random": replace(full, level=1350, random_share=0.4),
        "full strength": full,
    }
    native = replace(full, level=1500, native=True, limit=Limit(nodes=9, seconds=60, increment=1))
    try:
        # Its moves are drawn from the clock, so only what it is told is held.
        turn = Turn(chess.Board(), chess.STARTING_FEN, [], {chess.WHITE: (59.5, 1.0)})
        native.new_game(seat, Random(0))(turn)
        found = {
            name: [_self_play(player, seat, start, 24) for start in (_OPEN_GAME, _ENDING, _MATING)]
            for name, player in players.items()
        }
    finally:
        seat.vacate()
    commands = heard.read_text().splitlines()
    rules = [
        Weakening.at_level(level, release)
        for release in ((14, 1), (15, 1), (16, 0), (17, 1))
        for level in (1350, 2000, 2850)
    ]
    return found | {
        "first commands": commands[: commands.index("go nodes 800")],
        "releases": [[float(r.skill), r.depth, r.units_per_pawn, r.widest_noise] for r in rules],
    }


def sunfish(bench):
    player, seat = SunfishPlayer(bench.sunfish, Limit(nodes=300)), Seat()
    try:
        # The ending comes first, since it must leave no trace on the next game.
        games = [_self_play(player, seat, start, 6) for start in (_ENDING, _OPEN_GAME)]
    finally:
        seat.vacate()
    return {"games": games, "nodes": player.nodes_searched(_ENDING.fen)}


def _ending(game):
    side = f", fault of {game.fault.split()[0]}" if game.fault else ""
    return f"{game.score} by {game.termination}{side}, {len(game.san)} plies {digest(game.san)}"


def _self_play(player, seat, opening, plies):
    mover, board, replies = player.new_game(seat, Random(1)), chess.Board(opening.fen), []
    for move in opening.moves:
        board.push_uci(move)
    while len(replies) < plies and not board.is_game_over():
        moves = [move.uci() for move in board.move_stack]
        replies.append(mover(Turn(board, opening.fen, moves, {})))
        board.push_uci(replies[-1].move)
    shown = " ".join(f"{move} ({score})" for move, score in replies[:3])
    return f"{shown}; {len(replies)} plies {digest(replies)}"
