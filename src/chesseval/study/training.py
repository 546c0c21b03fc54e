"""From recipes to models: read from the records, found in the run store, or trained."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.players import parse_player
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_model
from chesseval.runs.steps import Steps, at_once, run_steps
from chesseval.study.choosing import Choice, trainer
from chesseval.study.mistakes import require_name
from chesseval.study.models import Member, Models
from chesseval.study.recording import Recording
from chesseval.study.records import Records, Row
from chesseval.study.sections import Fixed
from chesseval.study.trained import Trained, TrainedModel
from chesseval.study.variants import as_yaml
from chesseval.study.workspace import Workspace


def train(
    study: Workspace,
    recording: Recording,
    chosen: Sequence[Choice],
    seeds: Callable[[str], Iterable[int]],
    *,
    weights: bool,
) -> Models:
    wanted = [
        (choice, seed)
        for choice in chosen
        for seed in ([1] if isinstance(choice.recipe, Fixed) else seeds(choice.variant))
    ]
    trusts_records = study.only_reads or not weights
    holders = [_holder(recording, *each) if trusts_records else None for each in wanted]
    missing = [each for each, holder in zip(wanted, holders, strict=True) if holder is None]
    missing.sort(key=lambda each: each[1])  # A run that is cut short has a seed of each.
    made: dict[tuple[str, int], Trained] = {}
    if missing:
        recording.require_work_allowed(f"{missing[0][0].variant}, seed {missing[0][1]}")
        with study.executor() as executor:
            done = run_steps(executor, [_maker(study, *each, not weights)() for each in missing])
        made = {(c.variant, seed): each for (c, seed), each in zip(missing, done, strict=True)}
        _record(
            recording, [(c, s, made[c.variant, s]) for c, s in wanted if (c.variant, s) in made]
        )
    elif not wanted and not study.only_reads:
        recording.add("networks", [])  # The stages that follow read it, even if it is empty.
    return Models(
        _member(study, choice, seed, holder or recording.own, made.get((choice.variant, seed)))
        for (choice, seed), holder in zip(wanted, holders, strict=True)
    )


def load(study: Workspace, player: str, name: str) -> Models:
    require_name("name", name)
    if player.partition(":")[0] in ("stockfish", "uci"):
        trained = Trained(engine=partial(_engine, study, player))
    else:
        trained = Trained(model=load_model(player))
    make, row = partial(at_once, trained), {"kind": "control"}
    member = Member(variant=name, seed=1, digest=trained.digest, row=row, make=make)
    # Under its own name it is the same player as the control that `train` gives.
    loaded_as = None if trained.digest or player == name else player
    return Models([replace(member, trained=trained, loaded_as=loaded_as)])


def with_weights(
    study: Workspace, recording: Recording, members: Sequence[Member]
) -> list[TrainedModel]:
    """Those that were read or restored are found in the run store, or trained again."""
    if members:
        recording.require_work_allowed(f"the weights of {members[0].variant}")
    works = [
        at_once(each.trained) if each.trained and not each.trained.lacks_weights else each.make()
        for each in members
    ]
    with study.executor() as executor:
        done = run_steps(executor, works)
    for member, trained in zip(members, done, strict=True):
        if trained.digest != member.digest:
            raise ChessevalError(
                f"{member.variant}, seed {member.seed}, had to be trained again, and is not the "
                "network that its saved results describe. Run again from `train`, without records."
            )
    return [as_it_plays(study, *each) for each in zip(members, done, strict=True)]


def as_it_plays(study: Workspace, member: Member, trained: Trained) -> TrainedModel:
    how = member.node_limit(study.scale.nodes), member.search, member.checkpoint, member.weights
    return TrainedModel(member.variant, member.seed, trained, *how, member.without)


def _engine(study: Workspace, player: str, limit: Limit) -> AnyPlayer:
    return parse_player(player, limit, stockfish=lambda: study.stockfish)


def _labels(choice: Choice, seed: int) -> Row:
    return {"variant": choice.variant, "seed": seed, "recipe": choice.text}


def _settings_of(choice: Choice) -> str:
    """Without defaults, so that a key which is added to the schema changes nothing."""
    keys = choice.recipe.model_dump_json(exclude_defaults=True)
    return hashlib.sha256(keys.encode()).hexdigest()[:8]


def _holder(recording: Recording, choice: Choice, seed: int) -> Records | None:
    """params.yaml may have changed since the records were made. Version 1 did not note it."""
    holders = (
        recording.holder("networks", _labels(choice, seed) | {"settings": settings})
        for settings in (_settings_of(choice), None)
    )
    return next(filter(None, holders), None)


def _maker(
    study: Workspace, choice: Choice, seed: int, restored: bool = False
) -> Callable[[], Steps[Trained]]:
    options = {} if choice.section else {"name": choice.variant, "restored": restored}
    return partial(trainer(choice.section).train, study, choice.recipe, seed, **options)


def _record(recording: Recording, made: Sequence[tuple[Choice, int, Trained]]) -> None:
    tables: dict[str, list[tuple[Row, pd.DataFrame]]] = {"networks": []}
    for choice, seed, trained in made:
        row = pd.DataFrame(
            [{"settings": _settings_of(choice), "digest": trained.digest} | trained.facts]
        )
        tables["networks"].append((_labels(choice, seed), row))
        labels = {"variant": choice.variant, "seed": seed, "digest": trained.digest}
        for name, rows in trained.tables.items():
            tables.setdefault(name, []).append((labels, pd.DataFrame(rows)))
        recording.own.receipts |= trained.receipt
    for name, parts in tables.items():
        recording.add(name, parts)


def _member(
    study: Workspace, choice: Choice, seed: int, records: Records, trained: Trained | None
) -> Member:
    row = records.find("networks", _labels(choice, seed)).to_dict("records")[0]
    row = {str(key): None if pd.isna(value) else value for key, value in row.items()}
    row.pop("settings", None)
    keys = {} if isinstance(choice.recipe, Fixed) else choice.recipe.model_dump()
    for key, value in keys.items():
        if row.get(key) is None:  # The column may be there for another study's sake.
            row[key] = as_yaml(value) if isinstance(value, tuple | list | dict) else value
    return Member(
        variant=choice.variant,
        seed=seed,
        digest=row.get("digest"),
        row=row,
        records=records,
        make=_maker(study, choice, seed),
        trained=trained,
    )
