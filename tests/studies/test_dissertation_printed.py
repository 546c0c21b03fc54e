import pandas as pd
import pytest

from chesseval.studies.dissertation import printed


@pytest.mark.parametrize("name", ["variants", "seeds", "tests", "matches"])
def test_the_copies_equal_the_reference(shared, name):
    reference = pd.read_csv(shared / "reference" / f"dissertation_{name}.csv", dtype={"table": str})
    reference = reference.rename(columns={"printed_elo": "elo", "training": "variant"})
    reference = reference.replace({"variant": {"lichess": "baseline"}})
    reference[reference.columns.intersection(printed.ACCURACIES)] /= 100
    ours = getattr(printed, name)()
    pd.testing.assert_frame_equal(ours, reference[ours.columns])


def test_the_tables_speak_of_the_same_variants():
    variants, seeds, tests = printed.variants(), printed.seeds(), printed.tests()
    assert (len(variants), len(seeds), len(tests)) == (34, 102, 38)
    assert seeds.groupby("variant").size().to_dict() == dict.fromkeys(variants["variant"], 3)
    assert {*tests["first"], *tests["second"]} <= set(variants["variant"])
    assert "3.10" in set(tests["table"])


def test_the_calibration_agrees_with_the_other_tables():
    calibration = printed.calibration()
    assert len(calibration.merge(printed.matches())) == 11
    assert len(calibration.merge(printed.seeds())) == 3
    assert calibration[:-1].notna().all(axis=None)
    stockfish = calibration.iloc[-1]
    assert (stockfish.variant, stockfish.validation_accuracy) == ("stockfish", 0.627)


def test_the_summary_has_the_seeds_accuracies_and_the_printed_ratings():
    summary = printed.summary().set_index(["variant", "nodes"])
    assert len(summary) == 34 + 2 + 5  # Two are rated at both limits, and chapter 2 has five more.
    assert summary.loc[("dense_input", 50_000), "draw_accuracy"] == pytest.approx(0.055, abs=1e-4)
    ratings = summary["elo"].to_dict()
    expected = {("tcec", 50_000): 1131, ("transfer_one_epoch", 50_000): 1754}
    expected |= {(v.variant, 50_000): v.elo for v in printed.variants().dropna().itertuples()}
    expected |= {(v.variant, v.nodes): v.elo for v in printed.limited_nodes().itertuples()}
    assert expected.items() <= ratings.items()


def test_shares_and_correlations():
    assert printed.class_shares()["share"].sum() == pytest.approx(1, abs=2e-4)
    metrics = set(printed.correlations()["metric"])
    assert metrics == set(printed.ACCURACIES) - {"normalized_use_case_accuracy"}
