"""The four types of entries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument, UnsupportedType

#: Whatever kind of matrix the caller has: from NumPy, through DLPack, or a `Matrix`.
Array = Any
Dtype = np.dtype[Any]
NAMES: dict[Dtype, str] = {np.dtype("f4"): "f32", np.dtype("f8"): "f64", np.dtype("c8"): "c64", np.dtype("c16"): "c128"}
DTYPES = {name: dtype for dtype, name in NAMES.items()}


def common_type(*dtypes: Dtype) -> Dtype:
    """As in `numpy.linalg`, integers count as double precision."""
    for dtype in dtypes:
        if dtype.kind not in "biu" and dtype.newbyteorder("=") not in NAMES:
            raise UnsupportedType(
                f"array type {dtype.name} is unsupported in linalg: it must have single or double precision"
            )
    return np.result_type(*(np.float64 if dtype.kind in "biu" else dtype.newbyteorder("=") for dtype in dtypes))


def on_host(a: Array) -> NDArray[Any]:
    if np.ma.is_masked(a):
        raise InvalidArgument("the array has masked entries, which would be taken for data")
    return np.from_dlpack(a) if hasattr(a, "__dlpack__") and not isinstance(a, np.ndarray) else np.asarray(a)
