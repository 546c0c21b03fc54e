"""The dissertation's tests and main claims, each judged by `Study.compare`.

`results` has one row per variant and seed, from `tables.with_published`.
"""

import pandas as pd

from chesseval.report.pages.formats import number, with_interval
from chesseval.report.pages.page import listed
from chesseval.stats.comparison import BETTER, NOT_TESTED, WORSE, Comparison, comparison_table
from chesseval.stats.correlation import FEWEST_FOR_A_FINDING, correlations
from chesseval.studies.dissertation import printed
from chesseval.studies.dissertation.tables import (
    ACCURACY,
    at_source_scale,
    taught_by_people,
    unchanged,
)
from chesseval.study.study import Study

_GAP = ["difference", "difference_low", "difference_high", "published_difference"]


def judge(study: Study, results: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """`pairs` names a `first`, a `second` and a `metric`, and keeps its other columns.

    A variant that params.yaml has changed is not the dissertation's, so it is not tested.
    """
    names = results["variant"]
    results = results.assign(variant=names.where(names.isin(unchanged(study)), names + " (own)"))
    full_scale = at_source_scale(study, results)
    judged = comparison_table(
        study.compare(results, row.first, row.second, metric=row.metric, at_source_scale=full_scale)
        for row in pairs.itertuples()
    )
    return pairs.merge(judged)


def judge_tests(study: Study, results: pd.DataFrame) -> pd.DataFrame:
    """Its 38 t-tests, with the p-value that it gives."""
    tests = printed.tests().drop(columns="t").rename(columns={"p": "published_p"})
    judged = judge(study, results, tests.assign(metric="elo"))
    return judged[["table", "first", "second", *_GAP, "published_p", "verdict", "agreement"]]


def judge_claims(study: Study, results: pd.DataFrame, chapter: int | None = None) -> pd.DataFrame:
    """Those of a chapter, or all. `direction` is the verdict on the claim's sign alone."""
    claims = printed.claims()
    if chapter:
        judged = judge(study, results, claims[claims["section"].str.startswith(f"{chapter}.")])
    else:
        judged = pd.concat([judge(study, results, claims), _judge_correlations(study, results)])
    return as_claims(judged)


def as_claims(judged: pd.DataFrame) -> pd.DataFrame:
    """The columns that a page shows of claims that `judge` has judged."""
    judged = judged.copy()
    judged["direction"] = judged["verdict"].replace({BETTER: "same", WORSE: "opposite"})
    judged["comparison"] = (judged["first"] + " − " + judged["second"]).fillna(judged["first"])
    return judged[["section", "claim", "comparison", "metric", *_GAP, "direction", "agreement"]]


def tally(verdicts: pd.Series) -> str:
    """Fits "The verdict is ...": "*agrees* in 6 and *undecided* in 1"."""
    return listed(f"*{word}* in {count}" for word, count in verdicts.value_counts().items())


def in_words(study: Study, judged: pd.DataFrame, run: str = "This run") -> str:
    """Rows of `judge_claims`. Direction comes first, since a size depends on the run's scale."""
    tested = judged[judged["agreement"] != NOT_TESTED]
    if tested.empty:
        return f"{run} tests none of these {len(judged)} claims of the dissertation."
    if tested["difference_low"].isna().all():
        return (
            f"{run} has the variants for {len(tested)} of the dissertation's {len(judged)} claims, "
            "but **one seed of each gives no verdict**. That needs the spread between seeds, which "
            "only the conclusion can take from other chapters."
        )
    same, opposite = ((tested["direction"] == each).sum() for each in ("same", "opposite"))
    rest = len(tested) - same - opposite
    return (
        f"{run} tests {len(tested)} of the dissertation's {len(judged)} claims. **It finds the "
        f"claimed direction in {same or 'none'}, and the opposite in {opposite or 'none'}.** "
        + (f"In {rest} it finds no clear difference. " if rest else "")
        + "A stricter question is whether an effect also has the dissertation's size. There the "
        f"verdict is {tally(tested['agreement'])}.{_for_fewer_nodes(tested, study.scale.nodes)}"
    )


def _for_fewer_nodes(judged: pd.DataFrame, nodes: int) -> str:
    """Empty unless a gap in Elo is contradicted at a limit that the dissertation also tried."""
    theirs = printed.summary().pivot_table("elo", "nodes", "variant")
    gap = theirs["dense_64"] - theirs["dense_768"]
    refuted = judged[(judged["metric"] == "elo") & (judged["agreement"] == "contradicted")]
    if nodes == printed.NODES or nodes not in gap.index or refuted.empty:
        return ""
    scaled = refuted["published_difference"] * gap[nodes] / gap[printed.NODES]
    spared = refuted["claim"][scaled.between(refuted["difference_low"], refuted["difference_high"])]
    which = listed(f"“{claim}”" for claim in spared) if len(spared) else "no claim"
    return (
        f"\n\nIts gaps are from {printed.NODES:,} nodes. At our {nodes:,}, its Table 4.15 keeps "
        f"{gap[nodes]:.0f} Elo of a gap of {gap[printed.NODES]:.0f}. With every gap scaled so, the "
        f"verdict *contradicted* would be lifted for {which}."
    )


def in_both_roles(study: Study, results: pd.DataFrame, first: str, second: str) -> str:
    """Two variants as players and as classifiers, beside the dissertation's gap in Elo."""
    elo = study.compare(results, first, second, at_source_scale=at_source_scale(study, results))
    if not elo.tested:
        return f"`{first}` against `{second}` is **not tested**: {elo.note}."
    accuracy = study.compare(results, first, second, metric=ACCURACY)
    text = f"`{first}` plays {elo} than `{second}`, and classifies {accuracy}."
    if isinstance(elo.published, float):
        theirs = number(elo.published, signed=True)
        text += f" Against the dissertation's {theirs} Elo: **{elo.agreement}**."
    return text


def answer(r: pd.Series) -> str:
    """To the study's question, from accuracy's row of `correlations`, which has an interval."""
    finding = "The sample is too small to tell whether better classifiers play better"
    if r["r_low"] > 0 or r["r_high"] < 0:
        finding = f"Better classifiers tend to play {'better' if r['r'] > 0 else 'worse'}"
    ours = with_interval(r, "r", lambda x: number(x, 2))
    theirs = printed.correlations().set_index("metric").loc[ACCURACY, "r"]
    return (
        f"**{finding}**: over {r['networks']} networks of {r['variants']} variants, accuracy and "
        f"Elo correlate with r = {ours}, where the dissertation has {theirs}."
    )


def without_failures(networks: pd.DataFrame, alpha: float) -> str:
    """A network that learnt nothing lies far from all others, and so sways r. Empty if none did."""
    learnt = networks["learned"].astype(bool)
    if learnt.all():
        return ""
    r = correlations(networks[learnt], [ACCURACY], alpha=alpha).iloc[0]
    if pd.isna(r["r_low"]):
        return ""
    failed = listed(networks.loc[~learnt, "variant"].unique())
    without = with_interval(r, "r", lambda x: number(x, 2))
    return f"Without the networks of {failed} that failed to learn, r = {without}."


def _judge_correlations(study: Study, results: pd.DataFrame) -> pd.DataFrame:
    """On its own 34 variants. r is corrected, so that noise in the ratings refutes nothing."""
    names = unchanged(study) & set(printed.variants()["variant"])
    networks = taught_by_people(study, results)
    networks = networks[networks["variant"].isin(names)]
    theirs = printed.correlations().set_index("metric")["r"]
    alpha = study.params.analysis.alpha
    table = correlations(networks, theirs.index, alpha=alpha).set_index("metric")
    ours = table[["r_corrected", "r_corrected_low", "r_corrected_high"]]

    def compared(metric: str, second: str | None, ends: pd.Series, published: float) -> Comparison:
        value, low, high = ends
        return Comparison(
            metric.replace("_", " "),
            second,
            "correlation",
            value,
            low,
            high,
            level=1 - alpha,
            tested=bool(table.loc[metric, "variants"] >= FEWEST_FOR_A_FINDING),
            published=published,
            at_source_scale=at_source_scale(study, results),
        )

    # The correlations depend on each other, so their gap gets the widest interval they allow.
    use_case = "use_case_accuracy"
    lead = ours.loc[use_case] - ours.drop(use_case).max().iloc[[0, 2, 1]].to_numpy()
    claims = {
        "Accuracy correlates strongly with Elo": compared(
            ACCURACY, None, ours.loc[ACCURACY], theirs[ACCURACY]
        ),
        "Use-case accuracy predicts Elo best": compared(
            use_case, "the best other", lead, theirs[use_case] - theirs.drop(use_case).max()
        ),
    }
    return comparison_table(claims.values()).assign(section="6", claim=list(claims))
