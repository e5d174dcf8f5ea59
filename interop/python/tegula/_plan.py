"""What a call would take."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._options import Grid, Tile, choice, filled
from ._types import NAMES, common_type


class Plan(NamedTuple):
    """`most_memory` is the bytes of the rank that takes the most. `seconds` is a forecast, if a machine was named."""

    method: str
    tile: tuple[int, int]
    grid: tuple[int, int]
    most_memory: int
    tasks: int
    flops: float
    messages: int
    bytes_sent: int
    seconds: float | None


def plan(
    routine: Literal["qr", "cholesky", "lu", "ldl", "solve", "eigh", "svd"],
    rows: int,
    cols: int | None = None,
    *,
    dtype: DTypeLike = np.float64,
    vectors: bool = False,
    right_hand_sides: int = 1,
    ranks: int | None = None,
    cpus: int = 1,
    gpus: int = 0,
    machine: Literal["cluster", "gpu-node", "here"] | None = None,
    tile: Tile = None,
    grid: Grid = None,
) -> Plan:
    """Walks the call's graph. Nothing is computed, and it needs no MPI."""
    options = filled(
        _core.PlanOptions,
        type=NAMES[common_type(np.dtype(dtype))],
        vectors=vectors,
        right_hand_sides=right_hand_sides,
        ranks=ranks,
        cpus=cpus,
        gpus=gpus,
        tile=tile,
        grid=grid,
    )
    return Plan(
        **_core.plan(choice(_core.Routine, "routine", routine), rows, rows if cols is None else cols, options, machine)
    )
