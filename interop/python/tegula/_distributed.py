"""Matrices of which each rank has a part."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._context import Context
from ._errors import InvalidArgument
from ._options import filled
from ._types import NAMES, Array, Dtype, common_type, on_host


def new_tiles(context: Context, dtype: Dtype, rows: int, cols: int) -> _core.View:
    return _core.zeros(context._core, _core.Type[NAMES[dtype]], rows, cols)


@dataclass(frozen=True)
class Rows:
    """Each rank has so many whole rows, after those of the rank before."""

    counts: tuple[int, ...]

    @staticmethod
    def even(rows: int, ranks: int) -> Rows:
        return Rows(tuple(rows // ranks + (rank < rows % ranks) for rank in range(ranks)))

    def for_rows(self, rows: int) -> Rows:
        return self if rows == sum(self.counts) else Rows.even(rows, len(self.counts))

    def local_shape(self, rank: int, rows: int, cols: int) -> tuple[int, int]:
        return self.counts[rank], cols

    def copy(self, context: Context, local: NDArray[Any], tiles: _core.View, *, to_tiles: bool) -> None:
        """Neighbours with equal counts are one block-cyclic matrix."""
        first, cols = 0, local.shape[1]
        for count, group in groupby(range(len(self.counts)), self.counts.__getitem__):
            ranks = list(group)
            rows = count * len(ranks)
            if rows * cols > 0:
                dealt = filled(_core.Distribution, tile=(count, cols), grid=(len(ranks), 1), ranks=ranks)
                part = local if context.rank in ranks else local[:0]
                view = _core.block_cyclic_view(context._core, part, True, rows, cols, dealt)
                block = tiles.block(first, 0, rows, cols)
                view.copy_to(block) if to_tiles else block.copy_to(view)
            first += rows


@dataclass(frozen=True)
class BlockCyclic:
    """As in ScaLAPACK. The ranks go through the grid row by row."""

    block: tuple[int, int]
    grid: tuple[int, int]
    source: tuple[int, int] = (0, 0)

    def for_rows(self, rows: int) -> BlockCyclic:
        return self

    def local_shape(self, rank: int, rows: int, cols: int) -> tuple[int, int]:
        def share(axis: int, lines: int, place: int) -> int:
            block, places = self.block[axis], self.grid[axis]
            cycles, rest = divmod(lines, block * places)
            return cycles * block + min(max(rest - (place - self.source[axis]) % places * block, 0), block)

        row, col = divmod(rank, self.grid[1])
        return (share(0, rows, row), share(1, cols, col)) if row < self.grid[0] else (0, 0)

    def view(self, context: Context, local: NDArray[Any], rows: int, cols: int) -> _core.View:
        dealt = filled(
            _core.Distribution, tile=self.block, grid=self.grid, source_row=self.source[0], source_col=self.source[1]
        )
        return _core.block_cyclic_view(context._core, local, False, rows, cols, dealt)


def describe(local: Array) -> tuple[NDArray[Any], Any]:
    """This rank's array, and what to tell the others of it."""
    try:
        array = on_host(local)
        return array, (array.shape, common_type(array.dtype))
    except (ValueError, TypeError, BufferError) as error:
        return np.empty(0), InvalidArgument(str(error))


class Matrix:
    """A matrix or a vector over the ranks of a context. Routines take it, and give results that are laid out like it.

    `local` is this rank's part, a NumPy array that may be read and changed. Everything else that moves entries is
    collective.
    """

    def __init__(
        self, context: Context, layout: Rows | BlockCyclic, shape: tuple[int, ...], local: NDArray[Any]
    ) -> None:
        self.context = context
        self.layout = layout
        self.shape = shape
        self.local = local

    @staticmethod
    def from_rows(context: Context, rows: Array) -> Matrix:
        """Each rank gives any number of whole rows, or of a vector's entries, to follow those of the rank before."""
        local, described = describe(rows)
        shapes, dtypes = zip(*context._all_gather(described), strict=True)
        if any(len(shape) not in (1, 2) or shape[1:] != shapes[0][1:] for shape in shapes):
            raise InvalidArgument(f"the ranks' rows do not make a matrix: their shapes are {shapes}")
        layout = Rows(tuple(shape[0] for shape in shapes))
        return Matrix(context, layout, (sum(layout.counts), *shapes[0][1:]), np.asarray(local, common_type(*dtypes)))

    @staticmethod
    def from_block_cyclic(
        context: Context,
        local: Array,
        shape: tuple[int, int],
        block: int | tuple[int, int],
        grid: tuple[int, int],
        source: tuple[int, int] = (0, 0),
    ) -> Matrix:
        """Each rank gives its local array, which is read where it lies if it is in Fortran's order."""
        array, described = describe(local)
        shapes, dtypes = zip(*context._all_gather(described), strict=True)
        layout = BlockCyclic((block[0], block[1]) if isinstance(block, tuple | list) else (block, block), grid, source)
        if min(*layout.block, *grid) < 1 or grid[0] * grid[1] > context.ranks:
            raise InvalidArgument(f"blocks of {block} cannot be dealt to a grid of {grid} on {context.ranks} ranks")
        for rank, given in enumerate(shapes):
            if given != (wanted := layout.local_shape(rank, *shape)):
                raise InvalidArgument(f"the local array of rank {rank} has the shape {given}, but must have {wanted}")
        return Matrix(context, layout, tuple(shape), np.asarray(array, common_type(*dtypes)))

    @property
    def dtype(self) -> Dtype:
        return self.local.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __repr__(self) -> str:
        return f"<tegula.Matrix: {self.shape} of {self.dtype}, {self.layout}>"

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[Any]:
        raise InvalidArgument(
            "a tegula.Matrix is spread over ranks: take its .local or .gather(), or call tegula's own routine"
        )

    def gather(self, root: int | None = None) -> NDArray[Any]:
        """The whole matrix, on every rank. With a `root`, the others get an array without rows."""
        if root is not None and not 0 <= root < self.context.ranks:
            raise InvalidArgument(f"the root is {root}, but there are {self.context.ranks} ranks")
        tiles = self._view(self.dtype)
        if root is None:
            whole = np.empty(tiles.shape, self.dtype)
            tiles.copy_to(_core.view(self.context._core, whole))
        else:
            layout = Rows(tuple(self.shape[0] * (rank == root) for rank in range(self.context.ranks)))
            whole = np.empty(layout.local_shape(self.context.rank, *tiles.shape), self.dtype)
            layout.copy(self.context, whole, tiles, to_tiles=False)
        return whole if self.ndim == 2 else whole[:, 0]

    def _view(self, dtype: Dtype) -> _core.View:
        """A copy in tiles if it is laid out by rows, of which each rank's are too many for one task."""
        rows, cols = (*self.shape, 1)[:2]
        local = self.local if self.local.ndim != 1 else self.local[:, None]
        fits = local.shape == self.layout.local_shape(self.context.rank, rows, cols)
        self.context._all_gather(
            None if fits else InvalidArgument(f"a matrix's local array now has the shape {self.local.shape}")
        )
        if isinstance(self.layout, BlockCyclic):
            return self.layout.view(self.context, np.require(local, dtype, ("F", "A")), rows, cols)
        tiles = new_tiles(self.context, dtype, rows, cols)
        self.layout.copy(self.context, np.require(local, dtype, ("C", "A")), tiles, to_tiles=True)
        return tiles

    @staticmethod
    def _of_tiles(
        context: Context, layout: Rows | BlockCyclic, dtype: Dtype, tiles: _core.View, *, is_vector: bool
    ) -> Matrix:
        rows, cols = tiles.shape
        layout = (
            Rows.even(rows, context.ranks) if is_vector and isinstance(layout, BlockCyclic) else layout.for_rows(rows)
        )
        local = np.empty(layout.local_shape(context.rank, rows, cols), dtype, "C" if isinstance(layout, Rows) else "F")
        if isinstance(layout, BlockCyclic):
            tiles.copy_to(layout.view(context, local, rows, cols))
            return Matrix(context, layout, (rows, cols), local)
        layout.copy(context, local, tiles, to_tiles=False)
        return (
            Matrix(context, layout, (rows,), local[:, 0]) if is_vector else Matrix(context, layout, (rows, cols), local)
        )
