"""One game, with python-chess as the judge of every move."""

import time
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import chess

from chesseval.arena.contract import AnyPlayer, EngineError, Opening, Seat, Turn


@dataclass(frozen=True, kw_only=True)
class Adjudication:
    """Ends a game once both players' scores have agreed for so many moves in a row."""

    win_centipawns: int = 600
    win_moves: int = 4
    draw_centipawns: int = 10
    draw_moves: int = 8
    draw_from_move: int = 40

    def verdict(self, scores: list[int | None], move_number: int) -> float | None:
        """White's score, if the game is decided by these centipawns for White, one to a ply."""
        if winning := _last(scores, 2 * self.win_moves):
            if min(winning) >= self.win_centipawns:
                return 1.0
            if max(winning) <= -self.win_centipawns:
                return 0.0
        level = _last(scores, 2 * self.draw_moves) if move_number > self.draw_from_move else []
        return 0.5 if level and max(map(abs, level)) <= self.draw_centipawns else None


class Ending(NamedTuple):
    score: float
    termination: str
    fault: str = ""


@dataclass(frozen=True, kw_only=True)
class Game:
    """`san` has every move, the opening's too; `scores` has the mover's opinion, for White, of
    each position after the opening; `score` is White's; `fault` says which side failed and how.
    """

    opening: Opening
    san: tuple[str, ...]
    scores: tuple[int | None, ...]
    score: float
    termination: str
    fault: str


def play_game(
    players: Mapping[chess.Color, AnyPlayer],
    seats: Mapping[chess.Color, Seat],
    opening: Opening,
    seed: str,
    adjudication: Adjudication | None = None,
) -> Game:
    """A player that hangs, dies or moves illegally loses, and its engine is stopped."""
    sheet = _Scoresheet(opening)
    clocks = {
        colour: (player.limit.seconds, player.limit.increment)
        for colour, player in players.items()
        if player.limit.seconds is not None
    }
    turn = Turn(sheet.board, opening.fen, sheet.moves, clocks)
    movers = {}
    try:
        for colour in chess.COLORS:
            random = Random(f"{seed} {chess.COLOR_NAMES[colour]}")
            movers[colour] = players[colour].new_game(seats[colour], random)
        while not (ending := sheet.ending(adjudication)):
            colour = sheet.board.turn
            started = time.perf_counter()
            move, score = movers[colour](turn)
            if colour in clocks:
                left, increment = clocks[colour]
                left -= time.perf_counter() - started
                if left < 0:
                    ending = _flag_fall(sheet.board)
                    break
                clocks[colour] = (left + increment, increment)
            sheet.play(move)
            sheet.scores.append(score if score is None or colour == chess.WHITE else -score)
    except EngineError as error:
        seats[colour].vacate()
        ending = Ending(_loss(colour), "forfeit", f"{chess.COLOR_NAMES[colour]} {error}")
    except BaseException:
        for seat in seats.values():
            seat.vacate()
        raise
    return Game(
        opening=opening, san=tuple(sheet.san), scores=tuple(sheet.scores), **ending._asdict()
    )


class _Scoresheet:
    def __init__(self, opening: Opening) -> None:
        self.board = chess.Board(opening.fen)
        self.moves: list[str] = []
        self.san: list[str] = []
        self.scores: list[int | None] = []
        self._placements = Counter([self._placement()])
        for move in opening.moves:
            self.play(move)

    def play(self, uci: str) -> None:
        try:
            move = self.board.parse_uci(uci)
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise EngineError(f"played the illegal move {uci[:20]!r}")
        self.moves.append(move.uci())
        self.san.append(self.board.san_and_push(move))
        self._placements[self._placement()] += 1

    def ending(self, adjudication: Adjudication | None) -> Ending | None:
        """Draws that a player could claim are claimed at once."""
        board = self.board
        if not any(board.generate_legal_moves()):
            mated = board.is_check()
            return Ending(_loss(board.turn), "checkmate") if mated else Ending(0.5, "stalemate")
        if board.is_insufficient_material():
            return Ending(0.5, "insufficient material")
        if board.halfmove_clock >= 100:
            return Ending(0.5, "fifty moves")
        # Counting placements first spares most of python-chess's walks through the game.
        if self._placements[self._placement()] >= 3 and board.is_repetition(3):
            return Ending(0.5, "repetition")
        verdict = adjudication.verdict(self.scores, board.fullmove_number) if adjudication else None
        return None if verdict is None else Ending(verdict, "adjudication")

    def _placement(self) -> Hashable:
        return self.board.occupied, self.board.turn


def _loss(colour: chess.Color) -> float:
    return 0.0 if colour == chess.WHITE else 1.0


def _flag_fall(board: chess.Board) -> Ending:
    score = 0.5 if board.has_insufficient_material(not board.turn) else _loss(board.turn)
    return Ending(score, "time forfeit", f"{chess.COLOR_NAMES[board.turn]} ran out of time")


def _last(scores: list[int | None], count: int) -> list[int]:
    """The last `count` scores, or none unless all of them were given."""
    given = [score for score in scores[-count:] if score is not None]
    return given if len(given) == count else []
