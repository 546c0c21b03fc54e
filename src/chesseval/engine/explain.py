"""A position as a model sees it, for display in a notebook."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

import chess
import chess.svg
import numpy as np

from chesseval.engine.interface import SearchResult
from chesseval.engine.searches import new_engine
from chesseval.inference.evaluator import MAX_EVALUATION, Evaluator
from chesseval.inference.loading import load_evaluator
from chesseval.rules.board import Board, take_piece
from chesseval.rules.notation import board_from_fen, to_fen
from chesseval.runs.jit import compiled

_PIXELS = 440
_LABEL_HEIGHT = 11  # in the units of the drawing, of which a square has 45
_HELPS, _HURTS = "#0f5fa6", "#b34700"  # told apart by colour-blind readers too


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """What `explain` found. It displays itself.

    Attributes:
        centipawns: the evaluation before any search, for the side to move.
        probabilities: win, draw and loss for the side to move; None unless a classifier.
        contributions: by square, the centipawns that a piece's owner loses if it is lifted off.
            Kings have none. A network is not linear, so they need not add up to the evaluation.
    """

    name: str
    fen: str
    centipawns: int
    probabilities: tuple[float, ...] | None
    contributions: dict[str, int]
    search: SearchResult

    def __str__(self) -> str:
        pieces = ", ".join(f"{on} {_pawns(worth)}" for on, worth in self.contributions.items())
        return "\n".join(f"{what}: {text}" for what, text in [*self._facts(), ("Pieces", pieces)])

    def _repr_html_(self) -> str:
        facts = [
            *self._facts(),
            ("Labels", "What each piece is worth to its owner, in pawns, found by lifting it off."),
        ]
        rows = "".join(
            f'<tr><th style="text-align:left;vertical-align:top;padding-right:1em">{what}</th>'
            f'<td style="text-align:left">{escape(text)}</td></tr>'
            for what, text in facts
        )
        return (
            '<div style="display:flex;flex-wrap:wrap;gap:1.5em;align-items:flex-start">'
            f'{self._drawing()}<table style="flex:1 1 16em;max-width:28em">{rows}</table></div>'
        )

    def _facts(self) -> list[tuple[str, str]]:
        board, search = chess.Board(self.fen), self.search
        mover = chess.COLOR_NAMES[board.turn].title()
        facts = [("Evaluator", self.name), ("Evaluation", f"{_pawns(self.centipawns)} for {mover}")]
        if self.probabilities:
            chances = "{} wins {:.0%}, draws {:.0%}, loses {:.0%}"
            facts.append(("Chances", chances.format(mover, *self.probabilities)))
        if search.move is None:
            return [*facts, ("Result", "stalemate" if search.mate is None else "checkmate")]
        if search.mate is not None:
            verdict = f"{mover} {'mates' if search.mate > 0 else 'is mated'} in {abs(search.mate)}"
        elif abs(search.score) > MAX_EVALUATION:
            verdict = f"a known {'win' if search.score > 0 else 'loss'} for {mover}"
        else:
            verdict = f"{_pawns(search.centipawns)} for {mover}"
        return [
            *facts,
            ("Search", f"{verdict} (depth {search.depth}, {search.nodes:,} nodes)"),
            ("Best line", board.variation_san(map(chess.Move.from_uci, search.pv))),
        ]

    def _drawing(self) -> str:
        moves = map(chess.Move.from_uci, self.search.pv[:1])
        arrows = [(move.from_square, move.to_square) for move in moves]
        drawing = chess.svg.board(chess.Board(self.fen), arrows=arrows, size=_PIXELS)
        # The coordinates take up a margin on each side.
        width = float(drawing.split('viewBox="0 0 ')[1].split()[0])
        margin = (width - 8 * chess.svg.SQUARE_SIZE) / 2
        labels = "".join(_label(on, worth, margin) for on, worth in self.contributions.items())
        return f"{drawing.removesuffix('</svg>')}{labels}</svg>"


def explain(net: str | Path | Evaluator, fen: str, *, nodes: int = 50_000) -> Explanation:
    """Evaluates a position, searches it, and weighs each piece. `net` is as `load_evaluator`'s."""
    evaluator = net if isinstance(net, Evaluator) else load_evaluator(net)
    board = board_from_fen(fen)
    fen = to_fen(board)
    position, boards = chess.Board(fen), np.array([board])
    whole = evaluator.centipawns(evaluator.score(board))
    contributions = {}
    for square in chess.SquareSet(position.occupied & ~position.kings):
        lifted = boards.copy()[0]
        _lift(lifted, square)
        change = whole - evaluator.centipawns(evaluator.score(lifted))
        is_movers = position.color_at(square) == position.turn
        contributions[chess.square_name(square)] = change if is_movers else -change
    chances = evaluator.probabilities(boards)
    return Explanation(
        name=evaluator.name,
        fen=fen,
        centipawns=whole,
        probabilities=None if chances is None else tuple(chances[0].tolist()),
        contributions=contributions,
        search=new_engine(evaluator).search(fen, nodes=nodes),
    )


@compiled
def _lift(board: Board, square: int) -> None:
    take_piece(board, square)


def _pawns(centipawns: int) -> str:
    return f"{centipawns / 100:+.2f}".replace("-", "−")


def _label(square_name: str, centipawns: int, margin: float) -> str:
    square, side = chess.parse_square(square_name), chess.svg.SQUARE_SIZE
    middle = margin + side * (chess.square_file(square) + 0.5)
    bottom = margin + side * (8 - chess.square_rank(square))
    return (
        f'<rect x="{middle - 14}" y="{bottom - _LABEL_HEIGHT}" width="28" height="{_LABEL_HEIGHT}"'
        f' rx="3" fill="{_HURTS if centipawns < 0 else _HELPS}"/>'
        f'<text x="{middle}" y="{bottom - 2.5}" text-anchor="middle" font-size="8.5"'
        f' font-family="sans-serif" fill="white">{_pawns(centipawns).removeprefix("+")}</text>'
    )
