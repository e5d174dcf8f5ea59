"""Matrix Market, NumPy and delimited text files, and saved factorizations. On several ranks, rank 0's path counts."""

import json
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._context import Context, get_context
from ._distributed import Matrix, Rows
from ._errors import FileError
from ._factorizations import Cholesky, Ldl, Lu, Qr, UpdatableQr
from ._operands import Kind, operands
from ._types import DTYPES, NAMES, Array, common_type

_KEPT = {"cholesky": Cholesky, "ldl": Ldl, "lu": Lu, "qr": Qr, "updatable_qr": UpdatableQr}


def read(path: str | os.PathLike[str], *, dtype: DTypeLike | None = None, context: Context | None = None) -> Matrix:
    """A `Matrix` whose rows are dealt evenly to the ranks, none of which holds it all. What is skipped is a warning."""
    context = context or get_context()
    stored, is_vector, notes = _core.inspect(context._core, path)
    for note in notes if context.rank == 0 else ():
        warnings.warn(note, stacklevel=2)
    wanted = DTYPES[stored.name] if dtype is None else common_type(np.dtype(dtype))
    tiles = _core.read(context._core, _core.Type[NAMES[wanted]], path)
    return Matrix._of_tiles(context, Rows.even(tiles.shape[0], context.ranks), wanted, tiles, is_vector=is_vector)


def write(a: Array, path: str | os.PathLike[str], *, context: Context | None = None) -> None:
    """The format follows from the extension. The file appears whole or not at all."""
    [x] = operands(context, a=a)
    x.view().write(path, x.is_vector)


def _kind_saved_in(folder: Path) -> tuple[str, str] | FileError:
    try:
        manifest = json.loads((folder / "manifest.json").read_text())
        if manifest["kind"] in _KEPT and manifest["type"] in DTYPES:
            return manifest["kind"], manifest["type"]
        return FileError(f"{folder} holds the kind {manifest['kind']}, but Python loads only {', '.join(_KEPT)}")
    except (OSError, ValueError, KeyError, TypeError) as error:
        return FileError(f"{folder} holds no saved factorization: {error}")


def load(folder: str | os.PathLike[str], *, context: Context | None = None) -> Any:
    """A factorization that was saved. Its factors are NumPy's arrays on one rank, and each a `Matrix` on several."""
    context = context or get_context()
    kind, type_name = context._all_gather(_kind_saved_in(Path(folder)) if context.rank == 0 else None)[0]
    core = getattr(_core, f"{_KEPT[kind].__name__}_{type_name}").load(context._core, folder)
    layout = Rows.even(core.shape[0], context.ranks) if context.ranks > 1 else None
    return _KEPT[kind](core, Kind(context, DTYPES[type_name], layout=layout))
