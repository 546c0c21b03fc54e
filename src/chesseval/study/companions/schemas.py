"""The section of params.yaml that each companion study has."""

from chesseval.networks.architecture import Settings
from chesseval.studies.alphavile.settings import AlphaVile
from chesseval.studies.beyond.settings import Beyond
from chesseval.studies.comparison.settings import Comparison
from chesseval.studies.regression.settings import Regression
from chesseval.studies.texel.settings import TexelSettings
from chesseval.studies.triplets.settings import Triplets

COMPANIONS: dict[str, type[Settings]] = {
    "regression": Regression,
    "texel": TexelSettings,
    "alphavile": AlphaVile,
    "triplets": Triplets,
    "comparison": Comparison,
    "beyond": Beyond,
}
SECTION_OF_PAGE = {name: name for name in COMPANIONS} | {"champion": "beyond"}


def corpora_named(settings: Settings) -> list[tuple[str, str]]:
    """Each key of a section that names a corpus, with that name."""
    if isinstance(settings, Beyond):
        return [(f"games.{key}", name) for key, names in settings.games.items() for name in names]
    return [(key, name) for key, name in settings if key.endswith("corpus")]
