"""Dense solves, QR, eigh and the SVD on cores, GPUs and MPI ranks.

The routines take NumPy's arrays, any that speak DLPack, and a `Matrix` over ranks, and give results of the same kind.
`tegula.linalg` has NumPy's own interface.
"""

from . import linalg
from ._context import Context, get_context, set_context
from ._core import build_info
from ._distributed import BlockCyclic, Matrix, Rows
from ._errors import (
    Cancelled,
    Error,
    FileError,
    InvalidArgument,
    NotHermitian,
    NotPositiveDefinite,
    NumericalError,
    ResourceError,
    Singular,
    UnsupportedType,
)
from ._factorizations import (
    Cholesky,
    Ldl,
    Lu,
    Qr,
    UpdatableQr,
    cholesky,
    ldl,
    log_determinant,
    lu,
    pivoted_cholesky,
    qr,
    updatable_qr,
)
from ._files import load, read, write
from ._plan import Plan, plan
from ._products import invert_triangular, multiply, multiply_triangular, norm, solve_triangular
from ._progress import Progress, progress
from ._results import Eigh, Inertia, LogDeterminant, PivotedCholesky, Polar, Report, Solution, Svd
from ._solve import solve
from ._spectra import condition_number, eigh, matrix_function, numerical_rank, polar, pseudo_inverse, svd
from ._stacked_factorizations import StackedCholesky, StackedQr

__version__ = build_info()["version"]
__all__ = [
    "BlockCyclic",
    "Cancelled",
    "Cholesky",
    "Context",
    "Eigh",
    "Error",
    "FileError",
    "Inertia",
    "InvalidArgument",
    "Ldl",
    "LogDeterminant",
    "Lu",
    "Matrix",
    "NotHermitian",
    "NotPositiveDefinite",
    "NumericalError",
    "PivotedCholesky",
    "Plan",
    "Polar",
    "Progress",
    "Qr",
    "Report",
    "ResourceError",
    "Rows",
    "Singular",
    "Solution",
    "StackedCholesky",
    "StackedQr",
    "Svd",
    "UnsupportedType",
    "UpdatableQr",
    "build_info",
    "cholesky",
    "condition_number",
    "eigh",
    "get_context",
    "invert_triangular",
    "ldl",
    "linalg",
    "load",
    "log_determinant",
    "lu",
    "matrix_function",
    "multiply",
    "multiply_triangular",
    "norm",
    "numerical_rank",
    "pivoted_cholesky",
    "plan",
    "polar",
    "progress",
    "pseudo_inverse",
    "qr",
    "read",
    "set_context",
    "solve",
    "solve_triangular",
    "svd",
    "updatable_qr",
    "write",
]
