import pytest
from ruamel.yaml import YAML

from chesseval.study.workspace import TEMPLATE

TINY = {
    "corpus": "few",
    "engine_corpus": "few",
    "training_positions": 1000,
    "validation_positions": 500,
    "seeds": 2,
    "only": ["baseline", "dense_64", "material"],
    "games": 4,
    "nodes": 100,
    "ladder": "one",
}


def change_params(folder, changes):
    """Sets keys, given as dotted paths, in the folder's params.yaml or else the project's."""
    yaml, file = YAML(typ="safe"), folder / "params.yaml"
    yaml.sort_base_mapping_type_on_output = False
    params = yaml.load(file if file.exists() else TEMPLATE / "params.yaml")
    for path, value in changes.items():
        *sections, key = path.split(".")
        place = params
        for section in sections:
            place = place[section]
        place[key] = value
    yaml.dump(params, file)
    return file


def make_tiny(folder):
    return change_params(
        folder,
        {
            "profile": "tiny",
            "profiles.tiny": dict(TINY),
            "corpora.few": {"embedded": True, "selection": {"max_games": 300}},
            "ladders.one": [{"level": 1350, "nodes": 100}],
        },
    )


@pytest.fixture(scope="session")
def change():
    return change_params


@pytest.fixture(scope="session")
def tiny():
    return make_tiny
