"""Boards in a row, and the stepping board, which is tapped through in a real browser."""

import io
import re
from xml.etree import ElementTree

import chess.pgn
import pytest
from nbformat import v4
from report.browser import DESKTOP, PHONE

from chesseval.report.pages.board import boards_in_a_row, boards_of_row, stepping_board
from chesseval.report.pages.html import render
from chesseval.report.pages.menu import Site

GAME = '[FEN "r3k3/1P6/8/8/3p4/8/4P3/4K2R w Kq - 0 30"]\n\n30. e4 dxe3 31. O-O Kd7 32. bxa8=N *'
TAPS = {"next": 1, "O-O": 3, "back": 2, "last": 5, "first": 0}
SHOWN = "[...document.querySelectorAll('.game')[%d].querySelectorAll('%s')].filter(isSeen)"
# All that is painted on a game's board, from the bottom up, with the coordinates that are drawn in
# its column and its row.
PAINTED = """[...document.querySelectorAll(".game")[%d].querySelectorAll(".ply div")]
.filter(board => board.checkVisibility()).flatMap(board => {
  const style = getComputedStyle(board, "::before");
  const box = board.getBoundingClientRect(), side = box.width / 8;
  const isSquare = Math.abs(parseFloat(style.height) - box.width) < 1;
  if (style.visibility != "visible" || !isSquare) return [];
  const labels = [...board.closest(".game").querySelectorAll(".frame text")];
  const named = (pattern, covers) => labels.find(
    each => pattern.test(each.textContent) && covers(each.getBoundingClientRect())).textContent;
  const places = style.backgroundPosition.split(", ").map(each => each.split(" ").map(parseFloat));
  return style.backgroundImage.match(/url\\(".*?"\\)|none/g).map((image, layer) => {
    const [x, y] = places[layer].map(percent => side * (7 * percent / 100 + 0.5));
    const file = named(/[a-h]/, at => at.left < box.x + x && box.x + x < at.right);
    const rank = named(/[1-8]/, at => at.top < box.y + y && box.y + y < at.bottom);
    const shape = decodeURIComponent(image).match(/(?:class|rect[^>]* fill)="([^"]*)"/);
    return [file + rank, shape?.[1]];
  }).filter(([_, shape]) => shape).reverse();
})"""
DARK, LIGHT, MARK = "#b58863", "#f0d9b5", "#cdd16acc"


def open_games(tab, folder, screen, *games):
    boards = [stepping_board(game, f"game{n}") for n, game in enumerate(games)]
    outputs = [v4.new_output("display_data", {"text/html": each}) for each in boards]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(outputs=outputs)])
    (folder / "page.html").write_text(render(notebook, "index", Site(folder, "test")), "utf-8")
    tab.resize(screen)
    tab.open(folder / "page.html")
    tab.run("var isSeen = each => each.checkVisibility({visibilityProperty: true})")


def tap(tab, text):
    tab.tap(f"{SHOWN % (0, 'label')}.find(each => each.textContent.endsWith('{text}'))")


def seen_on(tab, game):
    """What lies on each square, above the last coat of its own colour."""
    seen = {}
    for square, shape in tab.run(PAINTED % game):
        is_dark = chess.parse_square(square) in chess.SquareSet(chess.BB_DARK_SQUARES)
        is_wiped = shape == (DARK if is_dark else LIGHT)
        seen[square] = [] if is_wiped else [*seen.get(square, []), shape]
    return {square: shapes for square, shapes in seen.items() if shapes}


def expected_on(board):
    moves = board.move_stack[-1:]
    shapes = {at: [MARK] for move in moves for at in (move.from_square, move.to_square)}
    for at, piece in board.piece_map().items():
        name = f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)}"
        shapes.setdefault(at, []).append(name)
    return {chess.square_name(at): each for at, each in shapes.items()}


def test_each_tap_shows_the_position_that_python_chess_has(tab, tmp_path):
    game = chess.pgn.read_game(io.StringIO(GAME))
    boards = [node.board() for node in (game, *game.mainline())]
    open_games(tab, tmp_path, PHONE, game, game)
    for text, ply in [*TAPS.items(), ("back", 0), ("last", 5), ("next", 5)]:
        tap(tab, text)
        assert seen_on(tab, 0) == expected_on(boards[ply])
        assert seen_on(tab, 1) == expected_on(boards[0])
        described = tab.run(f"{SHOWN % (0, '[role=img]')}.map(each => each.ariaLabel)")
        assert described == [boards[ply].board_fen()]


@pytest.mark.parametrize("screen", [PHONE, DESKTOP])
def test_the_board_and_the_move_stay_in_sight_to_the_end_of_a_long_game(tab, tmp_path, screen):
    long = chess.pgn.read_game(io.StringIO("Nf3 Nf6 Ng1 Ng8 " * 100 + "e4"))
    open_games(tab, tmp_path, screen, long, chess.pgn.Game())
    tap(tab, "last")
    move = "document.querySelector('.game :checked + label')"
    for each in (move, f"{SHOWN % (0, '.ply div')}[0]"):
        assert tab.sees(each)
    assert tab.run(f"{move}.textContent").endswith("e4")


def test_each_board_in_a_row_has_its_own_pieces_and_caption():
    fens = [chess.STARTING_FEN, "4k3/8/8/8/8/8/8/4K3 w - - 0 1"]
    row = ElementTree.fromstring(svg := boards_in_a_row(fens, ["a < b\nc", "d"]))
    assert [len(each.findall(".//{*}use")) for each in row] == [32, 2]
    lines = [[line.text for line in each.findall("{*}text")] for each in row]
    assert lines == [["a < b", "c"], ["d"]]
    alone, captions = zip(*boards_of_row(svg), strict=True)
    assert [len(ElementTree.fromstring(each).findall(".//{*}use")) for each in alone] == [32, 2]
    assert list(captions) == lines


def test_a_board_seen_from_blacks_side_has_its_coordinates_reversed():
    options = [{"orientation": side} for side in (chess.WHITE, chess.BLACK)]
    boards = boards_of_row(boards_in_a_row([chess.STARTING_FEN] * 2, "ab", options=options))
    corners = [re.findall(r">(\w)</text>", svg)[:2] for svg, _ in boards]
    assert corners == [["a", "1"], ["h", "8"]]


def test_boards_go_on_in_a_new_row_and_each_has_its_own_options():
    options = [{}, {}, {"arrows": [(chess.E2, chess.E4)]}]
    grid = ElementTree.fromstring(
        boards_in_a_row([chess.STARTING_FEN] * 3, "abc", columns=2, options=options)
    )
    corners = [list(map(int, re.findall(r"\d+", each.get("transform")))) for each in grid]
    assert corners == [[0, 0], [int(grid.get("width")) / 2, 0], [0, int(grid.get("height")) / 2]]
    assert [len(each.findall(".//{*}polygon")) for each in grid] == [0, 0, 1]
