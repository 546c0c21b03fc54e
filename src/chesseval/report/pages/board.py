"""Boards on a page: positions in a row, and a game to step through."""

import math
import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import chess
import chess.pgn
import chess.svg

_STYLE = Path(__file__).with_name("templates") / "board.css"
_SIDE = chess.svg.SQUARE_SIZE
_BOARD, _GAP, _LINE = 210, 16, 17  # pixels
_LIGHT, _DARK, _MOVED = "#f0d9b5", "#b58863", "#cdd16acc"
_GREY = "#7d7d7d"  # can be read on a light page and on a dark one
_SVG = 'xmlns="http://www.w3.org/2000/svg" font-family="sans-serif"'
_ROW = f'<svg class="boards" {_SVG}'


def boards_in_a_row(
    fens: Sequence[str],
    captions: Sequence[str],
    *,
    columns: int | None = None,
    options: Sequence[Mapping[str, Any]] = (),
) -> str:
    """As one SVG, each above its caption, which may have several lines.

    A new row begins after `columns` boards, though a page fits them to the screen. `options` are
    those of `chess.svg.board`, for each.
    """
    parts, lines = [], [caption.split("\n") for caption in captions]
    columns = columns or max(len(fens), 1)
    across, down = _BOARD + _GAP, _BOARD + _LINE * (max(map(len, lines), default=0) + 1)
    for place, (fen, own) in enumerate(zip(fens, lines, strict=True)):
        texts = "".join(
            f'<text y="{_BOARD + _LINE * row}">{escape(line)}</text>'
            for row, line in enumerate(own, 1)
        )
        board = _board(fen, options[place] if options else {})
        corner = f"{place % columns * across} {place // columns * down}"
        parts.append(f'<g class="board" transform="translate({corner})">{board}{texts}</g>')
    width, height = columns * across, math.ceil(len(parts) / columns) * down
    return (
        f'{_ROW} width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-size="13" fill="{_GREY}">{"".join(parts)}</svg>'
    )


def boards_of_row(svg: str) -> list[tuple[str, list[str]]]:
    """Each board of `boards_in_a_row` as an SVG, with its caption's lines. Other SVGs have none."""
    parts = re.split(r'<g class="board"[^>]*>', svg.removesuffix("</svg>"))[1:]
    boards = (part.rpartition("</svg>") for part in parts if svg.startswith(_ROW))
    return [
        (board + end, [unescape(line) for line in re.findall(r">([^<]+)</text>", caption)])
        for board, end, caption in boards
    ]


def stepping_board(game: chess.pgn.Game, name: str) -> str:
    """As HTML without a script: each move is a radio button, and paints the squares it changes.

    `name` must be unlike any other game's on the page.
    """
    name, board = escape(name), game.board()
    moves = list(game.mainline_moves())
    plies = [_ply(name, 0, len(moves), "Start", board, {})]
    for number, move in enumerate(moves, 1):
        count = f"{board.fullmove_number}.&nbsp;" if board.turn == chess.WHITE else ""
        before = board.piece_map()
        text = count + board.san_and_push(move)
        plies.append(_ply(name, number, len(moves), text, board, before))
    style = _STYLE.read_text(encoding="utf-8")
    return (
        f'<style>{style}{_shapes()}</style><div class="game">{_frame()}'
        f'<div class="moves">{"".join(plies)}</div></div>'
    )


def _board(fen: str, options: Mapping[str, Any]) -> str:
    """With coordinates of our own, since those of python-chess are too small on a phone."""
    margin, colours = 16, {"square light": _LIGHT, "square dark": _DARK}
    plain = {"colors": colours, **options, "size": _BOARD - margin, "coordinates": False}
    squares = chess.svg.board(chess.Board(fen), **plain)
    labels = _coordinates(_BOARD, margin, options.get("orientation", chess.WHITE))
    return (
        f'<svg {_SVG} width="{_BOARD}" height="{_BOARD}" viewBox="0 0 {_BOARD} {_BOARD}">'
        f'<g transform="translate({margin})" fill="#000">{squares}</g>{labels}</svg>'
    )


def _frame() -> str:
    """The empty board under every position of a game. board.css knows its margin."""
    size, margin = 340, 20
    side = (size - margin) // 8
    dark = "".join(
        f"M{margin + side * file} {side * row}h{side}v{side}h-{side}z"
        for file in range(8)
        for row in range(1 - file % 2, 8, 2)
    )
    return (
        f'<svg class="frame" viewBox="0 0 {size} {size}" aria-hidden="true">'
        f'<rect x="{margin}" width="{8 * side}" height="{8 * side}" fill="{_LIGHT}"/>'
        f'<path d="{dark}" fill="{_DARK}"/>{_coordinates(size, margin, chess.WHITE)}</svg>'
    )


def _coordinates(size: int, margin: int, below: chess.Color) -> str:
    """Ranks in the left margin, and files in the lower one."""
    side, step = (size - margin) / 8, 1 if below == chess.WHITE else -1
    labels = "".join(
        f'<text x="{margin + side * (place + 0.5):g}" y="{size - margin + 12.5:g}">{file}</text>'
        f'<text x="{margin - 8}" y="{side * (7.5 - place) + 5:g}">{rank}</text>'
        for place, (file, rank) in enumerate(
            zip(chess.FILE_NAMES[::step], chess.RANK_NAMES[::step], strict=True)
        )
    )
    return f'<g font-size="14" text-anchor="middle" fill="{_GREY}">{labels}</g>'


def _ply(
    name: str, number: int, last: int, text: str, board: chess.Board, before: dict[int, chess.Piece]
) -> str:
    steps = {"first": 0, "back": max(number - 1, 0), "next": min(number + 1, last), "last": last}
    buttons = "".join(f'<label for="{name}-{to}">{word}</label>' for word, to in steps.items())
    moved = [board.peek().from_square, board.peek().to_square] if number else []
    pieces = board.piece_map()
    changed = [at for at in chess.SQUARES if pieces.get(at) != before.get(at)]
    shapes = [  # from the top down
        *((pieces[at].symbol(), at) for at in changed if at in pieces),
        *(("moved", at) for at in moved),
        *((_shade(at), at) for at in changed if at in before),
    ]
    # As layers of a background: a browser takes seconds to load so many pieces as elements.
    images = ",".join(f"var(--{shape})" for shape, _ in shapes)
    places = ",".join(f"{at % 8 / 0.07:.3g}% {(7 - at // 8) / 0.07:.3g}%" for _, at in shapes)
    return (
        f'<input type="radio" name="{name}" id="{name}-{number}"{" checked" * (number == 0)}>'
        f'<label for="{name}-{number}">{text}</label> <div class="ply">'
        f'<div role="img" aria-label="{board.board_fen()}" '
        f'style="background-image:{images};background-position:{places}"></div>{buttons}</div>'
    )


def _shade(square: chess.Square) -> str:
    return "light" if chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES else "dark"


def _shapes() -> str:
    """As variables of CSS."""
    squares = {
        shape: f'<rect width="{_SIDE}" height="{_SIDE}" fill="{fill}"/>'
        for shape, fill in {"moved": _MOVED, "light": _LIGHT, "dark": _DARK}.items()
    }
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_SIDE} {_SIDE}">'
    images = {
        shape: quote(f"{start}{drawing}</svg>", safe=" =/:;,()")
        for shape, drawing in (chess.svg.PIECES | squares).items()
    }
    variables = (f'--{shape}: url("data:image/svg+xml,{svg}");' for shape, svg in images.items())
    return f".game {{ {' '.join(variables)} }}"
