"""What routines return. Each unpacks into its matrices, as a result of NumPy's does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ._types import Array


@dataclass(frozen=True)
class Report:
    """What a call did. Counts are summed over the ranks, and memory is in bytes."""

    method: str
    tile: tuple[int, int]
    grid: tuple[int, int]
    seconds: float
    stages: list[tuple[str, float]]
    cpu_tasks: int
    cuda_tasks: int
    messages: int
    bytes_sent: int
    memory: int
    most_memory: int
    tf32: bool
    sweeps: int
    krylov_steps: int
    real_arithmetic: bool


class Unpacking:
    def __iter__(self) -> Iterator[Array]:
        raise NotImplementedError

    def __getitem__(self, place: int) -> Array:
        return tuple(self)[place]


class Inertia(NamedTuple):
    positive: int
    negative: int
    zero: int


@dataclass(frozen=True, eq=False)
class Solution:
    """For a stack, `rcond` and the two errors are arrays."""

    x: Array
    rank: int
    rcond: Any
    error_bound: Any
    backward_error: Any
    report: Report
    refinements: int = 0
    fallback: str = ""
    inertia: Inertia | None = None
    statuses: NDArray[Any] | None = None


@dataclass(frozen=True, eq=False)
class Eigh(Unpacking):
    """`first` is the place of the first value among all, and `pairs` how many the problem has."""

    values: Array
    vectors: Array
    first: int
    pairs: int
    report: Report
    statuses: NDArray[Any] | None = None

    def __iter__(self) -> Iterator[Array]:
        return iter((self.values, self.vectors))


@dataclass(frozen=True, eq=False)
class Svd(Unpacking):
    u: Array
    values: Array
    vh: Array
    report: Report
    statuses: NDArray[Any] | None = None

    def __iter__(self) -> Iterator[Array]:
        return iter((self.u, self.values, self.vh))


@dataclass(frozen=True, eq=False)
class LogDeterminant(Unpacking):
    """The determinant is `sign` times exp(`log_modulus`). It unpacks into those."""

    sign: Any
    log_modulus: Any
    statuses: NDArray[Any] | None = None

    def __iter__(self) -> Iterator[Array]:
        return iter((self.sign, self.log_modulus))


@dataclass(frozen=True, eq=False)
class Polar(Unpacking):
    u: Array
    h: Array
    report: Report

    def __iter__(self) -> Iterator[Array]:
        return iter((self.u, self.h))


@dataclass(frozen=True, eq=False)
class PivotedCholesky:
    """A[permutation][:, permutation] is about `factor` times its adjoint."""

    factor: Array
    permutation: NDArray[Any]
    rank: int
    report: Report


def solution(x: Array, found: dict[str, Any]) -> Solution:
    inertia = found.pop("inertia", None)
    return Solution(x, report=Report(**found.pop("report")), inertia=inertia and Inertia(*inertia), **found)
