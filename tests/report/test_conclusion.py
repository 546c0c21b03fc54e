import numpy as np
import pandas as pd

from chesseval.report.conclusion import describe_log_loss


def test_log_loss_is_also_correlated_without_the_networks_that_saw_no_draw():
    losses, ratings = [0.77, 0.78, 0.79, 0.80, 0.81], [1350, 1200, 1250, 1000, 900]
    networks = pd.DataFrame(
        {"variant": [*"abcde", "f"], "validation_log_loss": [*losses, 1.3], "elo": [*ratings, 1300]}
    )
    r = np.corrcoef(losses, ratings)[0, 1]
    text = describe_log_loss(networks, ["f", "absent"])
    assert f"Without `f`, log loss and Elo correlate with r = −{-r:.2f} (" in text
    assert describe_log_loss(networks, ["absent"]) == ""
    assert describe_log_loss(networks, [*"abcdef"]) == ""
