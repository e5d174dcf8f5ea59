"""Arrays of more than two axes, whose last two are the matrices of a batch."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import Error, InvalidArgument, NotHermitian, NotPositiveDefinite, NumericalError, Singular
from ._operands import Operand
from ._types import Array

#: A matrix of a batch is never cut into tiles, so past this order one call for each is faster.
_LARGEST_ORDER = 256
_STATUSES = np.array(list(_core.Status.__members__))
_FAILURES: dict[str, tuple[type[Error], str]] = {
    "not_finite": (InvalidArgument, "has a NaN or an infinity"),
    "not_hermitian": (NotHermitian, "is not Hermitian"),
    "not_converged": (NumericalError, "has not converged"),
    "singular": (Singular, "is singular to working precision"),
    "overflow": (NumericalError, "has a result that overflows"),
    "not_positive_definite": (NotPositiveDefinite, "is not positive definite"),
}


class Stack:
    """One call on the matrices of some operands, whose leading axes are broadcast together."""

    def __init__(self, routine: str, *given: Operand) -> None:
        self._routine = routine
        self._first = given[0]
        self._kind = given[0].kind
        if any(a.kind.layout is not None for a in given):
            raise InvalidArgument(f"{routine}: a stack cannot be used with a tegula.Matrix")
        try:
            self.leading = np.broadcast_shapes(*(a.shape[:-2] for a in given))
        except ValueError:
            raise InvalidArgument(f"{routine}: stacks of the shapes {[a.shape for a in given]} do not fit") from None
        self._count = math.prod(self.leading)

    def _flat(self, a: Operand) -> Array:
        xp = a.kind.work_namespace
        matrices = a.array[:, None] if a.is_vector else a.array
        flat = xp.broadcast_to(matrices, (*self.leading, *a.sides)).reshape((self._count, *a.sides))
        return np.require(flat, requirements=("C", "A")) if xp is np else flat.reshape((-1,)).reshape(flat.shape)

    def input(self, a: Operand) -> _core.Batch:
        return _core.batch_view(self._kind.context._core, self._flat(a))

    def output(self, rows: int, cols: int) -> tuple[_core.Batch, Array]:
        array = self._kind.empty((*self.leading, rows, cols))
        return _core.batch_view(self._kind.context._core, array.reshape((self._count, rows, cols))), array

    def values(self, flat: NDArray[Any], each: int) -> Array:
        return self._kind.returned(flat.reshape((*self.leading, each)))

    def statuses(self, codes: NDArray[Any], check: bool) -> NDArray[Any] | None:
        """With `check`, raises for the first matrix that has failed, and so has nothing to return."""
        if not check:
            names: NDArray[Any] = _STATUSES[codes].reshape(self.leading)
            return names
        if codes.any():
            first = int(np.flatnonzero(codes)[0])
            error, what = _FAILURES[_STATUSES[codes[first]]]
            raise error(f"{self._routine}: matrix {self._place(first)} {what}")
        return None

    def _place(self, number: int) -> list[int]:
        return [int(k) for k in np.unravel_index(number, self.leading)]

    def pays(self, check: bool) -> bool:
        """Whether to make one call of the library's for all. Only that gives statuses."""
        return not check or self._count == 0 or min(self._first.sides) <= _LARGEST_ORDER

    def one_by_one(self, routine: Callable[..., Any], *given: Operand) -> list[Any]:
        results = []
        for number, matrices in enumerate(zip(*map(self._flat, given), strict=True)):
            try:
                results.append(routine(*matrices))
            except Error as error:
                error.args = (f"{error} (in matrix {self._place(number)})",)
                raise
        return results

    def joined(self, parts: list[Array]) -> Array:
        if parts[0] is None:
            return None
        if any(part.shape != parts[0].shape for part in parts):
            raise InvalidArgument(f"{self._routine}: the matrices of the stack have results of different shapes")
        return self._kind.returned(self._kind.work_namespace.stack(parts).reshape((*self.leading, *parts[0].shape)))
