"""`chesseval uci`, which is also the program `chesseval-uci`"""

import os
import select
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chesseval import cli
from chesseval.engine.interface import MCTS, SELECTIVE, Engine
from chesseval.engine.options import AUTO
from chesseval.engine.uci import serve

if TYPE_CHECKING:
    from chesseval.inference.evaluator import Evaluator

_TABLE_MB, _TREE_MB = 16, 512


def main() -> None:
    """For clients that can name a program but pass it no arguments."""
    cli.main(["uci", *sys.argv[1:]], prog_name="chesseval")


@click.command()
@click.argument("net", default="champion")
@click.option("--mcts", is_flag=True, help="Search by MCTS, as a model with a policy always does.")
def command(net: str, mcts: bool) -> None:
    """Be a UCI engine that evaluates with NET.

    NET is any trained model's file, the name of a shipped network, or `material`; by default
    `champion`, which plays by the selective search. The UCI options EvalFile and Search choose
    others.
    """

    usual_mb = _TREE_MB if mcts else _TABLE_MB

    def load(eval_file: str) -> "Evaluator":
        from chesseval.inference.loading import load_evaluator

        return load_evaluator(eval_file or net)

    def make_engine(evaluator: "Evaluator", hash_mb: int, search: str) -> Engine:
        from chesseval.engine.searches import new_engine, own_search
        from chesseval.inference.loading import is_champion

        if search == AUTO:
            search = MCTS if mcts else own_search(evaluator)
            # By NET and not by EvalFile, so that a change of network changes nothing else.
            search = SELECTIVE if search != MCTS and is_champion(net) else search
        if search != MCTS:
            return new_engine(evaluator, search, hash_mb=hash_mb)
        # A tree would fill the table's default size in a tenth of a second.
        return new_engine(evaluator, search, tree_mb=_TREE_MB if hash_mb == usual_mb else hash_mb)

    # Python would put off Ctrl-C until compiled code returns, and there is nothing to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_output, daemon=True).start()
    # A stream of its own: Python cannot shut down while a thread is reading `sys.stdin`.
    lines = os.fdopen(os.dup(sys.stdin.fileno()), encoding="utf-8-sig", errors="replace")
    name = f"chesseval {Path(net).stem}"
    serve(lines, _say, name=name, load=load, make_engine=make_engine, hash_mb=usual_mb)


def _say(line: str) -> None:
    try:
        click.echo(line)
    except ConnectionError:
        os._exit(0)


def _end_with_the_output() -> None:
    """A deep search may write nothing for hours, and so not learn that its reader has gone."""
    output = select.poll()
    output.register(sys.stdout, 0)  # Errors and hang-ups are reported unasked.
    if any(events & (select.POLLERR | select.POLLHUP) for _, events in output.poll()):
        os._exit(0)
