from typing import TYPE_CHECKING

import click

from chesseval.cli._output import emit, json_option

if TYPE_CHECKING:
    from chesseval.networks.architecture import Architecture


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List the variants of params.yaml, with their parameters as Keras counts them."""
    from chesseval.study.api import study_params

    params = study_params()
    rows = [
        {
            "name": name,
            "chapter": params.chapter_of(name),
            "parameters": _parameters(variant),
            "changes": variant.changes_from(params.baseline),
        }
        for name, variant in params.variants().items()
    ]
    width = max(map(len, params.variants()))
    line = f"{{name:<{width}}}  {{chapter}}  {{parameters:>9,}}  {{changes}}"
    emit(rows, "\n".join(line.format(**row).rstrip() for row in rows), as_json=as_json)


def _parameters(architecture: "Architecture") -> int:
    """Only a user's own model is built, so a variant too large for memory is listed too."""
    from chesseval.networks.sizes import outline_of

    if architecture.model is None:
        return outline_of(architecture).parameters
    from chesseval.networks.models import build_model

    return int(build_model(architecture).count_params())
