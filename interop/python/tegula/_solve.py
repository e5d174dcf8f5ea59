"""Linear systems and least squares."""

from typing import Any, Literal

import numpy as np

from . import _core
from ._context import Context
from ._errors import InvalidArgument, Singular
from ._operands import operands
from ._options import Grid, Tile, filled
from ._results import Solution, solution
from ._stacks import Stack
from ._types import Array

_MEASURES = ("rcond", "error_bound", "backward_error")


def solve(
    a: Array,
    b: Array,
    *,
    method: Literal["automatic", "lu", "cholesky", "ldl", "qr", "pivoted", "mixed", "svd"] = "automatic",
    rank_tolerance: float | None = None,
    refine: bool = True,
    tf32: bool = False,
    check: bool = True,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Solution:
    """The X of least norm that minimises |A X - B|, refined, with a bound on its error. It is of B's kind.

    A square A that is singular to working precision raises `Singular`, unless the method is `pivoted` or `svd`. B is a
    vector only if it has one axis. For a stack, `check=False` gives `statuses` instead of raising.
    """
    matrix, sides = operands(context, a=a, b=b)
    kind, n, k = sides.kind, matrix.sides[1], sides.sides[1]
    settings: dict[str, Any] = dict(method=method, rank_tolerance=rank_tolerance, refine=refine, tf32=tf32)
    if not matrix.is_stack and not sides.is_stack:
        out = kind.output(n, k, is_vector=sides.is_vector)
        found = _core.solve(
            out.view, matrix.view(), sides.view(), kind.options(_core.SolveOptions, tile, grid, **settings)
        )
        return solution(out.get(), found)

    stack = Stack("solve", matrix, sides)
    if not check and method not in ("automatic", "qr"):
        raise InvalidArgument(f"solve: the method {method!r} takes a stack one matrix at a time, and has no statuses")
    if stack.pays(check) and (method in ("automatic", "qr") or 0 in stack.leading):
        batch, x = stack.output(n, k)
        found = _core.batch_solve(
            batch, stack.input(matrix), stack.input(sides), filled(_core.SolveOptions, **settings)
        )
        found.update(
            {name: found[name].reshape(stack.leading) for name in _MEASURES},
            rank=min(matrix.sides),
            statuses=stack.statuses(found["statuses"], check),
        )
        return solution(kind.returned(x[..., 0] if sides.is_vector else x), found)
    each = stack.one_by_one(
        lambda one, other: solve(one, other, context=kind.context, tile=tile, grid=grid, **settings), matrix, sides
    )
    if method in ("automatic", "qr") and any(s.rank < min(matrix.sides) for s in each):  # As in a batch.
        raise Singular("solve: a matrix of the stack is rank-deficient to working precision")
    x = stack.joined([s.x[:, 0] if sides.is_vector else s.x for s in each])
    rcond, bound, backward = (np.reshape([getattr(s, name) for s in each], stack.leading) for name in _MEASURES)
    return Solution(x, min(s.rank for s in each), rcond, bound, backward, each[-1].report)
