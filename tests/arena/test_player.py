import pickle
import sys
from dataclasses import replace
from random import Random

import chess
import pytest

from chesseval.arena.contract import MATE, Limit, Seat, Turn
from chesseval.arena.player import Player
from chesseval.arena.players import parse_players
from chesseval.data.encodings import ENCODINGS
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import MaterialEvaluator
from chesseval.inference.loading import CompiledNetwork, load_model
from chesseval.inference.network import Network
from chesseval.runs.behaviours import declared_behaviours
from chesseval.runs.fingerprint import imported_modules
from chesseval.studies.alphavile.loading import PolicyValueModel
from chesseval.studies.texel.loading import TexelModel

BACK_RANK = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
KNOWN = {"network": "digest", "limit": {"nodes": 5000, "seconds": None, "increment": 0.0}}


def save_network(path, archive=b"weights", **record):
    encoding = ENCODINGS["signed_ranks"]
    Network(encoding=encoding, output="wdl", keras_archive=archive, record=record).save(path)
    return path


def count_material(network):
    return MaterialEvaluator()


def reply(player, clocks=None):
    move = player.new_game(Seat(), Random(0))
    return move(Turn(chess.Board(BACK_RANK), BACK_RANK, [], clocks or {}))


def test_a_network_is_known_by_what_it_computes(tmp_path):
    original = Player(save_network(tmp_path / "a.npz"))
    renamed = Player(save_network(tmp_path / "b.npz", note="copy"))
    retrained = Player(save_network(tmp_path / "a.npz", b"other weights"))
    assert renamed.identity == original.identity != retrained.identity


@pytest.mark.parametrize(
    ("kind", "search", "behaviour", "options"),
    [
        (CompiledNetwork, None, "search", {}),
        (CompiledNetwork, "MCTS", "mcts", {"search": "MCTS"}),
        (CompiledNetwork, "MTD(f)", "mtdf", {"search": "MTD(f)"}),
        (TexelModel, "alpha-beta", "texel_player", {}),
        (PolicyValueModel, None, "alphavile_player", {"batch_size": 8}),
    ],
)
def test_stored_games_are_found_by_a_digest_alone(kind, search, behaviour, options):
    identity = Player(kind("gone.npz", "digest"), search).identity
    assert identity.pop("code").split()[0] == behaviour
    assert identity == KNOWN | options


def test_a_model_under_another_search_is_keyed_by_the_code_of_both():
    kinds, searches = (CompiledNetwork, TexelModel, PolicyValueModel), ("alpha-beta", "MCTS")
    players = [Player(kind("a", "b"), search) for kind in kinds for search in searches]
    assert len({player.identity["code"] for player in players}) == 6


def test_a_behaviour_covers_its_own_search_and_model_and_no_other():
    parts = {"engine.negamax", "engine.tree", "engine.mtdf", "networks.keras_evaluator"}
    parts |= {"studies.texel.features", "studies.alphavile.models"}
    for name, expected in {
        "search": {"engine.negamax", "networks.keras_evaluator"},
        "mcts": {"engine.tree", "networks.keras_evaluator"},
        "mtdf": {"engine.negamax", "engine.mtdf", "networks.keras_evaluator"},
        "texel_player": {"engine.negamax", "studies.texel.features"},
        "alphavile_player": {"engine.tree", "studies.alphavile.models"},
    }.items():
        modules = imported_modules(*declared_behaviours()[name]["modules"])
        assert {part for part in parts if f"chesseval.{part}" in modules} == expected


@pytest.mark.parametrize("search", ["alpha-beta", "MCTS", "MTD(f)"])
def test_it_plays_on_a_clock_alone(search):
    player = Player("material", search, Limit(seconds=600))
    assert reply(player, {chess.WHITE: (600, 0)}) == ("a1a8", MATE - 1)


def test_an_unknown_search_or_feature_is_refused():
    with pytest.raises(ChessevalError, match="one of alpha-beta, selective, MCTS"):
        Player("material", "minimax")
    with pytest.raises(ChessevalError, match="no feature of MCTS"):
        Player("material", "MCTS", without=("killers",))


@pytest.mark.filterwarnings("ignore:.*does not compile")
def test_a_file_that_changes_is_refused(tmp_path):
    model = replace(load_model(save_network(tmp_path / "a.npz")), fallback=count_material)
    assert reply(Player(model)).move == "a1a8"
    save_network(tmp_path / "a.npz", b"other weights")
    with pytest.raises(ChessevalError, match="was changed"):
        reply(Player(model))


@pytest.mark.filterwarnings("ignore:.*does not compile")
def test_a_plugin_reaches_a_worker_and_changes_no_key(tmp_path, monkeypatch):
    (tmp_path / "own_layers").mkdir()
    (source := tmp_path / "own_layers/gate.py").write_text("SLOPE = 1\n")
    model = replace(load_model(save_network(tmp_path / "a.npz")), fallback=count_material)
    monkeypatch.syspath_prepend(tmp_path)
    player = Player(model, plugin="own_layers.gate:build")
    assert player.identity == Player(model).identity

    sys.path.remove(str(tmp_path))
    reply(pickle.loads(pickle.dumps(replace(player, limit=Limit(nodes=9)))))
    assert sys.modules["own_layers.gate"].SLOPE == 1

    source.write_text("SLOPE = 2\n")
    reply(Player(model, plugin="own_layers.gate"))
    assert sys.modules["own_layers.gate"].SLOPE == 2


@pytest.mark.parametrize(
    ("names", "asked", "expected"),
    [
        (["champion"], [None], ["selective"]),
        (["dense_64"], [None], ["alpha-beta"]),
        (["material", "champion"], [None, None], ["selective", "selective"]),
        (["material", "dense_64"], [None, None], ["alpha-beta", "alpha-beta"]),
        (["champion", "material"], ["alpha-beta", "alpha-beta"], ["alpha-beta", "alpha-beta"]),
        (["material", "champion"], [None, "selective"], ["selective", "selective"]),
        (["champion", "champion"], [None, "alpha-beta"], ["selective", "alpha-beta"]),
    ],
)
def test_the_champion_brings_the_selective_search_to_both_sides(names, asked, expected):
    players = parse_players(names, [Limit(nodes=1)] * len(names), asked, stockfish=None)
    assert [player.search for player in players] == expected
    # The study, and the scale's reference players, keep to the study's search.
    assert Player("champion").search == "alpha-beta"


def test_a_copy_of_the_champion_is_the_champion(tmp_path):
    copy = tmp_path / "copy.npz"
    copy.write_bytes(load_model("champion").source.read_bytes())
    assert (
        parse_players([str(copy)], [Limit(nodes=1)], [None], stockfish=None)[0].search
        == "selective"
    )
