import lzma
import shutil
from pathlib import Path

import chess.pgn
import pytest

from chesseval.arena.openings import EMBEDDED_CORPUS
from chesseval.arena.own_games import is_one_match, is_one_synthesis

MATCH = Path(__file__).with_name("match_version_1.pgn").read_text()
SYNTHETIC = lzma.decompress(EMBEDDED_CORPUS.read_bytes()).decode().split("\n\n[Event", 3)[:3]
MINE = '[Event "Club night"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n\n'

EDITS = {
    "a game after": lambda text: text + MINE,
    "a game before": lambda text: MINE + text,
    "bare moves after": lambda text: text + "1. e4 e5 1-0\n",
    "another run after": lambda text: text * 2,
    "a comment": lambda text: text.replace(" 9. ", " {a good plan} 9. ", 1),
    "a comment to the line's end": lambda text: text.replace(" 9. ", " ; why\n9. ", 1),
    "a variation": lambda text: text.replace(" 9. ", " (8... h6) 9. ", 1),
    "a sign": lambda text: text.replace(" 9. ", "!? 9. ", 1),
    "a glyph": lambda text: text.replace(" 9. ", " $1 9. ", 1),
    "a tag": lambda text: text.replace("[Seed", '[Annotator "Me"]\n[Seed', 1),
    "a rating": lambda text: text.replace("[Seed", '[WhiteElo "2000"]\n[Seed'),
    "a date": lambda text: text.replace("????.??.??", "2024.01.01"),
    "a game of another seed": lambda text: text.replace('[Seed "0"]', '[Seed "7"]', 1),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(
    ("is_own", "text"),
    [(is_one_match, MATCH), (is_one_synthesis, "\n\n[Event".join(SYNTHETIC) + "\n\n")],
    ids=["match", "synthesis"],
)
def test_anything_of_the_users_makes_the_file_theirs(tmp_path, is_own, text, edit):
    (tmp_path / "a.pgn").write_text(text)
    assert is_own(tmp_path / "a.pgn")
    (tmp_path / "a.pgn").write_text(EDITS[edit](text))
    assert not is_own(tmp_path / "a.pgn")


def test_the_embedded_corpus_is_a_synthesis_and_no_match(tmp_path):
    assert is_one_synthesis(EMBEDDED_CORPUS)
    assert not is_one_match(EMBEDDED_CORPUS)
    (tmp_path / "a.pgn").write_text(MATCH)
    assert not is_one_synthesis(tmp_path / "a.pgn")
    assert not is_one_synthesis(Path(shutil.copy(tmp_path / "a.pgn", tmp_path / "a.xz")))


def test_a_users_game_that_is_called_a_match_is_not_ours(tmp_path):
    game = chess.pgn.Game({"Event": "Match", "Round": "1.1", "Result": "1-0"})
    game.headers.update(Site="?", Date="????.??.??", White="Me", Black="You")
    game.add_line([chess.Move.from_uci("e2e4")])
    (tmp_path / "a.pgn").write_text(f"{game}\n\n")
    assert not is_one_match(tmp_path / "a.pgn")
