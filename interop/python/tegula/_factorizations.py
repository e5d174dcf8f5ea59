"""Factorizations that are kept. Their factors are of the kind of the matrix, and their solutions of that of B."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from numpy.typing import NDArray

from . import _core
from ._context import Context
from ._errors import InvalidArgument
from ._operands import Kind, Operand, on_transpose_if, operands
from ._options import Grid, Tile, choice, triangle
from ._results import Inertia, LogDeterminant, PivotedCholesky, Report, Solution, Unpacking, solution
from ._stacked_factorizations import stacked_cholesky, stacked_log_determinant, stacked_qr
from ._types import Array

Op = Literal["none", "transpose", "adjoint"]


class Factorization:
    def __init__(self, core: Any, kind: Kind) -> None:
        self._core = core
        self._kind = kind

    @property
    def shape(self) -> tuple[int, int]:
        rows, cols = self._core.shape
        return rows, cols

    @property
    def report(self) -> Report:
        return Report(**self._core.report)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """`tegula.load` takes it up, on any ranks."""
        self._core.save(folder)

    def __reduce__(self) -> str:
        raise TypeError("a factorization cannot be pickled: use its save, and tegula.load")

    def _operand(self, **given: Array) -> Operand:
        [x] = operands(self._kind.context, at_least=self._kind.dtype, **given)
        if x.kind.dtype != self._kind.dtype:
            raise InvalidArgument(f"{x.name} needs {x.kind.dtype}, but the factorization is in {self._kind.dtype}")
        return x

    def _solved(self, routine: Any, b: Array, *options: Any) -> Array:
        x = self._operand(b=b)
        return x.kind.written(
            self.shape[1], x.sides[1], lambda out: routine(x.view(), out, *options), is_vector=x.is_vector
        )


class Elimination(Factorization):
    def solve(self, b: Array, *, op: Op = "none") -> Array:
        """The X with op(A) X = B. Raises `Singular` if A is singular to working precision."""
        return self._solved(self._core.solve, b, choice(_core.Op, "op", op))

    def inverse(self) -> Array:
        return self._kind.written(*self.shape, self._core.inverse)

    def rcond(self) -> float:
        """An estimate of the least singular value over the largest, after equilibration."""
        return float(self._core.rcond())


class Cholesky(Elimination):
    """A = L L^H."""

    def factor(self, *, lower: bool = True) -> Array:
        """L, or L^H."""
        return self._kind.written(*self.shape, lambda out: self._core.factor(out, _core.Uplo[triangle(lower)]))

    def solve_l(self, b: Array, *, op: Op = "none") -> Array:
        """op(L)^-1 B."""
        return self._solved(self._core.solve_l, b, choice(_core.Op, "op", op))

    def standard_form(self, h: Array, *, lower: bool = True) -> Array:
        """L^-1 H L^-H."""
        x = self._operand(h=h)
        return x.kind.written(
            *self.shape, lambda out: self._core.standard_form(x.view(), out, _core.Uplo[triangle(lower)])
        )

    def log_determinant(self) -> float:
        return float(self._core.log_determinant())


class Pivoted(Elimination):
    def l(self) -> Array:  # noqa: E743
        return self._kind.written(self.shape[0], min(self.shape), self._core.l)

    def permutation(self) -> NDArray[Any]:
        order: NDArray[Any] = self._core.permutation()
        return order

    def log_determinant(self) -> tuple[complex, float]:
        """The sign, and the logarithm of the modulus."""
        sign, logarithm = self._core.log_determinant()
        return sign, logarithm


class Lu(Pivoted):
    """A[permutation] = L U."""

    def u(self) -> Array:
        return self._kind.written(min(self.shape), self.shape[1], self._core.u)


class Ldl(Pivoted):
    """A[permutation][:, permutation] = L D L^H, or L D L^T, where D has blocks of order one and two."""

    def diagonal(self) -> Array:
        return self._kind.returned(self._core.diagonal())

    def subdiagonal(self) -> Array:
        return self._kind.returned(self._core.subdiagonal())

    def inertia(self) -> Inertia:
        return Inertia(*self._core.inertia())


class Qr(Factorization, Unpacking):
    """A[:, permutation] = Q R, with Q kept implicit. It unpacks into Q and R."""

    _full = False

    def __iter__(self) -> Iterator[Array]:
        return iter((self.q(), self.r()))

    def _inner(self, full: bool | None) -> int:
        return self.shape[0] if (self._full if full is None else full) else min(self.shape)

    def q(self, *, full: bool | None = None) -> Array:
        return self._kind.written(self.shape[0], self._inner(full), self._core.q)

    def r(self, *, full: bool | None = None) -> Array:
        return self._kind.written(self._inner(full), self.shape[1], self._core.r)

    def apply_q(self, c: Array, *, side: Literal["left", "right"] = "left", op: Op = "none") -> Array:
        """op(Q) C or C op(Q), for the square Q."""
        x = self._operand(c=c)
        how = choice(_core.Side, "side", side), choice(_core.Op, "op", op)

        def write(out: _core.View) -> None:
            x.view().copy_to(out)
            self._core.apply_q(*how, out)

        return x.kind.written(*x.sides, write, is_vector=x.is_vector)

    def solve(self, b: Array) -> Array:
        """The X of least norm that minimises |A X - B|."""
        return self._solved(self._core.solve, b)

    def rank(self, tolerance: float | None = None) -> int:
        return int(self._core.rank(tolerance))

    def permutation(self) -> NDArray[Any]:
        order: NDArray[Any] = self._core.permutation()
        return order

    def packed(self) -> tuple[Array, Array]:
        """LAPACK's form, and tau."""
        out = self._kind.output(*self.shape)
        tau = self._core.packed(out.view)
        return out.get(), self._kind.returned(tau)


class UpdatableQr(Factorization):
    """Least squares over rows that arrive one batch after another."""

    _is_vector = False

    def add_rows(self, a: Array, b: Array) -> None:
        self._core.add_rows(self._operand(a=a).view(), self._operand(b=b).view())

    def r(self) -> Array:
        return self._kind.written(self.shape[1], self.shape[1], self._core.r)

    def solve(self, *, rank_tolerance: float | None = None) -> Solution:
        x, found = self._core.solve(rank_tolerance)
        return solution(self._kind.of_tiles(x, is_vector=self._is_vector), found)


def cholesky(
    a: Array,
    *,
    lower: bool = True,
    tf32: bool = False,
    overwrite: bool = False,
    check: bool = True,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Any:
    """A `Cholesky`, or for a stack a `StackedCholesky`, from one triangle. For a stack, `check=False` gives `statuses`.

    With `overwrite`, the factor of one matrix stays in A's memory, which must then be left alone.
    """
    [x] = operands(context, a=a)
    if x.is_stack:
        return stacked_cholesky(x, partial(cholesky, lower=lower, context=x.kind.context), lower, check)
    in_place = x.may_overwrite(overwrite)

    def call(turned: bool) -> Cholesky:
        options = x.kind.options(_core.CholeskyOptions, tile, grid, uplo=triangle(lower != turned), tf32=tf32)
        return Cholesky(_core.cholesky(x.view(transposed=turned), in_place, options), x.kind)

    return on_transpose_if(in_place and x.is_by_rows and x.kind.dtype.kind == "f", call)


def lu(
    a: Array,
    *,
    equilibrate: bool = True,
    allow_singular: bool = False,
    tf32: bool = False,
    overwrite: bool = False,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Lu:
    """Without `equilibrate` it has LAPACK's pivots. With `allow_singular`, only its solves raise `Singular`."""
    [x] = operands(context, a=a)
    options = x.kind.options(
        _core.LuOptions, tile, grid, equilibrate=equilibrate, allow_singular=allow_singular, tf32=tf32
    )
    return Lu(_core.lu(x.view(), x.may_overwrite(overwrite), options), x.kind)


def log_determinant(a: Array, *, check: bool = True, context: Context | None = None) -> LogDeterminant:
    """The sign and the logarithm of the modulus, by LU. For a stack, `check=False` gives `statuses`."""
    [x] = operands(context, a=a)
    if x.is_stack:
        return stacked_log_determinant(x, partial(log_determinant, context=x.kind.context), check)
    return LogDeterminant(*_core.log_determinant(x.view()))


def ldl(
    a: Array,
    *,
    lower: bool = True,
    hermitian: bool = True,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Ldl:
    """For a Hermitian matrix of any inertia, or else a complex symmetric one."""
    [x] = operands(context, a=a)
    options = x.kind.options(
        _core.LdlOptions, tile, grid, uplo=triangle(lower), symmetry="hermitian" if hermitian else "symmetric"
    )
    return Ldl(_core.ldl(x.view(), options), x.kind)


def pivoted_cholesky(
    a: Array,
    *,
    lower: bool = True,
    rank_tolerance: float | None = None,
    check_hermitian: bool = False,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> PivotedCholesky:
    """For a positive semidefinite matrix, whose rank it shows."""
    [x] = operands(context, a=a)
    options = x.kind.options(
        _core.PivotedCholeskyOptions,
        tile,
        grid,
        uplo=triangle(lower),
        rank_tolerance=rank_tolerance,
        check_hermitian=check_hermitian,
    )
    factor, permutation, report = _core.pivoted_cholesky(x.view(), options)
    return PivotedCholesky(x.kind.of_tiles(factor), permutation, factor.shape[1], Report(**report))


def qr(
    a: Array,
    *,
    full: bool = False,
    method: Literal["automatic", "householder", "tsqr", "pivoted", "givens"] = "automatic",
    tf32: bool = False,
    overwrite: bool = False,
    check: bool = True,
    context: Context | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Any:
    """A `Qr`, or for a stack a `StackedQr`. Q is square if `full`. For a stack, `check=False` gives `statuses`."""
    [x] = operands(context, a=a)
    if not x.is_stack:
        options = x.kind.options(_core.QrOptions, tile, grid, method=method, tf32=tf32)
        factors = Qr(_core.qr(x.view(), x.may_overwrite(overwrite), options), x.kind)
        factors._full = full
        return factors
    if method not in ("automatic", "householder"):
        raise InvalidArgument(f"qr: a stack is factored by Householder's method, not by {method!r}")
    return stacked_qr(x, partial(qr, full=full, method="householder", context=x.kind.context), full, check)


def updatable_qr(a: Array, b: Array, *, context: Context | None = None) -> UpdatableQr:
    """Starts from any number of rows, none included."""
    x, y = operands(context, a=a, b=b)
    factors = UpdatableQr(_core.updatable_qr(x.view(), y.view()), x.kind)
    factors._is_vector = y.is_vector
    return factors
