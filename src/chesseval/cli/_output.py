"""What every command prints: text for people, or one JSON value for programs."""

import json

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
force_option = click.option(
    "--force", is_flag=True, help="Replace a file that this command did not write."
)


def emit(value: object, text: str, *, as_json: bool) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False) if as_json else text)
