"""What the regression's records mean, in words that stay true whatever the numbers are."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from chesseval.report.companions import regression_published as published
from chesseval.report.companions.estimates import ENDS, negated, written
from chesseval.report.pages.formats import number, percent
from chesseval.report.pages.page import counted, listed
from chesseval.stats.elo import Estimate
from chesseval.stats.means import difference
from chesseval.studies.regression.labels import CHECKMATE, FORCED_MATE
from chesseval.studies.regression.settings import ORIGINAL
from chesseval.study.companions.regression import Records
from chesseval.study.companions.standings import mean_ratings

_UNKNOWN = Estimate(float("nan"), float("nan"), float("nan"))
_METRICS: dict[str, tuple[str, Callable[[float], str], str]] = {
    "mse": ("MSE", number, ""),
    "mae": ("MAE", partial(number, digits=2), " pawns"),
    "leader_accuracy": ("leader accuracy", lambda share: number(100 * share, 1), " points"),
    "elo": ("rating", number, " Elo"),
}


def weight_of_mates(records: Records) -> str:
    test = records.labels.set_index("part").loc["test"]
    forced, final = test["forced mate share"], test["checkmate share"]
    from_mates = forced * FORCED_MATE**2 + final * CHECKMATE**2
    constant = _find(records.errors, "constant", "all", "mse")
    return (
        f"Mates are {percent(forced + final)} of these test labels. Calling them all level would "
        f"alone cost an MSE of {number(from_mates)}, and the constant predictor's whole MSE is "
        f"{written(constant)}. So an MSE depends on the share of mates, which the source does not "
        "give."
    )


def stopping(records: Records) -> str:
    runs, limit = records.networks.query("variant == @ORIGINAL"), records.setup["epochs"].iloc[0]
    text = (
        f"Training ran for {listed(map(str, runs['epochs']))} epochs, against the source's "
        f"{published.EPOCHS}."
    )
    if cut := (runs["epochs"] - runs["best_epoch"] < records.setup["patience"].iloc[0]).sum():
        text += f" The limit of {limit} ended {counted(cut, 'run')} before early stopping did."
    return text


def beside_published(records: Records) -> str:
    clauses = []
    for metric, theirs in published.TEST.items():
        ours = _find(records.errors, ORIGINAL, "all", metric)
        clause = f"an {metric.upper()} of {written(ours, _METRICS[metric][1])}"
        if pd.notna(ours.low):
            place = "below" if theirs < ours.low else "above" if theirs > ours.high else "inside"
            clause += f", with the published {theirs} {place} that interval"
        clauses.append(clause)
    return f"**The original network** has {'; and '.join(clauses)}."


def beside_controls(records: Records) -> str:
    def beside(control: str, metric: str, words: str) -> str:
        gap = negated(_find(records.gaps, control, "all", metric))
        return f"- {_against(records, gap, metric, words)}"

    return "\n".join(
        [
            beside("constant", "mse", "the constant's"),
            beside("fitted_material", "mse", "that of a line through the material count"),
            beside("material", "mae", "the bare count's"),
            beside("material", "leader_accuracy", "the bare count's"),
        ]
    )


def other_networks(records: Records) -> str:
    def beside(name: str, metric: str) -> str:
        return _against(records, _find(records.gaps, name, "all", metric), metric, "the original's")

    lines = [
        f"- **`{name}`.** {beside(name, 'mse')} {beside(name, 'leader_accuracy')}"
        for name in _others(records)
    ]
    return "\n".join(lines) or "*This run has no other network.*"


def blindness(records: Records) -> str:
    def beside(name: str, metric: str) -> str:
        gap = _find(records.gaps, name, "sharp", metric)
        return _against(records, gap, metric, "that on quiet ones")

    lines = [
        f"- **`{name}`.** {beside(name, 'mae')} {beside(name, 'leader_accuracy')}"
        for name in (ORIGINAL, "material")
    ]
    return "\n".join(["On sharp positions:\n", *lines])


def play(records: Records) -> str:
    elo, lines = _ratings(records), []
    rivals = {ORIGINAL: "material"} | dict.fromkeys(_others(records), ORIGINAL)
    for name, rival in rivals.items():
        verdict = _against(records, difference(elo[name], elo[rival]), "elo", f"that of `{rival}`")
        lines.append(f"- **`{name}`** is rated {written(elo[name])}. {verdict}")
    if faults := records.ratings["faults"].sum():
        lines.append(f"\nAn engine hung, died or moved illegally in {counted(faults, 'game')}.")
    return "\n".join(lines)


def conclusion(records: Records) -> str:
    def answer(gain: Estimate) -> str:
        replies = {1: "Yes", -1: "No, the reverse", 0: "The sample is too small to tell"}
        return replies[_sign(records, gain)]

    def which(gains: dict[str, Estimate]) -> str:
        better = [f"`{name}`" for name, gain in gains.items() if _sign(records, gain) > 0]
        return f"Yes: {listed(better)}" if better else "None is shown to"

    gap, elo, others = partial(_find, records.gaps), _ratings(records), _others(records)
    answers = {
        "Does the original have a lower MSE than a line through the material count?": answer(
            gap("fitted_material", "all", "mse")
        ),
        "Does it name the leader more often than the count does?": answer(
            negated(gap("material", "all", "leader_accuracy"))
        ),
        "Is its MAE larger on sharp positions?": answer(gap(ORIGINAL, "sharp", "mae")),
        "Does it play better than the count?": answer(difference(elo[ORIGINAL], elo["material"])),
        "Does another network have a lower MSE than the original?": which(
            {name: negated(gap(name, "all", "mse")) for name in others}
        ),
        "Does another play better?": which(
            {name: difference(elo[name], elo[ORIGINAL]) for name in others}
        ),
    }
    return "\n".join(f"- {question} **{reply}.**" for question, reply in answers.items())


def _find(table: pd.DataFrame, name: str, kind: str, metric: str) -> Estimate:
    rows = table[(table[["variant", "kind", "metric"]] == [name, kind, metric]).all(axis=1)]
    return Estimate(*rows[ENDS].iloc[0]) if len(rows) else _UNKNOWN


def _others(records: Records) -> list[str]:
    return [name for name in records.networks["variant"].unique() if name != ORIGINAL]


def _ratings(records: Records) -> dict[str, Estimate]:
    return {name: Estimate(*row) for name, *row in mean_ratings(records.ratings).itertuples()}


def _sign(records: Records, gap: Estimate) -> int:
    """0 unless the interval leaves out zero. One seed cannot show how much seeds differ."""
    return int(gap.low > 0) - int(gap.high < 0) if records.setup["seeds"].iloc[0] > 1 else 0


def _against(records: Records, gap: Estimate, metric: str, other: str) -> str:
    """A sentence on how a metric compares with the `other`, which it exceeds by `gap`."""
    name, write, unit = _METRICS[metric]
    if pd.isna(gap.value):
        return f"There are no positions on which to compare its {name}."
    if sign := _sign(records, gap):
        side, size = ("above", gap) if sign > 0 else ("below", negated(gap))
        return f"Its {name} is {side} {other}, by {written(size, write)}{unit}."
    return (
        f"The sample is too small to tell its {name} from {other}: the gap is "
        f"{written(gap, write)}{unit}."
    )
