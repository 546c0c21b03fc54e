"""The `alphavile` section of params.yaml."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from chesseval.networks.architecture import Settings
from chesseval.study.sections import Section

_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.+-]{0,59}$")]
_Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
_Games = Annotated[_Count, Field(multiple_of=2)]
_Width = Annotated[int, Field(ge=1, le=4096)]
_Block = Annotated[int, Field(ge=0)]
_Pair = tuple[_Name, _Name]


class Tower(Settings):
    kind: Literal["resnet", "vit", "alphavile"]
    blocks: Annotated[int, Field(ge=1, le=100)]
    channels: _Width
    head_width: _Width = 32  # of one head of attention
    # The rest is AlphaVile's. Blocks count from 0, and are mobile blocks unless listed.
    transformers: tuple[_Block, ...] = ()
    large_kernels: tuple[_Block, ...] = ()  # 5 x 5 rather than 3 x 3
    inner: tuple[_Width, _Width] | None = None  # a mobile block's width at either kernel

    @property
    def attended_channels(self) -> int:
        """Three quarters of them, to the nearest whole head."""
        return int(0.75 * self.channels / self.head_width + 0.5) * self.head_width

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.kind != "resnet" and self.channels % self.head_width:
            raise ValueError(f"channels must be a multiple of head_width, {self.head_width}")
        if self.kind != "alphavile" and (self.transformers or self.large_kernels or self.inner):
            raise ValueError(f"a {self.kind} has no transformers, large_kernels or inner")
        if self.kind == "alphavile" and not self.inner:
            raise ValueError("give inner, the widths of a mobile block with 3 x 3 and with 5 x 5")
        if max((0, *self.transformers, *self.large_kernels)) >= self.blocks:
            raise ValueError(f"its blocks are numbered from 0 to {self.blocks - 1}")
        if self.transformers and self.attended_channels >= self.channels:
            raise ValueError("a transformer block needs channels of at least 3 x head_width")
        return self


class Design(Settings):
    """All that decides a network's shape."""

    tower: Tower
    inputs: Literal["v1", "v2"] = "v2"
    head: Literal["mse", "wdlp"] = "wdlp"


class Variant(Settings):
    tower: _Name
    inputs: Literal["v1", "v2"] = "v2"
    head: Literal["mse", "wdlp"] = "wdlp"


class Schedule(Settings):
    optimizer: Literal["nesterov", "adam"]
    learning_rate: Annotated[float, Field(gt=1e-5, le=10)]  # at its peak
    cycle: Annotated[float, Field(gt=0, le=0.85)]  # the share of the steps that it rises and falls
    weight_decay: Annotated[float, Field(ge=0, le=1)]
    batch_size: Annotated[int, Field(ge=2, le=65_536)]
    epochs: Annotated[int, Field(ge=1, le=1000)]
    checks: Annotated[int, Field(ge=1, le=1000)]  # points on the learning curve


class Comparisons(Settings):
    """The two variants that answer each question: the newer idea first."""

    inputs: _Pair
    heads: _Pair
    features: _Pair
    hybrid: _Pair
    transformer: _Pair


class AlphaVile(Section):
    corpus: str
    tuning: Annotated[float, Field(gt=0, le=0.25)]
    training_positions: _Count | None
    tuning_positions: _Count
    validation_positions: _Count | None
    towers: dict[_Name, Tower]
    variants: dict[_Name, Variant]
    comparisons: Comparisons
    entrants: tuple[_Name, ...]
    schedule: Schedule
    nodes: _Count
    search_batch: Annotated[int, Field(ge=1, le=1024)]
    match_games: _Games
    ladder_games: _Games
    attribution_positions: _Count
    attribution_steps: Annotated[int, Field(ge=1, le=4096)]
    sizes: dict[_Name, Tower]

    def design(self, name: str) -> Design:
        variant = self.variants[name]
        return Design(tower=self.towers[variant.tower], inputs=variant.inputs, head=variant.head)

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        for name, variant in self.variants.items():
            if variant.tower not in self.towers:
                raise ValueError(f"the tower of {name}, {variant.tower}, is not among towers")
        for place, names in (*self.comparisons, ("entrants", self.entrants)):
            if unknown := [name for name in names if name not in self.variants]:
                raise ValueError(f"{place} names {unknown[0]}, which is not among variants")
            if len(set(names)) < len(names):
                raise ValueError(f"{place} names a variant twice")
        return self


SECTION = AlphaVile
