"""Failures. On several ranks, a call raises the same one on all of them."""

from numpy.linalg import LinAlgError


class Error(Exception):
    """The base of everything that Tegula raises."""


class InvalidArgument(Error, ValueError):
    """A wrong shape or option, a NaN or an infinity. No input has been changed."""


class UnsupportedType(InvalidArgument, TypeError):
    """Entries that are not numbers, or that have a precision other than single and double."""


class NotHermitian(InvalidArgument):
    """What `check_hermitian` finds."""


class FileError(Error, OSError):
    """A file that is missing, unreadable or malformed."""


class ResourceError(Error, RuntimeError):
    """Memory, a device or another resource is missing or has run out."""


class Cancelled(Error):
    """`Context.cancel` was called, or another rank was interrupted."""


class NumericalError(Error, LinAlgError):
    """The input is valid, but no answer exists or none was reached."""


class Singular(NumericalError):
    """The matrix is singular or rank-deficient to working precision."""

    def __init__(self, message: str, rcond: float = 0.0, pivot: int | None = None) -> None:
        super().__init__(message)
        self.rcond = rcond
        self.pivot = pivot


class NotPositiveDefinite(NumericalError):
    """`pivot` is the first that is not positive."""

    def __init__(self, message: str, pivot: int = 0) -> None:
        super().__init__(message)
        self.pivot = pivot
