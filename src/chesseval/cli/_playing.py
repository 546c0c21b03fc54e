"""Options of the commands that play games."""

import click

from chesseval.engine.interface import SEARCH_NAMES

SearchName = click.Choice(SEARCH_NAMES, case_sensitive=False)

sprt_option = click.option(
    "--sprt",
    type=(float, float),
    metavar="ELO0 ELO1",
    help="Stop once either is accepted, or after --games.",
)
