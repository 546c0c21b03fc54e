"""Positions from the table of `examples`, as SVG. Each is seen from the mover's side."""

from collections.abc import Mapping
from typing import Any

import chess
import chess.pgn
import pandas as pd
import seaborn as sns

from chesseval.report.pages.board import boards_in_a_row

_BLUE, _ORANGE, _GREEN = sns.color_palette("colorblind", 3).as_hex()


def triplet_boards(example: pd.Series) -> str:
    """p with both moves marked, then q and r."""
    p, colours = chess.Board(example["fen"]), {example["played"]: _BLUE, example["other"]: _ORANGE}
    fens, captions, options = [p.fen()], ["p"], [_marked(p, colours)]
    for name, (move, colour) in zip("qr", colours.items(), strict=True):
        after = p.copy()
        captions.append(f"{name}, after {after.san_and_push(chess.Move.from_uci(move))}")
        fens.append(after.fen())
        options.append(_marked(p, {move: colour}))
    return boards_in_a_row(fens, captions, options=options)


def choice_boards(examples: pd.DataFrame) -> str:
    """The played move in blue, and the network's first choice in green if that is another."""
    captions, options = [], []
    for _, each in examples.iterrows():
        board = chess.Board(each["fen"])
        played = board.san(chess.Move.from_uci(each["played"]))
        captions.append(f"{played}: number {each['rank']} of {each['legal_moves']}")
        options.append(_marked(board, {each["favourite"]: _GREEN, each["played"]: _BLUE}))
    return boards_in_a_row(list(examples["fen"]), captions, options=options)


def _marked(board: chess.Board, colours: Mapping[str, str]) -> dict[str, Any]:
    arrows = [
        chess.pgn.Arrow(*map(chess.parse_square, (move[:2], move[2:4])), color=f"{colour}cc")
        for move, colour in colours.items()
    ]
    return {"orientation": board.turn, "arrows": arrows}
