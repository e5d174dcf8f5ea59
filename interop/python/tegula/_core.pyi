"""The binding. A view or a batch has a class for each type of entries, and so has each factorization."""

from collections.abc import Callable
from enum import Enum
from os import PathLike
from typing import Any

from numpy.typing import NDArray

class Op(Enum):
    none = 0
    transpose = 1
    adjoint = 2

class Side(Enum):
    left = 0
    right = 1

class Uplo(Enum):
    lower = 0
    upper = 1

class Diagonal(Enum):
    stored = 0
    unit = 1

class Norm(Enum):
    frobenius = 0
    one = 1
    infinity = 2
    max = 3

class Type(Enum):
    f32 = 0
    f64 = 1
    c64 = 2
    c128 = 3

class Routine(Enum):
    qr = 0
    cholesky = 1
    lu = 2
    solve = 3
    eigh = 4
    svd = 5
    ldl = 6

class Status(Enum):
    ok = 0
    not_finite = 1
    not_hermitian = 2
    not_converged = 3
    singular = 4
    overflow = 5

class Batch: ...

class View:
    shape: tuple[int, int]
    def block(self, row: int, col: int, rows: int, cols: int, /) -> View: ...
    def copy_to(self, to: View, /) -> None: ...
    def write(self, path: str | PathLike[str], is_vector: bool, /) -> None: ...

class Context:
    rank: int
    ranks: int
    cpus: int
    gpus: int
    def cancel(self) -> None: ...
    def free_caches(self) -> None: ...
    def write_trace(self, path: str | PathLike[str], /) -> None: ...

# The structs have the members that they have in C++.
TileSize: Any
Grid: Any
IndexRange: Any
ValueRange: Any
Distribution: Any
ContextOptions: Any
PlanOptions: Any
SolveOptions: Any
EighOptions: Any
SvdOptions: Any
RankOptions: Any
QrOptions: Any
BatchQrOptions: Any
LuOptions: Any
CholeskyOptions: Any
LdlOptions: Any
PivotedCholeskyOptions: Any
PolarOptions: Any
MatrixFunctionOptions: Any

def build_info() -> dict[str, str]: ...
def context_over(communicator: int | None, options: Any) -> Context: ...
def plan(routine: Routine, rows: int, cols: int, options: Any, machine: str | None) -> dict[str, Any]: ...
def view(context: Context, a: Any, /) -> View: ...
def batch_view(context: Context, a: Any, /) -> Batch: ...
def block_cyclic_view(context: Context, local: Any, by_rows: bool, rows: int, cols: int, dealt: Any, /) -> View: ...
def zeros(context: Context, type: Type, rows: int, cols: int, /) -> View: ...
def inspect(context: Context, path: str | PathLike[str], /) -> tuple[Type, bool, list[str]]: ...
def read(context: Context, type: Type, path: str | PathLike[str], /) -> View: ...
def eigh(
    x: View, a: View, is_expendable: bool, b: Any, start: View | None, options: Any
) -> tuple[NDArray[Any], int, int, dict[str, Any]]: ...
def svd(
    u: View, vh: View, a: View, is_expendable: bool, start: View | None, options: Any
) -> tuple[NDArray[Any], dict[str, Any]]: ...
def polar(u: View, h: View, a: View, options: Any, /) -> dict[str, Any]: ...
def matrix_function(x: View, h: View, f: Callable[[float], complex], options: Any, /) -> None: ...
def pseudo_inverse(x: View, a: View, options: Any, /) -> None: ...
def numerical_rank(a: View, options: Any, /) -> int: ...
def condition_number(a: View, /) -> float: ...
def solve(x: View, a: View, b: View, options: Any, /) -> dict[str, Any]: ...
def norm(a: View, which: Norm, /) -> float: ...
def multiply(c: View, a: View, op_a: Op, b: View, op_b: Op, /) -> None: ...
def apply_triangle(
    solving: bool, x: View, uplo: Uplo, a: View, b: View, side: Side, op: Op, diagonal: Diagonal, /
) -> None: ...
def invert_triangular(x: View, uplo: Uplo, a: View, diagonal: Diagonal, /) -> None: ...
def batch_eigh(x: Batch, a: Batch, options: Any, /) -> dict[str, Any]: ...
def batch_svd(u: Batch, vh: Batch, a: Batch, options: Any, /) -> dict[str, Any]: ...
def batch_qr(q: Batch, r: Batch, a: Batch, options: Any, /) -> dict[str, Any]: ...
def batch_solve(x: Batch, a: Batch, b: Batch, options: Any, /) -> dict[str, Any]: ...
def cholesky(a: View, is_expendable: bool, options: Any, /) -> Any: ...
def lu(a: View, is_expendable: bool, options: Any, /) -> Any: ...
def qr(a: View, is_expendable: bool, options: Any, /) -> Any: ...
def ldl(a: View, options: Any, /) -> Any: ...
def pivoted_cholesky(a: View, options: Any, /) -> tuple[View, NDArray[Any], dict[str, Any]]: ...
def updatable_qr(a: View, b: View, /) -> Any: ...
