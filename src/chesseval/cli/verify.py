from dataclasses import asdict

import click

from chesseval.cli._output import emit, json_option

_SHOWN = {"validation_accuracy": ("Accuracy", ".2%"), "elo": ("Elo", ".0f")}


@click.command()
@click.argument("profile")
@click.argument("variant")
@click.option("--seed", type=int, default=1, show_default=True)
@json_option
def command(profile: str, variant: str, seed: int, as_json: bool) -> None:
    """Train and play one published network of PROFILE again, and say whether it agrees."""
    from chesseval.study.study import Study
    from chesseval.study.verification import verify

    found, lines = verify(Study.published(profile), variant, seed), []
    for key, check in found.checks.items():
        name, style = _SHOWN[key]
        verdict = "agrees" if check.agrees else "DOES NOT AGREE"
        lines.append(
            f"{name}: {check.again:{style}}, published {check.published:{style}}: "
            f"{verdict} within ±{check.margin:{style}}."
        )
    if not found.same_games:
        lines.append("Your corpus holds other games than the published run's.")
    if not found.seed_noise_known:
        lines.append("The run has one seed, so the margins leave out the spread between seeds.")
    agrees = all(check.agrees for check in found.checks.values())
    emit({"agrees": agrees, **asdict(found)}, "\n".join(lines), as_json=as_json)
