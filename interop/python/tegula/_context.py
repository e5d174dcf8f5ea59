"""The cores, GPUs and ranks that calls run on."""

import os
import threading
from collections.abc import Sequence
from typing import Any

from . import _core
from ._errors import InvalidArgument
from ._options import Tile, filled


class Context:
    """This process alone, or all ranks of an mpi4py communicator, for which it is collective.

    `cpus` and `gpus` are this rank's. By default they follow TEGULA_CPUS, OMP_NUM_THREADS and TEGULA_GPUS, or are its
    share of the node. The caps on memory are in bytes. `tile` is for calls that give none.
    """

    def __init__(
        self,
        comm: Any = None,
        *,
        cpus: int | None = None,
        gpus: int | None = None,
        cpu_ids: Sequence[int] | None = None,
        gpu_ids: Sequence[int] | None = None,
        host_memory: int | None = None,
        device_memory: int | None = None,
        tile: Tile = None,
        trace: bool = False,
    ) -> None:
        if comm is not None and not (hasattr(comm, "py2f") and comm):
            raise InvalidArgument(f"comm must be a communicator of mpi4py, and is {comm!r}")
        options = filled(
            _core.ContextOptions,
            cpus=cpus,
            gpus=gpus,
            cpu_ids=cpu_ids,
            gpu_ids=gpu_ids,
            host_memory=host_memory,
            device_memory=device_memory,
            trace=trace,
        )
        self._core = _core.context_over(None if comm is None else comm.py2f(), options)
        self._comm = None if comm is None else comm.Dup()
        self.tile = tile
        self.rank: int = self._core.rank
        self.ranks: int = self._core.ranks
        self.cpus: int = self._core.cpus
        self.gpus: int = self._core.gpus

    def __repr__(self) -> str:
        return f"<tegula.Context: rank {self.rank} of {self.ranks}, {self.cpus} cores, {self.gpus} GPUs>"

    def cancel(self) -> None:
        """Makes the calls that are running, or else the next one, raise `Cancelled`. Safe on any thread."""
        self._core.cancel()

    def free_caches(self) -> None:
        self._core.free_caches()

    def write_trace(self, path: str | os.PathLike[str]) -> None:
        self._core.write_trace(path)

    def _all_gather(self, value: Any) -> list[Any]:
        """Collective. If any rank gives an exception, all raise the first."""
        values: list[Any] = [value] if self._comm is None else self._comm.allgather(value)
        for rank, each in enumerate(values):
            if isinstance(each, Exception):
                raise each if self.ranks == 1 else type(each)(f"{each} (on rank {rank})")
        return values


class _Default:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.context: Context | None = None

    def after_fork(self) -> None:
        """CUDA does not survive."""
        self.lock = threading.Lock()
        if self.context is not None and self.context.gpus > 0:
            self.context = None


_default = _Default()
# The process's first context must not be in the making during a fork.
os.register_at_fork(
    before=lambda: _default.lock.acquire(),
    after_in_parent=lambda: _default.lock.release(),
    after_in_child=_default.after_fork,
)


def get_context() -> Context:
    """The one for calls that are given none. Unless one was set, it is made now."""
    with _default.lock:
        if _default.context is None:
            _default.context = Context()
        return _default.context


def set_context(context: Context | None) -> None:
    """One over ranks must be named in each call, or come with a `Matrix`, so that no call is collective unawares."""
    if context is not None and context.ranks > 1:
        raise InvalidArgument("the default context must be this process alone")
    _default.context = context
