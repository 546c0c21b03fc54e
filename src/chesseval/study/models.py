"""The models that a notebook has asked for, with their tables. They may have no weights here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Self

import pandas as pd

from chesseval.engine.features import FEATURE_NAMES, STEP_NAMES
from chesseval.engine.searches import SEARCHES
from chesseval.errors import ChessevalError
from chesseval.runs.steps import Steps
from chesseval.study.mistakes import require_one_of, whole_number
from chesseval.study.records import Records, Row, stacked
from chesseval.study.trained import Trained
from chesseval.study.training_task import LATE_FILES
from chesseval.study.variants import written

# Whatever ignores the board has a mean recall of 1/3, however common each result is.
_BLIND_RECALL, _MARGIN = 1 / 3, 0.01


@dataclass(frozen=True, kw_only=True)
class Member:
    """One variant and seed, as it plays."""

    variant: str
    seed: int
    digest: str | None
    loaded_as: str | None = None  # tells apart the players that have no weights
    row: Row = field(default_factory=dict, compare=False)
    records: Records = field(default_factory=Records, compare=False)  # that hold its other tables
    make: Callable[[], Steps[Trained]] = field(compare=False)
    trained: Trained | None = field(default=None, compare=False)  # None: it was read from records
    nodes: int | None = None
    share: float = 1.0
    search: str | None = None
    without: tuple[str, ...] = ()
    checkpoint: int | None = None
    weights: str | None = None

    @property
    def labels(self) -> Row:
        """With the digest among them, no row can be taken for another network's."""
        return {"variant": self.variant, "seed": self.seed, "digest": self.digest}

    @property
    def playing(self) -> str | None:
        """How it differs from playing as the profile says."""
        keys = {"nodes": self.nodes, "search": self.search, "checkpoint": self.checkpoint}
        given = keys | {"weights": self.weights, "share": None if self.share == 1 else self.share}
        given["without"] = " ".join(self.without) or None
        return written({key: value for key, value in given.items() if value is not None}) or None

    def node_limit(self, usual: int) -> int:
        return max(round(self.share * (self.nodes or usual)), 1)


class Models:
    """Models by variant and seed. Index it by a name or a list of names, and join two with `+`."""

    def __init__(self, members: Iterable[Member] = ()) -> None:
        self.members = list(dict.fromkeys(members))
        known: dict[tuple[str, int], str | None] = {}
        for each in self.members:
            identity = each.digest or each.loaded_as
            if known.setdefault((each.variant, each.seed), identity) != identity:
                raise ChessevalError(f"two models are both called {each.variant}: rename one")

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Member]:
        return iter(self.members)

    def __add__(self, other: "Models") -> Self:
        return type(self)([*self, *other])

    def __getitem__(self, names: str | Iterable[str]) -> Self:
        names = [names] if isinstance(names, str) else list(names)
        for name in names:
            require_one_of("variant", name, self.variants)
        return type(self)(each for name in names for each in self if each.variant == name)

    def __repr__(self) -> str:
        return f"<{len(self)} models: {', '.join(self.variants)}>"

    @property
    def variants(self) -> list[str]:
        return list(dict.fromkeys(each.variant for each in self))

    @property
    def table(self) -> pd.DataFrame:
        """One row per variant and seed: what was measured in training, and its recipe's keys."""
        rows = [each.labels | each.row for each in self._distinct]
        table = stacked("networks", [pd.DataFrame(rows)])
        if {"normalized_accuracy", "kind"} <= set(table):
            is_blind = table["normalized_accuracy"] < _BLIND_RECALL + _MARGIN
            table["learned"] = ~(is_blind & (table["kind"] == "network"))
        return table

    @property
    def curves(self) -> pd.DataFrame:
        """One row per epoch."""
        return self.details("curves")

    def details(self, name: str) -> pd.DataFrame:
        """Another table that their training left, such as `layers`."""
        rows = [each.records.find(name, each.labels) for each in self._distinct]
        return stacked(name, rows).drop(columns="digest", errors="ignore")

    def seeds(self, *seeds: int) -> Self:
        wanted = [whole_number("each argument of `seeds`", seed) for seed in seeds]
        return type(self)(each for each in self if each.seed in wanted)

    def playing(
        self,
        *,
        nodes: int | pd.DataFrame | None = None,
        share: float | None = None,
        search: str | None = None,
        without: Sequence[str] = (),
        checkpoint: int | None = None,
        weights: str | None = None,
    ) -> Self:
        """The same models as other players.

        Args:
            nodes: a move, or a table with `variant`, `seed` and `nodes`.
            share: of those nodes. A ladder of one opponent gets the same share of its own.
            search: "alpha-beta", "selective", "MCTS" or "MTD(f)".
            without: features of that search to switch off, as `chesseval ablate` names them.
            checkpoint: the epoch after which they play, if their training kept it.
            weights: one of the late checkpoints, "late1" to "late9" or "last", or "averaged".
        """
        if weights is not None:
            require_one_of("weights", weights, LATE_FILES)
        if search is not None:
            require_one_of("search", search, SEARCHES)
        without = (without,) if isinstance(without, str) else tuple(without)
        for feature in without:
            require_one_of("without", feature, FEATURE_NAMES + STEP_NAMES)
        if share is not None and not 0 < share < float("inf"):
            raise ChessevalError(f"share must be above 0, not {share}")

        def changed(each: Member) -> Member:
            return replace(
                each,
                nodes=each.nodes if nodes is None else _nodes_of(each, nodes),
                share=share or each.share,
                search=search or each.search,
                without=without or each.without,
                checkpoint=each.checkpoint if checkpoint is None else checkpoint,
                weights=weights or each.weights,
            )

        return type(self)(map(changed, self))

    @property
    def _distinct(self) -> list[Member]:
        return list({(each.variant, each.seed): each for each in self}.values())


def require_models(*given: object) -> None:
    for each in given:
        if not isinstance(each, Models):
            raise ChessevalError(
                f"{each!r:.60} is not what `train` or `load` gives. Join several of those with +."
            )


def _nodes_of(member: Member, nodes: object) -> int:
    if isinstance(nodes, pd.DataFrame):
        own = nodes[(nodes["variant"] == member.variant) & (nodes["seed"] == member.seed)]
        if len(own) != 1:
            raise ChessevalError(f"nodes needs one row for {member.variant}, seed {member.seed}")
        nodes = own["nodes"].iloc[0]
    if not isinstance(nodes, Integral) or nodes < 1:
        raise ChessevalError(f"nodes must be a whole number of at least 1, not {nodes!r}")
    return int(nodes)
