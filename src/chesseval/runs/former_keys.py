"""Taking over the cached results of release 0.1, whose keys hashed the source of the code.

A result is looked for under its old key wherever the behaviour is still that release's. Nothing
is moved or rewritten, so this serves run stores, archives and published records alike.
"""

import ast
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from chesseval.runs.fingerprint import parse_code
from chesseval.runs.own_code import OwnCode
from chesseval.runs.units import Unit, key_of

# Early releases of Python 3.12 and 3.13 quoted f-strings otherwise, which gave the second hash.
_HASHES: dict[str | tuple[str, str], tuple[str, str]] = {
    "labelling 1": ("2138fb0a81b46cae", "f59ae93d50240baf"),
    "training 1": ("0c3d5f4ec276f007", "48301663253f426b"),
    "scoring 1": ("59e7d8441313cb75", "c4aac992ad789495"),
    "referee 1": ("0d6391f3ddf530e8", "5deee7daef16afdd"),
    "opponent 1": ("26f4ea412e265136", "cc3eb5689e34ae3e"),
    "search 1": ("cf6c2dc705d014a1", "1d606bb9b04db0eb"),
    "mcts 1": ("357e89ded676f80d", "6b75257531face01"),
    "mtdf 1": ("97ade142a1c9d89a", "67171d497ee92960"),
    "texel_player 1": ("40f44e08132ffd5a", "d60f1598d569ae93"),
    "alphavile_player 1": ("4e24e6b756add476", "4ed0e26557d42519"),
    "regression 1": ("7eb18d8508ce6923", "f8c93e092ac2301e"),
    "triplets 1": ("69b6489c17a86231", "f0cc37fb340a005a"),
    "alphavile_measures 1": ("c3670f91a0ce53fd", "e5feef6f4dec6f72"),
    "beyond 1": ("399afc7fdd8a38f9", "186ee738d5f4b807"),
    "beyond_measures 1": ("f6f1ef7091efc9ab", "d7d8052693a4d704"),
    "timing 1": ("608f1dda3187f877", "7207fd7991d486b7"),
    # These had a hash for each module, so the kind of result tells which.
    ("texel 1", "texel_examples"): ("8ffd426b66d02bbe", "8ed07a0cd9d80cbc"),
    ("texel 1", "texel_tuning"): ("2667fd7decfcd753", "d5f0bb29ef580699"),
    ("triplet_measures 1", "rank_played_moves"): ("428bccd4cf1a3607", "b0b5d1dfc1674ac5"),
    ("triplet_measures 1", "draw_examples"): ("428bccd4cf1a3607", "b0b5d1dfc1674ac5"),
    ("triplet_measures 1", "count_nodes"): ("fee0e11fc3e3458c", "c60b0be794cefa73"),
    ("triplet_measures 1", "count_sunfish_nodes"): ("fee0e11fc3e3458c", "c60b0be794cefa73"),
    ("triplet_measures 1", "time_networks"): ("fee0e11fc3e3458c", "c60b0be794cefa73"),
    ("alphavile 1", "train_policy_value"): ("d1f0626feab790f4", "66a85d7b628abedf"),
    ("alphavile 1", "step_once"): ("daf355cbf0fc4e2f", "1ae0b1462f53fd68"),
    ("puzzles 1", "lichess_puzzles"): ("8409d56d5732909b", "4732b55f526024ba"),
    ("puzzles 1", "corpus_puzzles"): ("8409d56d5732909b", "4732b55f526024ba"),
    ("puzzles 1", "solve_puzzles"): ("93f175a31eb7148b", "93f175a31eb7148b"),
}
_WITHOUT_HASH = "sunfish 1"


class _NewBehaviourError(Exception):
    pass


def former_keys(unit: Unit) -> Iterator[str]:
    """The keys that release 0.1 gave the same work: none, if it has changed since."""
    if unit.spec:
        with suppress(_NewBehaviourError):
            yield from (_as_it_was(unit, unit.kind, python) for python in range(2))


def _as_it_was(value: Any, kind: str, python: int) -> Any:
    match value:
        case Unit():
            return key_of(value.kind, _as_it_was(value.spec, value.kind, python))
        case OwnCode(files=[file]):
            source = ast.unparse(parse_code(file.read_bytes()))
            return hashlib.sha256(source.encode()).hexdigest()[:16]
        case OwnCode():  # Only its first file was hashed, so the old result may be stale.
            raise _NewBehaviourError
        case list() | tuple():
            return [_as_it_was(each, kind, python) for each in value]
        case dict():
            old = {name: _as_it_was(each, kind, python) for name, each in value.items()}
            if isinstance(code := old.get("code"), str):
                del old["code"]
                if code != _WITHOUT_HASH:
                    old["code"] = _hashes(code, kind)[python]
            return old
    return value


def _hashes(behaviour: str, kind: str) -> tuple[str, str]:
    if hashes := _HASHES.get(behaviour) or _HASHES.get((behaviour, kind)):
        return hashes
    raise _NewBehaviourError
