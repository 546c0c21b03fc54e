"""The source's twenty endgames with bishops of opposite colours, and its networks' values."""

from typing import NamedTuple


class Endgame(NamedTuple):
    position: str  # the first two fields of a FEN
    result: int  # for White, as the source gives it
    plain: float  # for the mover, by the network with inputs V1 and the MSE head
    extended: float  # the same with V2 and WDLP

    @property
    def fen(self) -> str:
        return f"{self.position} - - 0 56"

    @property
    def result_for_mover(self) -> int:
        return self.result if self.position.endswith("w") else -self.result


ENDGAMES = (
    Endgame("8/2k1b3/2P5/3KP2B/8/8/8/8 w", 0, 0.3332, 0.2025),
    Endgame("8/3k4/8/2pK4/8/4b1p1/8/5B2 w", 0, -0.4940, -0.2304),
    Endgame("5k2/8/8/7p/1b1p4/8/B7/5K2 b", 0, 0.4385, 0.2500),
    Endgame("8/2b1k3/8/1B1PP3/3K4/8/8/8 w", 0, 0.4313, 0.4561),
    Endgame("8/2k5/4Bp2/2b1p1p1/4K2p/7P/8/8 b", 0, 0.1648, 0.2121),
    Endgame("8/8/8/5B2/1p3b2/2k1p3/8/5K2 w", 0, -0.6412, -0.4157),
    Endgame("8/3k4/p2P4/2P4p/2bB4/P6P/5K2/8 w", 0, 0.3874, 0.4465),
    Endgame("7b/4k2P/6K1/2p2P2/7P/1B6/8/8 b", 0, -0.6286, -0.6233),
    Endgame("4k2b/7P/5PK1/7P/8/1B6/8/8 w", 0, 0.7649, 0.8562),
    Endgame("8/5pK1/4k3/6B1/5PbP/6P1/8/8 b", 0, -0.4810, -0.4294),
    Endgame("2r3k1/5ppp/p7/5q2/3P4/b2B2P1/P1R2P1P/5QK1 b", 0, -0.5099, -0.5594),
    Endgame("5k2/5pp1/p6p/5B2/3P4/6P1/P3KP1P/2b5 w", 0, 0.3222, 0.4718),
    Endgame("3b4/p4B1p/8/6k1/6P1/8/1P3PK1/8 w", 0, 0.2920, 0.0783),
    Endgame("6B1/4b3/7p/3Pk2P/6PP/7K/8/8 w", 0, 0.4867, 0.5590),
    Endgame("8/8/8/7p/2p5/5K1k/2Bb4/8 w", 0, -0.3318, -0.1916),
    Endgame("3R4/4BK1k/r5p1/2P2bP1/8/8/8/8 w", 1, 0.8304, 0.8714),
    Endgame("8/2k1b3/2P5/3K1P1B/8/8/8/8 w", 1, 0.4072, 0.3321),
    Endgame("3k1b2/8/3PP3/1B1K4/8/8/8/8 w", 1, 0.7121, 0.8229),
    Endgame("8/2k5/2P1K3/6p1/5p2/2b2B1P/6P1/8 b", 1, -0.2412, -0.1441),
    Endgame("8/8/4b1p1/2Bp3p/5P1P/1pK1Pk2/8/8 b", -1, 0.4053, 0.4225),
)
