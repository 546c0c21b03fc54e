"""Boards: several in one drawing, or a game to step through."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import chess
import chess.pgn
import chess.svg

_STYLE = Path(__file__).with_name("templates") / "board.css"
_SIDE = chess.svg.SQUARE_SIZE
_GAP = 26  # pixels between boards, which hold a caption


def board_grid(boards: Sequence[tuple[str, str]], *, size: int, columns: int) -> str:
    """As SVG, from a caption and a `chess.svg.board` of that `size` for each."""
    step, cells = size + _GAP, []
    for number, (caption, board) in enumerate(boards):
        row, column = divmod(number, columns)
        cells.append(
            f'<g transform="translate({column * step}, {row * step})">{board}<text '
            f'y="{size + 15}" font-size="12" font-family="sans-serif">{escape(caption)}</text></g>'
        )
    width, height = columns * step - _GAP, -(-len(boards) // columns) * step
    box = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {box}>{"".join(cells)}</svg>'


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
