"""Views of the caller's matrices, and results of the same kind."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._context import Context, get_context
from ._distributed import BlockCyclic, Matrix, Rows, describe, new_tiles
from ._errors import InvalidArgument
from ._options import Grid, Tile, filled
from ._types import Array, Dtype, common_type, on_host

_DLPACK_CUDA = 2
R = TypeVar("R")


@dataclass(frozen=True)
class Output:
    """What a routine writes to, and what gives the caller's array afterwards."""

    view: _core.View
    get: Callable[[], Array]


@dataclass(frozen=True)
class Kind:
    """Where a call runs, in which type, and what its results are to be. It holds none of the caller's entries."""

    context: Context
    dtype: Dtype
    namespace: Any = np
    device: Any = None  #: Only for a GPU.
    layout: Rows | BlockCyclic | None = None

    @property
    def work_namespace(self) -> Any:
        """That of the arrays which the library is given."""
        return np if self.device is None else self.namespace

    def _on_device(self) -> dict[str, Any]:
        return {} if self.device is None or self.namespace.__name__ == "cupy" else {"device": self.device}

    def options(self, struct: Any, tile: Tile, grid: Grid, **values: Any) -> Any:
        return filled(struct, tile=self.context.tile if tile is None else tile, grid=grid, **values)

    def empty(self, shape: tuple[int, ...]) -> Array:
        xp = self.work_namespace
        return xp.empty(shape, dtype=getattr(xp, self.dtype.name), **self._on_device())

    def returned(self, array: Array) -> Array:
        """For an array from `empty`, or one of NumPy's."""
        return array if self.namespace is np else self.namespace.asarray(array, **self._on_device())

    def output(self, rows: int, cols: int, *, is_vector: bool = False) -> Output:
        if self.layout is not None:
            tiles = new_tiles(self.context, self.dtype, rows, cols)
            return Output(tiles, lambda: self.of_tiles(tiles, is_vector=is_vector))
        array = self.empty((cols, rows)).T
        return Output(_core.view(self.context._core, array), lambda: self.returned(array[:, 0] if is_vector else array))

    def of_tiles(self, tiles: _core.View, *, is_vector: bool = False) -> Array:
        if self.layout is not None:
            return Matrix._of_tiles(self.context, self.layout, self.dtype, tiles, is_vector=is_vector)
        return self.written(*tiles.shape, tiles.copy_to, is_vector=is_vector)

    def written(self, rows: int, cols: int, write: Callable[[_core.View], object], *, is_vector: bool = False) -> Array:
        out = self.output(rows, cols, is_vector=is_vector)
        write(out.view)
        return out.get()


def _suits_views(a: NDArray[Any]) -> bool:
    """Whether its rows or its columns are contiguous, and follow one another."""
    rows, cols = (*a.shape, 1)[:2]
    down, across = (*a.strides, 0)[:2]
    by_columns = (rows == 1 or down == a.itemsize) and (cols == 1 or across >= rows * a.itemsize)
    by_rows = (cols == 1 or across == a.itemsize) and down >= cols * a.itemsize
    return bool(a.flags.aligned) and down % a.itemsize == 0 and across % a.itemsize == 0 and (by_columns or by_rows)


class Operand:
    """A matrix, a vector or a stack, in the type of the call. It is copied only if no view can describe it."""

    def __init__(self, name: str, given: Array, array: Array, kind: Kind) -> None:
        self.name = name
        self.kind = kind
        self.shape: tuple[int, ...] = tuple(array.shape)
        if not self.shape:
            raise InvalidArgument(f"{name} must be a matrix, but is {type(given).__name__} with no axes")
        self.array = array
        self._is_copy = isinstance(kind.layout, Rows)
        if isinstance(array, np.ndarray):
            if array.dtype != kind.dtype or (array.ndim <= 2 and not _suits_views(array)):
                self.array, self._is_copy = np.array(array, kind.dtype), True
        elif kind.device is not None:
            self.array = kind.namespace.asarray(array, dtype=getattr(kind.namespace, kind.dtype.name))

    @property
    def is_stack(self) -> bool:
        return len(self.shape) > 2

    @property
    def is_vector(self) -> bool:
        return len(self.shape) == 1

    @property
    def sides(self) -> tuple[int, int]:
        """Of one matrix. A vector is a column."""
        return (self.shape[0], 1) if self.is_vector else (self.shape[-2], self.shape[-1])

    @property
    def is_by_rows(self) -> bool:
        """Whether its transpose is what lies as a BLAS wants it. Ranks might disagree on that."""
        a = self.array
        return isinstance(a, np.ndarray) and a.ndim == 2 and a.strides[0] != a.itemsize and self.kind.context.ranks == 1

    def may_overwrite(self, allowed: bool) -> bool:
        if self.kind.context.ranks > 1:
            return isinstance(self.kind.layout, Rows)
        return self._is_copy or (allowed and isinstance(self.array, np.ndarray) and bool(self.array.flags.writeable))

    def view(self, *, transposed: bool = False) -> _core.View:
        if self.is_stack:
            raise InvalidArgument(f"{self.name} has {len(self.shape)} axes, but this routine takes one matrix")
        if isinstance(self.array, Matrix):
            return self.array._view(self.kind.dtype)
        array = self.array[:, None] if self.is_vector else self.array
        return _core.view(self.kind.context._core, array.T if transposed else array)


def on_transpose_if(turned: bool, call: Callable[[bool], R]) -> R:
    """A refusal is to name the caller's own rows and columns. It has changed nothing, so it can be had again."""
    try:
        return call(turned)
    except InvalidArgument as error:
        try:
            if turned:
                call(False)
        except InvalidArgument as again:
            error.args = again.args
        raise


def _is_on_gpu(a: Array) -> bool:
    return hasattr(a, "__dlpack_device__") and a.__dlpack_device__()[0] == _DLPACK_CUDA


def _namespace_of(a: Array) -> Any:
    if isinstance(a, np.ndarray) or not hasattr(a, "__dlpack__"):
        return np
    if hasattr(a, "__array_namespace__"):
        return a.__array_namespace__()
    package = sys.modules.get(type(a).__module__.partition(".")[0])
    return package if hasattr(package, "asarray") else np


def _plain(context: Context, name: str, given: Array) -> NDArray[Any]:
    """Collective. Rank 0's entries count, but the others must give an array like it."""
    if context.ranks == 1:
        return on_host(given)
    array, described = describe(given)
    if len(set(all_ranks := context._all_gather(described))) > 1:
        raise InvalidArgument(f"{name} must have one shape and type on all ranks, but has {all_ranks}")
    return np.ascontiguousarray(array)


def operands(context: Context | None, *, at_least: Dtype | None = None, **given: Array) -> list[Operand]:
    """They get one type, and one context: that of a `Matrix` among them, the one that is given, or the default."""
    if context is not None and not isinstance(context, Context):
        raise InvalidArgument(f"context must be a tegula.Context, and is {context!r}")
    contexts = {a.context for a in given.values() if isinstance(a, Matrix)} | ({context} if context else set())
    if len(contexts) > 1:
        raise InvalidArgument("the operands of a call must belong to one context")
    shared = contexts.pop() if contexts else get_context()
    arrays = {
        name: a if isinstance(a, Matrix) or _is_on_gpu(a) else _plain(shared, name, a) for name, a in given.items()
    }
    dtypes = [
        a.dtype if isinstance(a.dtype, np.dtype) else np.dtype(str(a.dtype).rpartition(".")[2]) for a in arrays.values()
    ]
    dtype = common_type(*dtypes, *([] if at_least is None else [at_least]))

    def kind_of(a: Array) -> Kind:
        if isinstance(a, Matrix):
            return Kind(shared, dtype, layout=a.layout)
        return Kind(shared, dtype, _namespace_of(a), a.device if _is_on_gpu(a) else None)

    return [Operand(name, given[name], array, kind_of(given[name])) for name, array in arrays.items()]
