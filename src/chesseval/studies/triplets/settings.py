"""The section `triplets` of params.yaml."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from chesseval.data.encodings import ENCODINGS
from chesseval.inference.outline import Outline
from chesseval.studies.triplets.recipe import Count, Recipe
from chesseval.study.sections import Section

_Width = Annotated[int, Field(ge=1, le=4096)]
_Games = Annotated[Count, Field(multiple_of=2)]


class Triplets(Recipe, Section):
    corpus: str
    strong_corpus: str | None
    width: _Width
    small_width: _Width
    ranked_positions: Annotated[int, Field(ge=100, le=10**7)]
    searched_positions: Annotated[int, Field(ge=2, le=10_000)]
    search_depth: Annotated[int, Field(ge=1, le=20)]
    nodes: Count | None = None  # None: the profile's
    ladder_games: _Games
    match_games: _Games
    sunfish_games: _Games
    sunfish_nodes: Count
    node_factors: Annotated[tuple[Count, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _has_a_smaller_network(self) -> Self:
        if self.small_width >= self.width:
            raise ValueError(f"small_width must be less than width, which is {self.width}")
        return self

    def outlines(self) -> dict[str, Outline]:
        outline = Outline(ENCODINGS["one_hot_squares"].shape)
        return {"width": outline.with_head((self.width,) * self.depth)}  # small_width is less

    @property
    def networks(self) -> dict[str, dict[str, Any]]:
        """How each differs from the source's."""
        strong = {"triplets_strong": {"corpus": self.strong_corpus}} if self.strong_corpus else {}
        return {"triplets": {}, **strong, "triplets_small": {"width": self.small_width}}

    @property
    def recipe(self) -> Recipe:
        return Recipe(**self.model_dump(include=set(Recipe.model_fields)))


SECTION = Triplets
