"""The tree of a Monte Carlo search: choosing leaves by PUCT, and growing it from their values."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chesseval.engine.draws import ROOT, Keys, is_draw
from chesseval.engine.scores import DRAW, INFINITY, MAX_PLY, mated_in
from chesseval.rules.attacks import in_check
from chesseval.rules.board import Board, Boards, copy_board
from chesseval.rules.movegen import Moves, legal_moves
from chesseval.rules.moves import NO_MOVE, play
from chesseval.runs.jit import compiled, inlined, kernel

UNPROVEN = INFINITY
_NONE = -1
_UNTRIED_DISCOUNT = 0.1  # an untried move is taken to be this much worse than those tried

NODE = np.dtype(
    [
        ("total", np.float64),  # of the values of its visits, for the side to move
        ("prior", np.float32),
        ("visits", np.int32),
        ("parent", np.int32),
        ("first_child", np.int32),
        ("children", np.int16),
        ("waiting", np.int16),  # visits of this batch, which have no value yet
        ("outcome", np.int16),  # a draw or a mate counted from here, once it is certain
        ("move", np.uint16),
    ],
    align=True,
)
Tree: TypeAlias = NDArray[np.void]  # of NODE; the root is the first
Node: TypeAlias = Any


class Batch(NamedTuple):
    """Leaves that wait for a value: their nodes, positions and legal moves, padded with 0."""

    nodes: NDArray[np.int64]
    boards: Boards
    moves: Moves
    repetitions: NDArray[np.int8]  # how often each position has occurred before


def plant(tree: Tree) -> None:
    """Starts a new tree, of the root alone."""
    tree[:1] = 0
    tree[0]["parent"], tree[0]["outcome"] = _NONE, UNPROVEN


@compiled
def gather(
    tree: Tree, line: Boards, keys: Keys, exploration: float, visits: int, batch: Batch
) -> int:
    """Makes up to `visits` visits from `line[0]`, and returns how many leaves joined the batch.

    A visit that ends in a finished game has its value at once.
    """
    count = 0
    for _ in range(visits):
        index, ply = 0, 0
        while index != _NONE and tree[index].children and tree[index].outcome == UNPROVEN:
            index = _choose_child(tree, tree[index], exploration)
            if index != _NONE:
                ply += 1
                play(line[ply - 1], tree[index].move, line[ply])
                keys[ROOT + ply] = line[ply].key
        if index == _NONE or (tree[index].waiting and not tree[index].visits):
            break
        leaf = tree[index]
        if leaf.outcome == UNPROVEN:
            leaf.outcome = _outcome(line[ply], keys, ply, batch.moves[count])
        if leaf.outcome == UNPROVEN:
            batch.nodes[count] = index
            copy_board(line[ply], batch.boards[count])
            batch.repetitions[count] = _occurrences_before(line[ply], keys, ROOT + ply)
            _mark_waiting(tree, index, 1)
            count += 1
        else:
            _back_up(tree, index, float(np.sign(leaf.outcome)))
            _prove_ancestors(tree, leaf.parent)
            if tree[0].outcome != UNPROVEN:
                break
    return count


@compiled
def grow(
    tree: Tree, size: int, batch: Batch, priors: NDArray[np.float32], values: NDArray[np.float32]
) -> int:
    """Gives each leaf its children and its value. Returns the new size of the tree."""
    for row in range(len(values)):
        index = batch.nodes[row]
        children = int(np.count_nonzero(batch.moves[row]))
        total = priors[row, :children].sum()
        tree[index].first_child, tree[index].children = size, children
        for column in range(children):
            child = tree[size + column]
            child.total = child.visits = child.children = child.waiting = 0
            child.parent, child.move, child.outcome = index, batch.moves[row, column], UNPROVEN
            child.prior = priors[row, column] / total if total > 0 else 1 / children
        size += children
        _mark_waiting(tree, index, -1)
        _back_up(tree, index, float(values[row]))
    return size


@compiled
def best_line(tree: Tree, passed_over: NDArray[np.int64]) -> list[int]:
    """The nodes along the most visited moves, but for a mate to give or to avoid."""
    line: list[int] = []
    node = tree[0]
    while node.children and node.visits:
        best = _NONE
        for index in range(node.first_child, node.first_child + node.children):
            is_better = best == _NONE or _merit(tree[index]) > _merit(tree[best])
            if is_better and index not in passed_over:
                best = index
        if best == _NONE or (line and tree[best].visits == 0):
            break
        line.append(best)
        node = tree[best]
    return line


@compiled
def last_moves(tree: Tree, leaves: NDArray[np.int64], of_game: Moves) -> Moves:
    """The moves that led to each leaf, newest first: those of its line, and then `of_game`."""
    moves = np.empty((len(leaves), len(of_game)), np.uint16)
    for row, index in enumerate(leaves):
        depth = 0
        for age in range(len(of_game)):
            if tree[index].parent == _NONE:
                moves[row, age] = of_game[age - depth]
            else:
                moves[row, age] = tree[index].move
                index, depth = tree[index].parent, depth + 1
    return moves


@inlined
def _occurrences_before(board: Board, keys: Keys, index: int) -> int:
    count = 0
    for earlier in range(index - 4, max(index - board.halfmove_clock, 0) - 1, -2):
        count += keys[earlier] == board.key
    return count


@inlined
def _merit(child: Node) -> tuple[int, int, float]:
    return 0 if child.outcome == UNPROVEN else -child.outcome, child.visits, child.prior


@kernel
def _choose_child(tree: Tree, node: Node, exploration: float) -> int:
    """PUCT. Waiting visits count as made, which spreads a batch over different leaves."""
    curiosity = exploration * math.sqrt(node.visits + node.waiting)
    untried = node.total / node.visits - _UNTRIED_DISCOUNT
    best, best_worth = _NONE, -math.inf
    for index in range(node.first_child, node.first_child + node.children):
        child = tree[index]
        is_lost = DRAW < child.outcome < UNPROVEN
        if is_lost or (child.waiting and not child.visits):
            continue
        mean = -child.total / child.visits if child.visits else untried
        worth = mean + curiosity * child.prior / (1 + child.visits + child.waiting)
        if worth > best_worth:
            best, best_worth = index, worth
    return best


@kernel
def _outcome(board: Board, keys: Keys, ply: int, moves: Moves) -> int:
    """Whether the game is over. If not, `moves` holds the legal moves and then zeros."""
    if ply == MAX_PLY or (ply > 0 and is_draw(board, keys, ply, moves)):
        return DRAW
    count = legal_moves(board, moves, 0)
    for index in range(count, len(moves)):
        moves[index] = NO_MOVE
    if count > 0:
        return UNPROVEN
    return mated_in(0) if in_check(board) else DRAW


@inlined
def _mark_waiting(tree: Tree, index: int, change: int) -> None:
    while index != _NONE:
        tree[index].waiting += change
        index = tree[index].parent


@inlined
def _back_up(tree: Tree, index: int, value: float) -> None:
    while index != _NONE:
        tree[index].visits += 1
        tree[index].total += value
        index, value = tree[index].parent, -value


@kernel
def _prove_ancestors(tree: Tree, index: int) -> None:
    """A position is decided once one of its moves is sure to win, or all are decided."""
    while index != _NONE:
        node, best, is_open = tree[index], -INFINITY, False
        for child in range(node.first_child, node.first_child + node.children):
            if tree[child].outcome == UNPROVEN:
                is_open = True
            else:
                best = max(best, -tree[child].outcome)
        if is_open and best <= DRAW:
            return
        node.outcome = best - np.sign(best)  # one ply further from the mate
        index = node.parent
