"""The parts of the alpha-beta search that can be switched off, to measure what each is worth.

principal_variation   tries moves after the first with a null window, from two plies up
table                 remembers each position's best move, score and evaluation
quiescence            plays out captures, promotions and replies to check before evaluating
exchange_pruning      skips moves that lose material: all in quiescence, and those without check in
                      the last two plies
killers               tries early the two quiet moves that last caused a cut-off at this ply
history               orders the other quiet moves by their record of cut-offs
null_move             cuts off if passing still holds, at half the depth
late_move_reductions  searches late quiet moves, and those that lose material, less deeply at first
check_extension       searches a check one ply deeper, unless it loses material
"""

from dataclasses import dataclass, fields


@dataclass(frozen=True, kw_only=True)
class Features:
    principal_variation: bool = True
    table: bool = True
    quiescence: bool = True
    exchange_pruning: bool = True
    killers: bool = True
    history: bool = True
    null_move: bool = True
    late_move_reductions: bool = True
    check_extension: bool = True


@dataclass(frozen=True, kw_only=True)
class Steps:
    """What the selective search adds to those, in the order in which each was tested.

    memory              keeps the table and the history from one move of a game to the next
    reverse_futility    cuts off near the horizon if the evaluation is far above beta
    move_count_pruning  gives up on quiet moves once enough of them have failed
    futility            skips quiet moves, and in quiescence captures, that cannot reach alpha
    steeper_reductions  reduces sooner and more, and by a move's history
    correction_history  learns by how much the evaluation errs with such pawns and pieces
    aspiration          begins each depth with a narrow window around the last score
    """

    memory: bool = True
    reverse_futility: bool = True
    move_count_pruning: bool = True
    futility: bool = True
    steeper_reductions: bool = True
    correction_history: bool = True
    aspiration: bool = True


FEATURE_NAMES = tuple(field.name for field in fields(Features))
STEP_NAMES = tuple(field.name for field in fields(Steps))


def left_out_to_test(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What is off for the side that has it, and for the other. A step is added to those before."""
    later = STEP_NAMES[STEP_NAMES.index(name) + 1 :] if name in STEP_NAMES else ()
    return later, (name, *later)
