"""`numpy.linalg`'s solvers, with its names, defaults and results.

NaN and infinities are refused, and so are systems that are singular to working precision.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, NDArray

from . import _factorizations, _solve, _spectra
from ._errors import InvalidArgument, NumericalError
from ._types import common_type, on_host

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matrix_rank",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
]

Numbers = NDArray[Any]
_NOT_GIVEN: Any = object()


class EighResult(NamedTuple):
    eigenvalues: Numbers
    eigenvectors: Numbers


class QRResult(NamedTuple):
    Q: Numbers
    R: Numbers


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class SVDResult(NamedTuple):
    U: Numbers
    S: Numbers
    Vh: Numbers


class _ShapeError(InvalidArgument, LinAlgError):
    """NumPy takes a wrong shape for a numerical error."""


class _Results:
    """As NumPy does, the functions compute in double precision, and round their results to that of the operands."""

    def __init__(self, *operands: ArrayLike) -> None:
        self.real = np.finfo(common_type(*(on_host(each).dtype for each in operands))).dtype
        self._wrap: Callable[[Numbers], Any] = getattr(operands[-1], "__array_wrap__", np.asarray)

    def rounded(self, a: Numbers) -> Numbers:
        return np.asarray(a, np.result_type(self.real, np.complex64) if a.dtype.kind == "c" else self.real)

    def __call__(self, a: Numbers) -> Any:
        """A matrix also gets the class of the last operand."""
        return self._wrap(self.rounded(a))


def _matrices(given: ArrayLike, *, square: bool = False) -> Numbers:
    a = on_host(given)
    if a.ndim < 2:
        raise _ShapeError(f"{a.ndim}-dimensional array given. Array must be at least two-dimensional")
    if square and a.shape[-1] != a.shape[-2]:
        raise _ShapeError("Last 2 dimensions of the array must be square")
    return a.astype(common_type(a.dtype, np.dtype(np.float64)), copy=False)


def _adjoint(a: Numbers) -> Numbers:
    return np.conj(np.swapaxes(a, -1, -2)) if a.dtype.kind == "c" else np.swapaxes(a, -1, -2)


def solve(a: ArrayLike, b: ArrayLike) -> Any:
    matrices, sides = _matrices(a, square=True), on_host(b)
    if sides.ndim > 2 and matrices.ndim == 2:  # One factorization serves all.
        columns = np.moveaxis(sides, -2, 0)
        x = _solve.solve(matrices, columns.reshape(len(columns), math.prod(columns.shape[1:]))).x
        return _Results(a, b)(np.moveaxis(x.reshape(columns.shape), 0, -2))
    return _Results(a, b)(_solve.solve(matrices, sides).x)


def inv(a: ArrayLike) -> Any:
    matrices = _matrices(a, square=True)
    return _Results(a)(
        _solve.solve(matrices, np.eye(matrices.shape[-1], dtype=matrices.dtype)).x
        if matrices.ndim > 2
        else _inverse(matrices)
    )


def _inverse(a: Numbers) -> Any:
    """Where plain factors are refused, `solve` tries other scalings and methods."""
    try:
        return _factorizations.lu(a).inverse()
    except NumericalError:
        return _solve.solve(a, np.eye(len(a), dtype=a.dtype)).x


def slogdet(a: ArrayLike) -> SlogdetResult:
    found = _factorizations.log_determinant(_matrices(a, square=True))
    return SlogdetResult(*(_Results(a).rounded(np.asarray(each))[()] for each in found))


def det(a: ArrayLike) -> Any:
    sign, logarithm = _factorizations.log_determinant(_matrices(a, square=True))
    return _Results(a).rounded(np.asarray(sign * np.exp(logarithm)))[()]


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Any:
    return _Results(a)(_factorizations.cholesky(_matrices(a, square=True), lower=not upper).factor(lower=not upper))


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    if mode not in ("reduced", "complete", "r", "raw"):
        raise InvalidArgument(f"Unrecognized mode '{mode}'")
    matrices, wrap = _matrices(a), _Results(a)
    if mode == "raw":
        packed = np.empty_like(matrices)
        tau = np.empty((*matrices.shape[:-2], min(matrices.shape[-2:])), matrices.dtype)
        for place in np.ndindex(matrices.shape[:-2]):
            packed[place], tau[place] = _factorizations.qr(matrices[place], method="householder").packed()
        return np.swapaxes(wrap.rounded(packed), -1, -2), wrap.rounded(tau)
    factors = _factorizations.qr(matrices, full=mode == "complete", method="householder")  # It has LAPACK's signs.
    return wrap(factors.r()) if mode == "r" else QRResult(wrap(factors.q()), wrap(factors.r()))


def _is_lower(uplo: str) -> bool:
    if uplo.upper() not in ("L", "U"):
        raise InvalidArgument("UPLO argument must be 'L' or 'U'")
    return uplo.upper() == "L"


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    lower = _is_lower(UPLO)
    values, vectors = _spectra.eigh(_matrices(a, square=True), lower=lower)
    return EighResult(_Results(a).rounded(values), _Results(a)(vectors))


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> Any:
    lower = _is_lower(UPLO)
    return _Results(a).rounded(_spectra.eigh(_matrices(a, square=True), lower=lower, vectors=False).values)


def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    matrices, wrap = _matrices(a, square=hermitian), _Results(a)
    if not hermitian:
        u, values, vh = _spectra.svd(matrices, vectors=compute_uv, full=full_matrices)
        return SVDResult(wrap(u), wrap.rounded(values), wrap(vh)) if compute_uv else wrap.rounded(values)
    signed, vectors = _spectra.eigh(matrices, vectors=compute_uv)
    order = np.argsort(-np.abs(signed), axis=-1)
    signed = wrap.rounded(np.take_along_axis(signed, order, axis=-1))
    if not compute_uv:
        return np.abs(signed)
    u = np.take_along_axis(vectors, order[..., None, :], axis=-1)
    return SVDResult(wrap(u), np.abs(signed), wrap(_adjoint(np.where(signed[..., None, :] < 0, -u, u))))


def svdvals(x: ArrayLike, /) -> Any:
    return svd(x, compute_uv=False)


def _reciprocals(values: Numbers, cutoff: Any) -> Numbers:
    """Zeros for those up to the cutoff times the largest."""
    kept = values > np.asarray(cutoff)[..., None] * values.max(axis=-1, keepdims=True, initial=0)
    reciprocals: Numbers = np.divide(1, values, where=kept, out=np.zeros_like(values))
    return reciprocals


def pinv(
    a: ArrayLike, rcond: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = _NOT_GIVEN
) -> Any:
    matrices = _matrices(a)
    if rcond is not None and rtol is not _NOT_GIVEN:
        raise InvalidArgument("`rtol` and `rcond` can't be both set.")
    if rcond is None:
        rcond = 1e-15 if rtol is _NOT_GIVEN else rtol
    if rcond is None:
        rcond = max(matrices.shape[-2:]) * np.finfo(_Results(a).real).eps
    u, values, vh = svd(on_host(a), full_matrices=False, hermitian=hermitian)
    return _Results(a)(_adjoint(vh) @ (_reciprocals(values, rcond)[..., None] * _adjoint(u)))


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[Any, Any, np.int32, Numbers]:
    matrix, sides = _matrices(a), on_host(b)
    columns = _matrices(sides[:, None] if sides.ndim == 1 else sides)
    if matrix.ndim != 2 or columns.ndim != 2:
        raise _ShapeError(f"{max(matrix.ndim, columns.ndim)}-dimensional array given. Array must be two-dimensional")
    if len(matrix) != len(columns):
        raise _ShapeError("Incompatible dimensions")
    if not np.isfinite(columns).all():
        raise InvalidArgument("lstsq: b has a NaN or an infinity")
    m, n = matrix.shape
    epsilon = float(np.finfo(np.float64).eps)
    u, values, vh = _spectra.svd(matrix)
    cutoff = max(m, n) * epsilon if rcond is None else (rcond if 0 < rcond < 1 else epsilon / 2)
    rank = np.int32(np.count_nonzero(values > cutoff * values.max(initial=0)))
    x = _adjoint(vh[:rank]) @ (_adjoint(u[:, :rank]) @ columns / values[:rank, None])
    residuals = np.sum(np.abs(columns - matrix @ x) ** 2, axis=0) if rank == n < m else np.empty(0)
    wrap = _Results(a, b)
    return wrap(x[:, 0] if sides.ndim == 1 else x), wrap(residuals), rank, wrap.rounded(values)


def matrix_rank(
    A: ArrayLike, tol: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = None
) -> Any:
    if tol is not None and rtol is not None:
        raise InvalidArgument("`tol` and `rtol` can't be both set.")
    a = on_host(A)
    if a.ndim < 2:
        return int(a.any())
    values = svd(a, compute_uv=False, hermitian=hermitian)
    if tol is None:
        relative = max(a.shape[-2:]) * np.finfo(values.dtype).eps if rtol is None else np.asarray(rtol)
        tol = values.max(axis=-1, initial=0) * relative
    return np.count_nonzero(values > np.asarray(tol)[..., None], axis=-1)


def cond(x: ArrayLike, p: float | str | None = None) -> Any:
    """Infinite for a singular matrix, and NaN for one with NaN."""
    by_values = p is None or p in (2, -2)
    a = _matrices(x, square=not by_values)
    if 0 in a.shape[-2:]:
        raise _ShapeError("cond is not defined on empty arrays")
    usable = np.where(np.isfinite(a).all(axis=(-2, -1), keepdims=True), a, 0)

    def size(matrix: Numbers) -> Any:
        return svdvals(matrix).sum() if p == "nuc" else np.linalg.norm(matrix, p)  # type: ignore[arg-type]

    def by_inverse(matrix: Numbers) -> Any:
        try:
            return size(matrix) * size(_inverse(matrix))
        except NumericalError:
            return np.inf

    with np.errstate(all="ignore"):
        if by_values:
            values = _Results(x).rounded(svdvals(usable))
            ratios = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
        else:
            ratios = np.reshape([by_inverse(usable[place]) for place in np.ndindex(a.shape[:-2])], a.shape[:-2])
    ratios = np.where(np.isnan(ratios), np.inf, ratios)
    return _Results(x).rounded(np.where(np.isnan(a).any(axis=(-2, -1)), np.nan, ratios))[()]
