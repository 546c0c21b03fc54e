"""A corpus that a network plays on, read back with python-chess."""

import shutil

import chess
import pytest

from chesseval.arena.contract import Limit
from chesseval.arena.player import Player
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_model
from chesseval.rules.notation import move_to_uci, to_fen
from chesseval.study.corpora import open_corpus
from chesseval.study.inputs import write_inputs
from chesseval.study.study import Study

GAMES = [
    "1. e4 e5 2. Qh5 Nc6 3. Qxe5+ Nxe5 0-1",
    '[FEN "4k3/8/8/8/8/8/8/R3K3 b Q - 0 1"]\n\n1... Ke7 2. O-O-O Ke6 3. Kb1 0-1',
    "1. f3 e5 2. g4 Qh4# 0-1",
    "1. d4 1-0",
]
AFTER_FOUR_PLIES = {
    "r1bqkbnr/pppp1ppp/2n5/4p2Q/4P3/8/PPPP1PPP/RNB1KBNR w KQkq - 2 3",
    "8/8/4k3/8/8/8/8/1K1R4 b - - 4 3",
}


@pytest.fixture
def study_of(tmp_path, change):
    def make(games=GAMES, labels=None, **keys):
        (tmp_path / "games.pgn").write_text("\n\n".join(games))
        how = {"network": "material", "after_plies": 4, "nodes": 200} | keys
        corpus = {"paths": [str(tmp_path / "games.pgn")], "played_on": how, "labels": labels}
        keys = {"corpora.own": corpus, "profiles.quick.corpus": "own", "machine.workers": 1}
        change(tmp_path, keys)
        return Study(root=tmp_path)

    return make


def test_each_unfinished_game_goes_on_by_the_networks_moves_to_its_true_end(study_of):
    games = open_corpus(study_of(), "own")
    engine = Player("material", limit=Limit(nodes=200)).engine()
    assert {to_fen(board) for board in games.starts} == AFTER_FOUR_PLIES
    assert len(games) == 2
    for row in games.games:
        board = chess.Board(fen := to_fen(games.starts[row["start"]]))
        for move in games.moves[row["first_ply"] :][: row["plies"]]:
            so_far = [each.uci() for each in board.move_stack]
            assert move_to_uci(int(move)) == engine.search(fen, so_far, nodes=200).move
            board.push_uci(move_to_uci(int(move)))
        assert board.result(claim_draw=True) == {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[row["result"]]


def test_the_new_moves_are_labelled_and_finished_batches_are_kept(study_of, tmp_path):
    games = open_corpus(study_of(labels={"depth": 1}), "own")
    assert games.summary["evals"] >= games.summary["plies"] - len(games) > 10  # A mate has none.
    (batch,) = (tmp_path / ".store/play_on").glob("*/*/games.pgn")
    written = batch.stat().st_mtime_ns
    shutil.rmtree(tmp_path / ".store/corpus")
    assert open_corpus(study_of(GAMES[::-1], {"depth": 1}), "own").digest == games.digest
    assert batch.stat().st_mtime_ns == written


def test_the_stages_depend_on_the_networks_weights(study_of, tmp_path):
    write_inputs(study_of(network="dense_64"), tmp_path / "reports")
    assert load_model("dense_64").digest in (tmp_path / "reports/inputs/corpora.json").read_text()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"after_plies": 7}, "every game has ended after 7 plies"),
        ({"network": "nobody"}, "nobody"),
        ({"nodes": 0}, "corpora.own.played_on.nodes"),
    ],
)
def test_a_mistake_is_named(study_of, keys, cause):
    with pytest.raises(ChessevalError, match=cause):
        open_corpus(study_of(**keys), "own")
