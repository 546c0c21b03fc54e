from pathlib import Path

import click

from chesseval.cli._output import emit, force_option, json_option


@click.command()
@click.argument("variant")
@click.option(
    "--games", type=click.Path(path_type=Path), required=True, help="A store made by `ingest`."
)
@click.option(
    "--out", type=click.Path(path_type=Path), required=True, help="The network's file, as NAME.npz."
)
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--epochs", type=int, help="[default: the variant's]")
@click.option("--positions", type=int, help="Train on at most this many.  [default: all]")
@force_option
@json_option
def command(
    *,
    variant: str,
    games: Path,
    out: Path,
    seed: int,
    epochs: int | None,
    positions: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Train a variant of params.yaml, and score it on the games held out."""
    from chesseval.study.api import train

    changes = {} if epochs is None else {"epochs": epochs}
    metrics = train(variant, games, out, seed=seed, positions=positions, force=force, **changes)
    lines = (f"{name:<30}{_text(value)}" for name, value in metrics.items())
    emit(metrics, "\n".join(lines), as_json=as_json)


def _text(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
