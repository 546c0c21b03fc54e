"""Boards on a page: positions in a row, and a game to step through."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import chess
import chess.pgn
import chess.svg

_STYLE = Path(__file__).with_name("templates") / "board.css"
_SIDE = chess.svg.SQUARE_SIZE
_BOARD, _GAP, _LINE = 210, 16, 17  # pixels


def boards_in_a_row(
    fens: Sequence[str],
    captions: Sequence[str],
    *,
    columns: int | None = None,
    options: Sequence[Mapping[str, Any]] = (),
) -> str:
    """As one SVG, each above its caption, which may have several lines.

    A new row begins after `columns` boards. `options` are those of `chess.svg.board`, for each.
    """
    parts, lines = [], [caption.split("\n") for caption in captions]
    columns = columns or max(len(fens), 1)
    across, down = _BOARD + _GAP, _BOARD + _LINE * (max(map(len, lines), default=0) + 1)
    for place, (fen, own) in enumerate(zip(fens, lines, strict=True)):
        texts = "".join(
            f'<text y="{_BOARD + _LINE * row}">{escape(line)}</text>'
            for row, line in enumerate(own, 1)
        )
        board = chess.svg.board(chess.Board(fen), size=_BOARD, **options[place] if options else {})
        corner = f"{place % columns * across} {place // columns * down}"
        parts.append(f'<g transform="translate({corner})">{board}{texts}</g>')
    width, height = columns * across, math.ceil(len(parts) / columns) * down
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">'
        f"{''.join(parts)}</svg>"
    )


def stepping_board(game: chess.pgn.Game, name: str) -> str:
    """As HTML without a script: each move is a radio button that shows its board.

    `name` must be unlike any other game's on the page.
    """
    name, board = escape(name), game.board()
    moves = list(game.mainline_moves())
    plies = [_ply(name, 0, len(moves), "Start", board)]
    for number, move in enumerate(moves, 1):
        count = f"{board.fullmove_number}.&nbsp;" if board.turn == chess.WHITE else ""
        plies.append(_ply(name, number, len(moves), count + board.san_and_push(move), board))
    style = _STYLE.read_text(encoding="utf-8")
    return f'<style>{style}</style><div class="game">{_shapes(name)}{"".join(plies)}</div>'


def _ply(name: str, number: int, last: int, text: str, board: chess.Board) -> str:
    steps = {"first": 0, "back": max(number - 1, 0), "next": min(number + 1, last), "last": last}
    buttons = "".join(f'<label for="{name}-{to}">{word}</label>' for word, to in steps.items())
    moved = [board.peek().from_square, board.peek().to_square] if number else []
    shapes = [
        *(("moved", square) for square in moved),
        *((piece.symbol(), square) for square, piece in board.piece_map().items()),
    ]
    drawn = "".join(
        f'<use href="#{name}-{shape}" x="{square % 8}" y="{7 - square // 8}"/>'
        for shape, square in shapes
    )
    return (
        f'<input type="radio" name="{name}" id="{name}-{number}"{" checked" * (number == 0)}>'
        f'<label for="{name}-{number}">{text}</label> <div class="ply">'
        f'<svg viewBox="0 0 8 8" role="img" aria-label="{board.board_fen()}">{drawn}</svg>'
        f"{buttons}</div>"
    )


def _shapes(name: str) -> str:
    pieces = "".join(
        f'<g id="{name}-{symbol}" transform="scale({1 / _SIDE:.5f})">{drawing}</g>'
        for symbol, drawing in chess.svg.PIECES.items()
    )
    moved = f'<rect id="{name}-moved" width="1" height="1" fill="#cdd16a" opacity="0.8"/>'
    return f'<svg class="shapes" aria-hidden="true"><defs>{moved}{pieces}</defs></svg>'
