"""Norms, products and triangles. They are for a `Matrix` above all, which NumPy cannot work on."""

from __future__ import annotations

from typing import Literal

from . import _core
from ._context import Context
from ._errors import InvalidArgument
from ._factorizations import Op
from ._operands import Operand, on_transpose_if, operands
from ._options import choice, triangle
from ._types import Array

Side = Literal["left", "right"]


def norm(
    a: Array, which: Literal["frobenius", "one", "infinity", "max"] = "frobenius", *, context: Context | None = None
) -> float:
    """`max` is the largest modulus of an entry. `svd` gives the spectral norm."""
    return _core.norm(operands(context, a=a)[0].view(), choice(_core.Norm, "which", which))


def _factor(x: Operand, op: str, may_turn: bool) -> tuple[_core.View, _core.Op]:
    how = choice(_core.Op, f"op_{x.name}", op)
    if may_turn and x.is_by_rows and (op != "adjoint" or x.kind.dtype.kind == "f"):
        return x.view(transposed=True), _core.Op["transpose" if op == "none" else "none"]
    return x.view(), how


def multiply(a: Array, b: Array, *, op_a: Op = "none", op_b: Op = "none", context: Context | None = None) -> Array:
    """op(A) op(B). It is a `Matrix` if either is."""
    x, y = operands(context, a=a, b=b)
    kind = y.kind if x.kind.layout is None and y.kind.layout is not None else x.kind
    rows, cols = x.sides[op_a != "none"], y.sides[op_b == "none"]
    out = kind.output(rows, cols, is_vector=y.is_vector and op_b == "none")
    on_transpose_if(
        x.is_by_rows or y.is_by_rows,
        lambda turned: _core.multiply(out.view, *_factor(x, op_a, turned), *_factor(y, op_b, turned)),
    )
    return out.get()


def _diagonal(is_unit: bool) -> _core.Diagonal:
    return _core.Diagonal["unit" if is_unit else "stored"]


def _apply_triangle(solving: bool, given: list[Operand], lower: bool, side: Side, op: Op, is_unit: bool) -> Array:
    t, y = given
    if y.is_vector and side == "right":
        raise InvalidArgument("a vector is a column, so the triangle must be on its left")
    how = choice(_core.Side, "side", side), choice(_core.Op, "op", op), _diagonal(is_unit)
    uplo = _core.Uplo[triangle(lower)]
    return y.kind.written(
        *y.sides, lambda out: _core.apply_triangle(solving, out, uplo, t.view(), y.view(), *how), is_vector=y.is_vector
    )


def solve_triangular(
    a: Array,
    b: Array,
    *,
    lower: bool,
    side: Side = "left",
    op: Op = "none",
    unit_diagonal: bool = False,
    context: Context | None = None,
) -> Array:
    """op(A)^-1 B, or B op(A)^-1."""
    return _apply_triangle(True, operands(context, a=a, b=b), lower, side, op, unit_diagonal)


def multiply_triangular(
    a: Array,
    b: Array,
    *,
    lower: bool,
    side: Side = "left",
    op: Op = "none",
    unit_diagonal: bool = False,
    context: Context | None = None,
) -> Array:
    """op(A) B, or B op(A)."""
    return _apply_triangle(False, operands(context, a=a, b=b), lower, side, op, unit_diagonal)


def invert_triangular(a: Array, *, lower: bool, unit_diagonal: bool = False, context: Context | None = None) -> Array:
    """Reads one triangle. A zero on its diagonal is `Singular`."""
    [t] = operands(context, a=a)
    return t.kind.written(
        *t.sides,
        lambda out: _core.invert_triangular(out, _core.Uplo[triangle(lower)], t.view(), _diagonal(unit_diagonal)),
    )
