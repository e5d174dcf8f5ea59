"""Eigenvalues, singular values, and what follows from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from . import _core
from ._context import Context
from ._errors import InvalidArgument
from ._factorizations import Cholesky
from ._operands import Operand, on_transpose_if, operands
from ._options import Grid, Tile, filled, triangle
from ._results import Eigh, Polar, Report, Svd
from ._stacks import Stack
from ._types import Array


def _subset(order: int, by_index: Sequence[int] | None, by_value: Sequence[float] | None) -> tuple[Any, int]:
    """The library's, and the most values that it can hold."""
    if by_index is not None and by_value is not None:
        raise InvalidArgument("eigh: a subset is by index or by value, not both")
    try:
        if by_index is None:
            return None if by_value is None else _core.ValueRange(*map(float, by_value)), order
        first, last = by_index
        if 0 <= first <= last < order:
            return _core.IndexRange(first, last + 1), int(last + 1 - first)
    except (TypeError, ValueError):
        raise InvalidArgument("eigh: a subset is a pair of numbers") from None
    raise InvalidArgument(f"eigh: subset_by_index is {by_index}, but must ascend within 0 to {order - 1}")


def _start(start: Array, like: Operand) -> _core.View | None:
    if start is None:
        return None
    [given] = operands(like.kind.context, at_least=like.kind.dtype, start=start)
    if given.kind.dtype != like.kind.dtype:
        raise InvalidArgument(f"start is {given.kind.dtype}, but the matrix is {like.kind.dtype}")
    return given.view()


def eigh(
    a: Array,
    b: Array | Cholesky = None,
    *,
    lower: bool = True,
    vectors: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    method: Literal["automatic", "two_stage", "jacobi", "krylov"] = "automatic",
    tolerance: float | None = None,
    start: Array = None,
    b_tolerance: float | None = None,
    check_hermitian: bool = False,
    overwrite: bool = False,
    check: bool = True,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Eigh:
    """A x = lambda x, or A x = lambda B x, for the Hermitian matrices that one triangle stands for.

    As in SciPy, `subset_by_index` includes both ends, and `subset_by_value` is (lower, upper]. B may be its `Cholesky`.
    For a stack, `check=False` gives `statuses` instead of raising.
    """
    if isinstance(b, Cholesky):
        x, metric = b._operand(a=a), []
    else:
        x, *metric = operands(context, a=a) if b is None else operands(context, a=a, b=b)
    kind, n = x.kind, x.sides[0]
    subset, most = _subset(n, subset_by_index, subset_by_value)
    settings: dict[str, Any] = dict(
        vectors="thin" if vectors else "none",
        subset=subset,
        method=method,
        tolerance=tolerance,
        b_tolerance=b_tolerance,
        check_hermitian=check_hermitian,
    )

    if x.is_stack or any(each.is_stack for each in metric):
        stack = Stack("eigh", x, *metric)
        if b is None and subset_by_value is None and stack.pays(check):
            batch, array = stack.output(n, most if vectors else 0)
            found = _core.batch_eigh(batch, stack.input(x), filled(_core.EighOptions, uplo=triangle(lower), **settings))
            statuses = stack.statuses(found["statuses"], check)
            first = 0 if subset_by_index is None else subset_by_index[0]
            return Eigh(
                stack.values(found["values"], most),
                kind.returned(array) if vectors else None,
                first,
                n,
                Report(**found["report"]),
                statuses,
            )
        if 0 in stack.leading or not check:
            raise InvalidArgument(
                "eigh: with a B or a subset by value, a stack must have matrices, and has no statuses"
            )

        def one(matrix: Array, other: Array = b) -> Eigh:
            return eigh(
                matrix,
                other,
                lower=lower,
                vectors=vectors,
                subset_by_index=subset_by_index,
                subset_by_value=subset_by_value,
                method=method,
                tolerance=tolerance,
                b_tolerance=b_tolerance,
                check_hermitian=check_hermitian,
                context=kind.context,
                tile=tile,
                grid=grid,
            )

        each = stack.one_by_one(one, x, *metric)
        return Eigh(
            stack.joined([e.values for e in each]),
            stack.joined([e.vectors for e in each]),
            each[0].first,
            each[0].pairs,
            each[-1].report,
        )

    out = kind.output(n, most if vectors else 0)
    other = b._core if isinstance(b, Cholesky) else (metric[0].view() if metric else None)

    def call(turned: bool) -> tuple[Any, int, int, dict[str, Any]]:
        options = kind.options(_core.EighOptions, tile, grid, uplo=triangle(lower != turned), **settings)
        return _core.eigh(
            out.view, x.view(transposed=turned), x.may_overwrite(overwrite), other, _start(start, x), options
        )

    values, first, pairs, report = on_transpose_if(x.is_by_rows and kind.dtype.kind == "f" and not metric, call)
    found_vectors = None
    if vectors:
        found_vectors = out.get() if len(values) == most else kind.of_tiles(out.view.block(0, 0, n, len(values)))
    return Eigh(kind.returned(values), found_vectors, first, pairs, Report(**report))


def svd(
    a: Array,
    *,
    vectors: bool = True,
    full: bool = False,
    largest: int | None = None,
    method: Literal["automatic", "two_stage", "jacobi", "krylov"] = "automatic",
    tolerance: float | None = None,
    start: Array = None,
    overwrite: bool = False,
    check: bool = True,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Svd:
    """A = U diag(values) V^H, with thin factors unless `full`, or only the `largest` triplets.

    `start` is the `vh` of a matrix nearby. For a stack, `check=False` gives `statuses` instead of raising.
    """
    [x] = operands(context, a=a)
    kind, (m, n) = x.kind, x.sides
    shape = ("full" if full else "thin") if vectors else "none"
    settings: dict[str, Any] = dict(u=shape, vh=shape, largest=largest, method=method, tolerance=tolerance)
    options = kind.options(_core.SvdOptions, tile, grid, **settings)
    count = min(m, n) if largest is None else max(min(largest, m, n), 0)
    left, right = ((m, n) if full else (count, count)) if vectors else (0, 0)

    if x.is_stack:
        stack = Stack("svd", x)
        if not stack.pays(check):
            each = stack.one_by_one(
                lambda one: svd(
                    one,
                    vectors=vectors,
                    full=full,
                    largest=largest,
                    method=method,
                    tolerance=tolerance,
                    context=kind.context,
                    tile=tile,
                    grid=grid,
                ),
                x,
            )
            return Svd(
                stack.joined([d.u for d in each]),
                stack.joined([d.values for d in each]),
                stack.joined([d.vh for d in each]),
                each[-1].report,
            )
        (u_batch, u_array), (vh_batch, vh_array) = stack.output(m, left), stack.output(right, n)
        found = _core.batch_svd(u_batch, vh_batch, stack.input(x), filled(_core.SvdOptions, **settings))
        statuses = stack.statuses(found["statuses"], check)
        u, vh = (kind.returned(u_array), kind.returned(vh_array)) if vectors else (None, None)
        return Svd(u, stack.values(found["values"], count), vh, Report(**found["report"]), statuses)

    # The transpose of U S V^H has the transposed factors, in the other order.
    def call(turned: bool) -> Svd:
        first, second = (
            (kind.output(n, right), kind.output(left, m)) if turned else (kind.output(m, left), kind.output(right, n))
        )
        values, report = _core.svd(
            first.view, second.view, x.view(transposed=turned), x.may_overwrite(overwrite), _start(start, x), options
        )
        u, vh = (
            ((second.get().T, first.get().T) if turned else (first.get(), second.get())) if vectors else (None, None)
        )
        return Svd(u, kind.returned(values), vh, Report(**report))

    return on_transpose_if(x.is_by_rows and start is None and method != "jacobi" and kind.namespace is np, call)


def polar(
    a: Array,
    *,
    side: Literal["right", "left"] = "right",
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Polar:
    """A = U H, or A = H U with H on the left."""
    [x] = operands(context, a=a)
    options = x.kind.options(_core.PolarOptions, tile, grid, side=side)
    order = x.sides[side == "right"]
    u, h = x.kind.output(*x.sides), x.kind.output(order, order)
    report = _core.polar(u.view, h.view, x.view(), options)
    return Polar(u.get(), h.get(), Report(**report))


def matrix_function(
    h: Array,
    f: Callable[[Any], complex],
    *,
    lower: bool = True,
    check_hermitian: bool = False,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Array:
    """X f(values) X^H for the eigenpairs of H. `f` gets one value at a time, and may be complex only if H is."""
    [x] = operands(context, h=h)
    options = x.kind.options(
        _core.MatrixFunctionOptions, tile, grid, uplo=triangle(lower), check_hermitian=check_hermitian
    )

    def image(value: float) -> complex:
        with np.errstate(all="ignore"):
            result = complex(f(np.float64(value)))
        if x.kind.dtype.kind == "f" and result.imag != 0:
            raise InvalidArgument(f"matrix_function: f({value}) is complex, so H must have a complex type")
        return result.real if x.kind.dtype.kind == "f" else result

    return x.kind.written(*x.sides, lambda out: _core.matrix_function(out, x.view(), image, options))


def pseudo_inverse(
    a: Array,
    *,
    rank_tolerance: float | None = None,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Array:
    """Its rank is the one that `solve` finds, whatever the units, unless there is a `rank_tolerance`."""
    [x] = operands(context, a=a)
    options = x.kind.options(_core.RankOptions, tile, grid, rank_tolerance=rank_tolerance)
    return x.kind.written(x.sides[1], x.sides[0], lambda out: _core.pseudo_inverse(out, x.view(), options))


def numerical_rank(
    a: Array,
    *,
    rank_tolerance: float | None = None,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> int:
    """The singular values above `rank_tolerance` times the largest, or by default above the rounding errors."""
    [x] = operands(context, a=a)
    return _core.numerical_rank(x.view(), x.kind.options(_core.RankOptions, tile, grid, rank_tolerance=rank_tolerance))


def condition_number(a: Array, *, context: Context | None = None) -> float:
    """The largest singular value over the least."""
    return _core.condition_number(operands(context, a=a)[0].view())
