import pytest

from chesseval.report.overfitting import CHANGE, late_changes, read_late_changes
from chesseval.study.records import Trainings


def trainings(**variants):
    runs = [
        ({"variant": name, "seed": seed}, losses)
        for name, seeds in variants.items()
        for seed, losses in enumerate(seeds, 1)
    ]
    sizes = {"chapter": 4, "kind": "network", "train_games": 20, "train_positions": 50}
    curves = [
        run | {"epoch": epoch, "validation_log_loss": loss}
        for run, losses in runs
        for epoch, loss in enumerate(losses, 1)
    ]
    return Trainings.from_rows(networks=[run | sizes for run, _ in runs], curves=curves, layers=[])


def test_the_second_half_of_training_decides():
    table = late_changes(
        trainings(
            rising=[[0.9, 0.8, 0.7, 0.7, last] for last in (0.79, 0.8, 0.81)],
            falling=[[0.9, last] for last in (0.79, 0.8, 0.81)],
            noisy=[[0.9, 0.7, 0.8, 0.7, last] for last in (0.79, 0.8, 0.82)],
            brief=[[0.9], [0.8], [0.7]],
        )
    )
    assert list(table["verdict"]) == ["overfitting", "still learning", "undecided", "undecided"]
    rising = table.iloc[0]
    assert rising[CHANGE] == pytest.approx(0.1)
    assert rising[f"{CHANGE}_high"] == pytest.approx(0.1 + 4.3027 * 0.01 / 3**0.5, abs=1e-5)
    assert read_late_changes(table) == (
        "In this run the median variant takes 2.5 positions from each game that it uses. "
        "**Overfitting** shows in `rising`. Of 4 variants, 1 can be shown to be still learning."
    )


@pytest.mark.parametrize("seeds", [[[0.7, 0.9]], [[0.7], [0.8]]])
def test_one_seed_or_one_epoch_decides_nothing(seeds):
    assert "two seeds and two epochs" in read_late_changes(late_changes(trainings(lone=seeds)))


def test_a_run_of_controls_alone_has_nothing_to_show():
    assert "no network" in read_late_changes(late_changes(trainings()))
