"""A companion study's trainings, moved to another run store."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from chesseval import Study
from chesseval.errors import ChessevalError
from chesseval.networks import fitting
from chesseval.study.packing import Moved, pack, unpack

SMALL = {
    "corpora.few": {"embedded": True, "selection": {"max_games": 100}},
    "texel.quick": {"corpus": "few", "positions": 500, "other_units": [], "l1": [0], "epochs": 2},
    "triplets.quick": {"corpus": "few", "strong_corpus": None},
}


class KilledError(Exception):
    pass


@pytest.fixture
def new_study(tmp_path_factory, change, monkeypatch):
    monkeypatch.delenv("DVC_ROOT", raising=False)
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
    return lambda: Study("quick", root=change(tmp_path_factory.mktemp("pack"), SMALL).parent)


def test_finished_and_unfinished_trainings_go_on_elsewhere(new_study, tmp_path, monkeypatch):
    here, there, epochs = new_study(), new_study(), []
    one_epoch = fitting._one_epoch

    def killed_in_the_fourth(problem, steps, epoch, *rest):
        epochs.append(epoch)
        if len(epochs) == 4:
            raise KilledError
        return one_epoch(problem, steps, epoch, *rest)

    monkeypatch.setattr(fitting, "_one_epoch", killed_in_the_fourth)
    first = here.train("tapered", section="texel", seeds=1).table["digest"][0]
    with pytest.raises(KilledError):
        here.train("tapered", section="texel", seeds=2)

    file = tmp_path / "texel.zip"
    # The finished results are the first seed and the examples that both learn from.
    assert pack(here, file, ["texel"]) == unpack(there.store, file) == Moved(1, 2)
    assert there.train("tapered", section="texel", seeds=2).table["digest"][0] == first
    assert epochs == [1, 2, 1, 2, 2]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("triplets", "has nothing of triplets"),
        ("triplet", "Did you mean triplets"),
        ("comparison", "trains no models of its own"),
    ],
)
def test_a_study_with_nothing_to_pack_is_refused(new_study, tmp_path, name, cause):
    with pytest.raises(ChessevalError, match=cause):
        pack(new_study(), tmp_path / "work.zip", [name])
    assert not list(tmp_path.iterdir())
