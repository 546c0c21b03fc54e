"""Whether this run reproduces the dissertation's tests and claims, by rules fixed beforehand."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chesseval.report import printed
from chesseval.report.pages.formats import number, with_interval
from chesseval.report.summary import ACCURACY, as_printed, printed_pairs, run_tests
from chesseval.stats.correlation import correlations
from chesseval.stats.variants import compare_variants
from chesseval.study.params import Analysis
from chesseval.study.study import Study

REPRODUCED, CONTRADICTED, UNDECIDED, NOT_RUN = "reproduced", "contradicted", "undecided", "not run"
_STRONG_CORRELATION = 0.5
_Row = tuple[str, str, str, float, str]


class _Claim(NamedTuple):
    section: str
    claim: str
    better: str
    worse: str
    metric: str = "elo"


_CLAIMS = (
    _Claim("2.3", "Human games teach more than engine games", "baseline", "tcec"),
    _Claim("2.3", "Going on to engine games does harm", "baseline", "transfer"),
    _Claim(
        "3.2", "A dense layer helps more before the convolutions", "dense_input", "sparse_input"
    ),
    _Claim("3.3", "A learned embedding plays better", "embedding_1x8x8", "baseline"),
    _Claim("3.3", "A manual encoding classifies worse", "baseline", "manual_1x8x8", ACCURACY),
    _Claim("3.4", "More games make a stronger player", "baseline", "almost_no_chess"),
    _Claim("4.2", "More convolutions play better", "conv_depth_5", "conv_depth_1"),
    _Claim("4.5", "A narrow dense network beats a wide one", "dense_64", "dense_768"),
    _Claim("4.5", "A narrow dense network beats the baseline", "dense_64", "baseline"),
    _Claim("5.2", "Sigmoids play better than ReLUs", "sigmoid", "baseline"),
    _Claim("5.3", "Larger batches classify better", "batch_1024", "batch_128", ACCURACY),
    _Claim("5.4", "Dropout costs accuracy", "no_dropout", "baseline", ACCURACY),
    _Claim("5.4", "Batch normalisation plays better", "batch_norm", "baseline"),
)


def verdict(test: dict[str, Any], claimed_sign: float, rules: Analysis) -> str:
    """`claimed_sign` is that of the difference which the dissertation finds, or 0 for none."""
    if pd.isna(test["difference"]):
        return NOT_RUN
    if test["p_bh"] < rules.alpha:
        return REPRODUCED if np.sign(test["difference"]) == claimed_sign else CONTRADICTED
    if max(abs(test["difference_low"]), abs(test["difference_high"])) < rules.negligible_elo:
        return CONTRADICTED if claimed_sign else REPRODUCED
    return UNDECIDED


def judge_tests(study: Study, networks: pd.DataFrame) -> pd.DataFrame:
    """The 38 tests as one family. A variant that params.yaml has changed counts as not run."""
    rules = study.params.analysis
    tests = run_tests(study, _unchanged(study, networks), printed_pairs())
    claimed = np.sign(tests["printed_difference"]) * (tests["printed_p"] < printed.ALPHA)
    rows = zip(tests.to_dict("records"), claimed, strict=True)
    return tests.assign(verdict=[verdict(test, sign, rules) for test, sign in rows])


def judge_claims(study: Study, networks: pd.DataFrame) -> pd.DataFrame:
    """The claims about Elo are one family of tests, and those about accuracy another."""
    networks, rows = _unchanged(study, networks), {}
    for metric in ("elo", ACCURACY):
        claims = [claim for claim in _CLAIMS if claim.metric == metric]
        tests = compare_variants(networks, [(c.better, c.worse) for c in claims], metric)
        rules = study.params.analysis
        if metric == ACCURACY:
            rules = rules.model_copy(update={"negligible_elo": 0})
        for claim, test in zip(claims, tests.to_dict("records"), strict=True):
            evidence = f"{claim.better} − {claim.worse}: {_gap(test, metric)}"
            outcome = verdict(test, 1, rules)
            rows[claim] = (claim.section, claim.claim, evidence, test["p_bh"], outcome)
    table = [*(rows[claim] for claim in _CLAIMS), *_correlation_claims(networks)]
    return pd.DataFrame(table, columns=["section", "claim", "evidence", "p_bh", "verdict"])


def _unchanged(study: Study, networks: pd.DataFrame) -> pd.DataFrame:
    return networks[networks["variant"].isin(as_printed(study))]


def _gap(test: dict[str, Any], metric: str) -> str:
    if pd.isna(test["difference"]):
        return "–"
    scale, digits, unit = (1, 0, "Elo") if metric == "elo" else (100, 2, "points")
    gap = with_interval(test, "difference", lambda x: number(scale * x, digits, signed=True))
    return f"{gap} {unit}"


def _correlation_claims(networks: pd.DataFrame) -> list[_Row]:
    theirs = networks[networks["variant"].isin(printed.variants()["variant"])]
    by_metric = correlations(theirs, printed.correlations()["metric"]).set_index("metric")
    accuracy, in_use = by_metric.loc[ACCURACY], by_metric.loc["use_case_accuracy"]
    rivals = by_metric.drop("use_case_accuracy")

    def row(claim: str, ours: pd.Series, holds: bool, fails: bool) -> _Row:
        outcome = REPRODUCED if holds else CONTRADICTED if fails else UNDECIDED
        evidence = f"r = {with_interval(ours, 'r', lambda r: number(r, 2))}"
        return "6", claim, evidence, np.nan, NOT_RUN if ours["variants"] < 2 else outcome

    return [
        row(
            "Accuracy correlates strongly with Elo",
            accuracy,
            accuracy["r_low"] > _STRONG_CORRELATION,
            accuracy["r_corrected_high"] < _STRONG_CORRELATION,  # Noise alone must not refute it.
        ),
        row(
            "Use-case accuracy predicts Elo best",
            in_use,
            in_use["r_low"] > rivals["r_high"].max(),
            in_use["r_high"] < rivals["r_low"].max(),
        ),
    ]
