import click

from chesseval.cli._output import emit, json_option


@click.command("eval")
@click.argument("net")
@click.argument("fens", metavar="FEN...", nargs=-1, required=True)
@json_option
def command(net: str, fens: tuple[str, ...], as_json: bool) -> None:
    """Evaluate positions for the side to move, without searching.

    NET is any trained model's file, the name of a shipped network, or "material". Put each FEN
    in quotes.
    """
    import numpy as np

    from chesseval.inference.loading import load_evaluator
    from chesseval.rules.notation import board_from_fen

    if len(fens) > 1 and fens[1] in ("w", "b"):
        raise click.ClickException("a FEN has spaces in it: put it in quotes")
    boards = np.array([board_from_fen(fen) for fen in fens])
    evaluator = load_evaluator(net)
    scores = evaluator.scores(boards).tolist()
    probabilities = evaluator.probabilities(boards)
    if probabilities is not None and not np.isfinite(probabilities).all():
        raise click.ClickException(f"{net} overflows: its weights are far too large")
    rows, lines = [], []
    for index, (fen, score) in enumerate(zip(fens, scores, strict=True)):
        centipawns = evaluator.centipawns(score)
        row = {"fen": fen, "score": score, "centipawns": centipawns}
        line = f"score {score:+6d}  pawns {centipawns / 100:+6.2f}"
        if probabilities is not None:
            win, draw, loss = probabilities[index].tolist()
            row |= {"win": win, "draw": draw, "loss": loss}
            line += f"  win {win:6.1%}  draw {draw:6.1%}  loss {loss:6.1%}"
        rows.append(row)
        lines.append(f"{line}  {fen}")
    emit(rows, "\n".join(lines), as_json=as_json)
