"""Tests for which every rank runs pytest on this file."""

import numpy as np
import pytest
import tegula
from mpi4py import MPI
from support import adjoint, assert_close, definite, noise

comm = MPI.COMM_WORLD
context = tegula.Context(comm, tile=8)


def by_rows(a, first=7):
    """Rank 0 gets so many, and the others share the rest."""
    return tegula.Matrix.from_rows(context, [a[:first], *np.array_split(a[first:], comm.size - 1)][comm.rank])


@pytest.mark.parametrize("first", [0, 7, 20])
def test_results_have_the_rows_of_the_input(first, dtype):
    a, b = noise(40, 9, dtype=dtype), noise(40, dtype=dtype, seed=1)
    spread = by_rows(a, first)
    u, s, vh = tegula.svd(spread)
    assert_close(u.local * s @ vh.gather(), spread.local)
    solved = tegula.solve(spread, by_rows(b))
    assert_close(solved.x.gather(), np.linalg.lstsq(a, b)[0])
    assert_close(tegula.solve(spread, b).x, solved.x.gather())
    assert solved.report.bytes_sent > 0
    assert (spread.gather(root=1) == (a if comm.rank == 1 else a[:0])).all()


def test_block_cyclic_arrays_give_block_cyclic_results(dtype):
    a = definite(29, 29, dtype=dtype)
    mine = np.arange(29) // 3 % comm.size == comm.rank
    spread = tegula.Matrix.from_block_cyclic(context, a[:, mine], (29, 29), 3, (1, comm.size))
    w, v = tegula.eigh(spread)
    assert_close(a @ v.local, v.local * w[mine])
    factor = tegula.cholesky(spread).factor()
    assert_close(tegula.multiply(factor, factor, op_b="adjoint").local, a[:, mine])


def test_files_and_saved_factors_are_shared(tmp_path):
    folder = comm.bcast(tmp_path)
    a = definite(21, 21, dtype=np.complex128)
    tegula.write(by_rows(a), folder / "a.npy")
    assert (np.load(folder / "a.npy") == a).all()
    read = tegula.read(folder / "a.npy", context=context)
    assert (read.local == np.array_split(a, comm.size)[comm.rank]).all()
    tegula.lu(read).save(folder / "lu")
    assert_close(tegula.load(folder / "lu", context=context).inverse().gather() @ a, np.eye(21))


def test_plain_arrays_and_stacks_are_the_same_on_every_rank():
    a = definite(50, 4, 4)
    w, v = tegula.eigh(a, context=context)
    assert_close(v * w[:, None] @ adjoint(v), a)
    assert_close(tegula.eigh(a[0].T if comm.rank else a[0], context=context).values, w[0])


def test_one_ranks_fault_is_raised_on_all():
    is_last = comm.rank == comm.size - 1
    with pytest.raises(ValueError, match="do not make a matrix"):
        tegula.Matrix.from_rows(context, np.ones((2, 3 + is_last)))
    with pytest.raises(ValueError, match="float16"):
        tegula.Matrix.from_rows(context, np.ones((2, 3), np.float16 if is_last else float))
    with pytest.raises(ValueError, match="object"):
        tegula.svd(None if is_last else np.eye(3), context=context)
    with pytest.raises(ValueError, match="alone"):
        tegula.set_context(context)
    with pytest.raises(ValueError, match="NaN"):
        tegula.qr(tegula.Matrix.from_rows(context, np.full((2, 3), np.nan if is_last else 1)))
    with pytest.raises(np.linalg.LinAlgError):
        tegula.solve(by_rows(np.ones((9, 9))), np.ones(9))
