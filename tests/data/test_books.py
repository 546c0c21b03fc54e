import gzip

import pytest

from chesseval.data.books import read_book
from chesseval.errors import ChessevalError
from chesseval.rules.notation import START_FEN

ROOK = "4k3/8/8/8/8/8/8/R3K3 w Q -"


def test_a_pgn_book_needs_no_results(tmp_path, caplog):
    text = f'1. e4 e5\n1. d4 d4\n1. c4 *\n[FEN "{ROOK}"]\n1. O-O-O\n'
    (tmp_path / "book").write_bytes(gzip.compress(text.encode()))
    assert read_book(tmp_path / "book") == [
        (START_FEN, ("e2e4", "e7e5")),
        (START_FEN, ("c2c4",)),
        (f"{ROOK} 0 1", ("e1c1",)),
    ]
    assert "book, line 2: illegal move" in caplog.text


def test_an_epd_book(tmp_path):
    (tmp_path / "book").write_text(f'{ROOK} id "1";\n{START_FEN}\n')
    assert read_book(tmp_path / "book") == [(f"{ROOK} 0 1", ()), (START_FEN, ())]


def test_a_book_of_nothing_is_refused(tmp_path):
    with pytest.raises(ChessevalError, match="cannot read"):
        read_book(tmp_path / "book")
    (tmp_path / "book").write_text("1. e5 *")
    with pytest.raises(ChessevalError, match="no usable opening; book, line 1: illegal move"):
        read_book(tmp_path / "book")


def test_books_as_programs_save_them(written):
    assert read_book(written / "book_hmvc.epd") == [("8/8/4k3/8/8/3RK3/8/8 w - - 98 120", ())]
    assert len(read_book(written / "epd_nul_line_ends.epd")) == 2
    lines = ["e2e4 e7e5", "d2d4 d7d5", "c2c4 c7c5", "g1f3 g8f6"]
    expected = [(START_FEN, tuple(line.split())) for line in lines]
    assert read_book(written / "book_uci_lines.txt") == expected


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("e4 e5\nd4 d5\n", ["e2e4 e7e5", "d2d4 d7d5"]),
        ("# Mine\r\ne2e4 # best\r\n\r\nd2d4,d7d5 ; solid\r\n", ["e2e4", "d2d4 d7d5"]),
        ("e2e4 e7e5\nd2d5\nc2c4\n", ["e2e4 e7e5", "c2c4"]),
        ("My book\ne2e4 e7e5\nc2c4 c7c5\n", ["e2e4 e7e5", "c2c4 c7c5"]),
        ("position startpos moves e2e4\nstartpos moves d2d4 d7d5\n", ["e2e4", "d2d4 d7d5"]),
        ("e2e4 e7e5\0\nd2d4 d7d5\0\n", ["e2e4 e7e5", "d2d4 d7d5"]),
        ("e4 d5\nexd5 Qxd5\n", ["e2e4 d7d5 e4d5 d8d5"]),
        ("e2e4\ne7e5\n", ["e2e4 e7e5"]),
        ("1. e4 e5 2.\nd4 d5\n", ["e2e4 e7e5 d2d4 d7d5"]),
        ("1. e4\n1. d4\n1. c4 c5\n", ["e2e4", "d2d4", "c2c4 c7c5"]),
    ],
)
def test_a_line_of_moves_is_an_opening_unless_it_goes_on_from_the_last(tmp_path, text, lines):
    (tmp_path / "book").write_bytes(text.encode())
    assert read_book(tmp_path / "book") == [(START_FEN, tuple(line.split())) for line in lines]


@pytest.mark.parametrize("lead", ["", "fen ", "position fen "])
def test_moves_after_a_position_are_played(tmp_path, lead):
    (tmp_path / "book").write_text(f"{lead}{ROOK} 3 9 moves e1c1 e8e7\n{lead}{ROOK}\n")
    assert read_book(tmp_path / "book") == [(f"{ROOK} 3 9", ("e1c1", "e8e7")), (f"{ROOK} 0 1", ())]


def test_a_book_ignores_labels(tmp_path):
    (tmp_path / "book").write_text(f"{ROOK} 0 1 [35]\n{ROOK} 0 2 | ? | 7\n{ROOK} 0 3 | x | y\n")
    assert len(read_book(tmp_path / "book")) == 3
