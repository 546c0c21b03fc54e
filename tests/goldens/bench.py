"""The inputs that goldens share, each made when it is first wanted."""

import lzma
import re
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np

from chesseval.arena.openings import EMBEDDED_CORPUS
from chesseval.arena.stockfish import StockfishNotFoundError, find_stockfish
from chesseval.data.ingest import ingest
from chesseval.data.positions import Positions, Sample
from chesseval.rules.board import BOARD
from chesseval.runs.store import RunStore
from chesseval.studies.triplets.sunfish import RELEASE, ready_sunfish
from goldens import networks

_STOCKFISH = "Stockfish 15.1"
_TOOLS = Path(__file__).parents[2] / ".tools"
_EMBEDDED_GAMES = 250

# What the embedded games lack or seldom have: set-up positions, one of them without moves, en
# passant, underpromotion, stalemate, a threefold repetition, and evaluations beyond any cap.
ODD_GAMES = """
[FEN "r3k2r/1P4pp/8/3pP3/8/8/6PP/R3K2R w KQkq d6 0 20"]

20. exd6 {[%eval 2.5]} O-O {[%eval 70.0]} 21. bxa8=N {[%eval 9.1]} Rxa8 {[%eval -80.0]}
22. O-O-O {[%eval #7]} Ra1+ {[%eval #-3]} 23. Kb2 Rxd1 {[%eval 0.0]} 1-0

[FEN "8/2k1b3/2P5/3KP2B/8/8/8/8 b - - 12 56"]

1/2-1/2

[FEN "7k/8/5K2/8/8/8/8/6Q1 b - - 0 1"]

1... Kh7 {[%eval #1]} 2. Kf7 {[%eval #1]} Kh8 {[%eval #1]} 3. Qg6 {[%eval 0.0]} 1/2-1/2

[Event "Repetition"]

1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4 e5 1/2-1/2

[Event "Mate"]

1. f3 {[%eval -0.5]} e5 {[%eval -0.6]} 2. g4 {[%eval #-1]} Qh4# 0-1

"""


class UnavailableError(Exception):
    """A golden needs a program that this machine lacks."""


class Bench:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def scratch(self):
        """A new, empty folder, so that nothing is found from an earlier run."""
        return Path(tempfile.mkdtemp(dir=self.folder))

    def run_store(self):
        return RunStore(self.scratch())

    def checkpoint(self):
        return self.scratch() / "epoch.npz"

    def store_of(self, text):
        folder = self.scratch()
        (folder / "games.pgn").write_text(text, encoding="utf-8")
        return ingest([folder / "games.pgn"], folder / "store", workers=1)

    def saved(self, network):
        """The path of a network, in a folder like the one that a training leaves."""
        path = self.scratch() / "network.npz"
        network.save(path)
        return path

    @cached_property
    def games(self):
        return self.store_of(self._pgn)

    @cached_property
    def games_without_evals(self):
        return self.store_of(re.sub(r"\{[^}]*\}", "", self._pgn))

    @cached_property
    def odd_games(self):
        return self.store_of(ODD_GAMES)

    @cached_property
    def boards(self):
        """Positions far apart, and then positions one move apart, which evaluators update."""
        spread = Positions(self.games, Sample(part="training", held_out=0, positions=150))
        in_turn = Positions(self.odd_games, Sample(part="training", held_out=0))
        return np.concatenate([spread.load()[0], in_turn.load()[0]], dtype=BOARD)

    @cached_property
    def stockfish(self):
        try:
            found = find_stockfish(tools=_TOOLS)
        except StockfishNotFoundError as error:
            raise UnavailableError(str(error)) from error
        if found.version != _STOCKFISH:
            raise UnavailableError(f"needs {_STOCKFISH}, and {found.path} is {found.version}")
        return found

    @cached_property
    def sunfish(self):
        if not (_TOOLS / f"sunfish-{RELEASE}").is_dir():
            raise UnavailableError("needs Sunfish: run `chesseval sunfish`")
        return ready_sunfish(_TOOLS)

    @cached_property
    def scorer(self):
        return self.saved(networks.exact_dense())

    @cached_property
    def classifier(self):
        return self.saved(networks.material_classifier())

    @cached_property
    def keras_scorer(self):
        return self.saved(networks.needing_keras(networks.exact_dense(), self.scratch()))

    @cached_property
    def keras_classifier(self):
        return self.saved(networks.needing_keras(networks.material_classifier(), self.scratch()))

    @cached_property
    def policy_values(self):
        """The file of an untrained network with each kind of tower."""
        designs = networks.DESIGNS.items()
        return {kind: self.saved(networks.policy_value(design)) for kind, design in designs}

    @cached_property
    def _pgn(self):
        with lzma.open(EMBEDDED_CORPUS, "rt", encoding="utf-8") as file:
            head = file.read(2_000_000)
        return ODD_GAMES + "[Event ".join(head.split("[Event ")[: _EMBEDDED_GAMES + 1])
