import json

import click

from chesseval.cli._output import emit, json_option


@click.command()
@click.option("--profile", help="Another profile than the one that params.yaml names.")
@json_option
def command(profile: str | None, as_json: bool) -> None:
    """Let Stockfish score the positions of the profile's corpora that ask for `labels`."""
    from chesseval.study.corpora import corpora_to_label, open_corpus
    from chesseval.study.workspace import Workspace

    study, done = Workspace(profile), {}
    for name in corpora_to_label(study):
        games = open_corpus(study, name)
        counts = {key: games.summary[key] for key in ("games", "evals")}
        done[name] = counts | games.summary["labels"] | {"digest": games.digest}
    study.reports.mkdir(parents=True, exist_ok=True)
    (study.reports / "labels.json").write_text(json.dumps(done, indent=1) + "\n")
    lines = [f"{name}: {each['evals']:,} positions labelled" for name, each in done.items()]
    emit(done, "\n".join(lines) or "No corpus of this profile asks for labels.", as_json=as_json)
