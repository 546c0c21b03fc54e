"""The `beyond` section of params.yaml."""

from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, create_model, model_validator

from chesseval.networks.architecture import Settings
from chesseval.networks.recipe import Recipe
from chesseval.studies.beyond.training import DENSE_64
from chesseval.study.sections import Section

START, CHAMPION, MAIN = "start", "champion", "main"

_Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
_Games = Annotated[int, Field(ge=2, le=2**31 - 1, multiple_of=2)]
_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.+-]{0,59}$")]

# A recipe's keys without its checks of the whole, which must wait for what `like` brings.
_KEYS: dict[str, Any] = {name: (key.annotation, key) for name, key in Recipe.model_fields.items()}
Changes = create_model("Changes", __base__=Settings, games=(str, MAIN), **_KEYS)
Step = create_model("Step", __base__=Changes, like=(_Name, START))


class Variant(NamedTuple):
    like: str | None  # the variant that it changes, and is tested against
    games: str  # a key of `games`
    recipe: Recipe


class Trials(Settings):
    nodes: _Count
    protocol_games: _Games
    ladder_games: _Games
    stockfish_games: _Games
    search: Literal["selective"] | None = None  # None: the study's
    link_games: Annotated[int, Field(ge=0, le=2**31 - 1, multiple_of=2)] = 0  # has no effect


class Road(Settings):
    """The matches that show what each step toward the champion gave."""

    games: _Games
    predecessor: str  # a player, for whoever is like none of the forerunners to meet


class Beyond(Section):
    other_pages = (CHAMPION,)

    games: dict[_Name, Annotated[tuple[str, ...], Field(min_length=1)]]
    start: Changes  # type: ignore[valid-type]
    variants: dict[_Name, Step]  # type: ignore[valid-type]
    forerunners: dict[_Name, Step] = Field(default_factory=dict)  # type: ignore[valid-type]
    champion: Step  # type: ignore[valid-type]
    ladder_games: _Games
    validation_positions: _Count
    cheap: str
    costly: str
    node_factors: tuple[Annotated[float, Field(gt=0, le=1000)], ...]
    seconds: Annotated[float, Field(ge=0.001, le=600)]
    trials: Trials
    road: Road | None = None

    @cached_property
    def resolved(self) -> dict[str, Variant]:
        """Every variant in full, from `start` to `champion`."""
        found: dict[str, Variant] = {}
        steps: dict[str, Any] = {START: self.start, **self.variants, **self.forerunners}
        steps[CHAMPION] = self.champion
        for name, step in steps.items():
            like, keys = getattr(step, "like", None), _inherited(steps, name)
            if (games := keys.pop("games", MAIN)) not in self.games:
                raise ValueError(f"{name} learns from {games}, which is not a key of `games`")
            found[name] = Variant(like, games, _recipe(name, keys))
        return found

    def corpora(self) -> list[tuple[str, str]]:
        return [(f"games.{key}", name) for key, names in self.games.items() for name in names]

    def scorers(self) -> dict[str, Recipe]:
        places = {
            name: f"{key}.{name}" for key in ("variants", "forerunners") for name in dict(self)[key]
        }
        return {places.get(name, name): each.recipe for name, each in self.resolved.items()}

    def changes(self, name: str) -> dict[str, Any]:
        """The keys in which a variant differs from the one that it is like."""
        ours = self.resolved[name]
        theirs = self.resolved[ours.like or name]
        now, before = ({"games": each.games} | dict(each.recipe) for each in (ours, theirs))
        return {key: value for key, value in now.items() if value != before[key]}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if MAIN not in self.games:
            raise ValueError(f"games needs `{MAIN}`, on which every network is measured")
        if taken := {START, CHAMPION, "material"} & set(self.variants):
            raise ValueError(f"variants: the name {min(taken)} is taken; choose another")
        if taken := {START, CHAMPION, "material", *self.variants} & set(self.forerunners):
            raise ValueError(f"forerunners: the name {min(taken)} is taken; choose another")
        for key in ("cheap", "costly"):
            if (name := getattr(self, key)) not in self.resolved.keys() - {CHAMPION}:
                raise ValueError(f"{key}: {name} is not among the variants")
        if self.cheap == self.costly:
            raise ValueError("cheap and costly should name two different variants")
        return self


def _inherited(steps: dict[str, Any], name: str) -> dict[str, Any]:
    chain = [name]
    while like := getattr(steps[chain[0]], "like", None):
        if like not in steps or like == CHAMPION:
            raise ValueError(f"{chain[0]} is like {like}, which is not among the variants")
        if like in chain:
            raise ValueError(f"{like} is like itself, by way of {chain[0]}")
        chain.insert(0, like)
    keys = DENSE_64.model_dump()
    for each in chain:
        keys |= steps[each].model_dump(exclude_unset=True, exclude={"like"})
    return keys


def _recipe(name: str, keys: dict[str, Any]) -> Recipe:
    try:
        return Recipe(**keys)
    except ValueError as error:
        (fault, *_) = error.errors()  # type: ignore[attr-defined]
        place = ".".join([name, *fault["loc"]])
        raise ValueError(f"{place}: {fault['msg'].removeprefix('Value error, ')}") from error


SECTION = Beyond
