"""Factorizations of each matrix of a stack. `of_one` is the same routine for one matrix, which large ones take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._operands import Operand
from ._options import filled, triangle
from ._results import LogDeterminant, Report, Unpacking
from ._stacks import Stack
from ._types import Array


@dataclass(frozen=True, eq=False)
class StackedQr(Unpacking):
    """Of each matrix of a stack. It unpacks into Q and R."""

    factors: tuple[Array, Array]
    report: Report
    statuses: NDArray[Any] | None = None

    def __iter__(self) -> Iterator[Array]:
        return iter(self.factors)

    def q(self) -> Array:
        return self.factors[0]

    def r(self) -> Array:
        return self.factors[1]


@dataclass(frozen=True, eq=False)
class StackedCholesky:
    """Of each matrix of a stack."""

    _factor: Callable[[bool], Array]
    report: Report
    statuses: NDArray[Any] | None = None

    def factor(self, *, lower: bool = True) -> Array:
        """L, or L^H."""
        return self._factor(lower)


def stacked_qr(x: Operand, of_one: Callable[[Array], Any], full: bool, check: bool) -> StackedQr:
    stack, (m, n) = Stack("qr", x), x.sides
    if not stack.pays(check):
        each = stack.one_by_one(of_one, x)
        return StackedQr((stack.joined([f.q() for f in each]), stack.joined([f.r() for f in each])), each[-1].report)
    inner = m if full else min(m, n)
    (q_batch, q), (r_batch, r) = stack.output(m, inner), stack.output(inner, n)
    found = _core.batch_qr(q_batch, r_batch, stack.input(x), filled(_core.BatchQrOptions, q="full" if full else "thin"))
    return StackedQr(
        (x.kind.returned(q), x.kind.returned(r)), Report(**found["report"]), stack.statuses(found["statuses"], check)
    )


def stacked_cholesky(x: Operand, of_one: Callable[[Array], Any], lower: bool, check: bool) -> StackedCholesky:
    stack = Stack("cholesky", x)
    if not stack.pays(check):
        each = stack.one_by_one(of_one, x)
        return StackedCholesky(lambda as_lower: stack.joined([f.factor(lower=as_lower) for f in each]), each[-1].report)
    batch, stored = stack.output(*x.sides)
    found = _core.batch_cholesky(batch, stack.input(x), filled(_core.CholeskyOptions, uplo=triangle(lower)))

    def factor(as_lower: bool) -> Array:
        return x.kind.returned(stored if as_lower == lower else stored.swapaxes(-1, -2).conj())

    return StackedCholesky(factor, Report(**found["report"]), stack.statuses(found["statuses"], check))


def stacked_log_determinant(x: Operand, of_one: Callable[[Array], Any], check: bool) -> LogDeterminant:
    stack = Stack("log_determinant", x)
    if stack.pays(check):
        found = _core.batch_log_determinant(stack.input(x))
        signs, logarithms, statuses = found["signs"], found["logarithms"], stack.statuses(found["statuses"], check)
    else:
        (signs, logarithms), statuses = zip(*stack.one_by_one(of_one, x), strict=True), None
    return LogDeterminant(
        x.kind.returned(np.asarray(signs, x.kind.dtype).reshape(stack.leading)),
        x.kind.returned(np.reshape(logarithms, stack.leading)),
        statuses,
    )
