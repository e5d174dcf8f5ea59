"""The routines on one process."""

import pickle
import tracemalloc

import array_api_strict
import numpy as np
import pytest
import tegula
from support import adjoint, assert_close, definite, noise

LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "padded": lambda a: np.pad(a, 2)[2:-2, 2:-2],
    "strided": lambda a: np.repeat(np.repeat(a, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_and_is_kept(layout, dtype):
    h, a = definite(19, 19, dtype=dtype), noise(23, 11, dtype=dtype)
    upper, tall = LAYOUTS[layout](np.triu(h)), LAYOUTS[layout](a)
    upper.flags.writeable = False
    w, v = tegula.eigh(upper, lower=False, tile=4, overwrite=True)
    assert (v.dtype, w.dtype) == (dtype, v.real.dtype)
    assert_close(v * w @ adjoint(v), h)
    u, s, vh = tegula.svd(tall, full=True)
    assert_close(u[:, :11] * s @ vh, a)
    q, r = tegula.qr(tall)
    assert_close(q @ r, a)
    assert_close(tegula.multiply(tall, tall, op_a="adjoint"), adjoint(a) @ a)
    assert_close(h @ tegula.cholesky(upper, lower=False).solve(a[:19, 0]), a[:19, 0])
    assert (upper == np.triu(h)).all() and (tall == a).all()


def test_an_array_in_c_order_is_not_copied():
    a = definite(300, 300)
    tracemalloc.start()
    tegula.eigh(a, vectors=False), tegula.svd(a, vectors=False), tegula.solve(a, a[0])
    assert tracemalloc.get_traced_memory()[1] < a.nbytes / 4
    tracemalloc.stop()
    factor = np.linalg.cholesky(a)
    assert tegula.cholesky(a, overwrite=True).report.memory < a.nbytes / 2
    assert_close(np.tril(a), factor)


def test_eigh_takes_scipys_subsets_and_b(dtype):
    a, b = definite(30, 30, dtype=dtype), definite(30, 30, dtype=dtype, seed=1)
    everything = tegula.eigh(a, b).values
    for subset in ({"subset_by_index": [3, 6]}, {"subset_by_value": (everything[2:4].mean(), everything[6:8].mean())}):
        for metric in (b, tegula.cholesky(b)):
            pairs = tegula.eigh(a, metric, **subset)
            assert pairs.first == 3
            assert_close(pairs.values, everything[3:7])
            assert_close(a @ pairs.vectors, b @ pairs.vectors * pairs.values)
    few = tegula.svd(a, largest=2, start=tegula.svd(a, largest=2).vh, method="krylov")
    assert_close(few.values, np.linalg.svdvals(a)[:2])


def test_factorizations_serve_and_are_saved(dtype, tmp_path):
    a, b = definite(12, 12, dtype=dtype), noise(12, 3, dtype=dtype)
    for factorize in (tegula.cholesky, tegula.lu, tegula.ldl, tegula.qr):
        factorize(a).save(tmp_path / "f")
        assert_close(a @ tegula.load(tmp_path / "f").solve(b), b)
    lu = tegula.lu(a)
    assert_close(lu.l() @ lu.u(), a[lu.permutation()])
    assert_close(lu.inverse() @ a, np.eye(12))
    assert tegula.ldl(-a).inertia() == (0, 12, 0)
    assert_close(tegula.qr(b).apply_q(b, op="adjoint"), tegula.qr(b).r(full=True))
    assert tegula.pivoted_cholesky(b @ adjoint(b)).rank == tegula.numerical_rank(b) == 3
    rows = tegula.updatable_qr(b[:5], a[:5, 0])
    rows.add_rows(b[5:], a[5:, 0])
    assert_close(rows.solve().x, tegula.pseudo_inverse(b) @ a[:, 0])
    u, h = tegula.polar(b)
    assert_close(u @ h, b)
    assert_close(h, tegula.matrix_function(adjoint(b) @ b, np.sqrt))
    assert_close(tegula.solve_triangular(a, b, lower=True), tegula.invert_triangular(a, lower=True) @ b)


@pytest.mark.parametrize("n", [5, 257])
def test_stacks_are_batches(n, dtype):
    a, b = definite(2, 1, n, n, dtype=dtype), noise(2, n, 3, dtype=dtype)
    solved = tegula.solve(a, b)
    assert_close(a @ solved.x, np.broadcast_to(b, (2, 2, n, 3)))
    assert solved.error_bound.shape == (2, 2)
    w, v = tegula.eigh(a, subset_by_index=(1, 2))
    assert_close(a @ v, v * w[..., None, :])
    u, s, vh = tegula.svd(a)
    assert_close(u * s[..., None, :] @ vh, a)
    for c in (a, b):
        q, r = tegula.qr(c)
        assert_close(q @ r, c)
    f = tegula.cholesky(a, lower=False)
    assert_close(f.factor() @ f.factor(lower=False), a)
    sign, logarithm = tegula.log_determinant(-a)
    assert_close(sign, np.full((2, 1), -1))
    assert_close(logarithm.astype(s.dtype), np.log(s).sum(axis=-1))
    assert_close(tegula.eigh(a, a[0, 0], vectors=False).values[0, 0], np.ones(n))


def test_a_failure_in_a_stack_is_raised_or_listed():
    a = definite(2, 3, 4, 4)
    a[1, 0] = 1
    with pytest.raises(tegula.Singular, match=r"matrix \[1, 0\] is singular"):
        tegula.solve(a, np.ones(4))
    solved = tegula.solve(a, np.ones(4), check=False)
    assert solved.statuses.tolist() == [["ok"] * 3, ["singular", "ok", "ok"]]
    assert np.isnan(solved.x[1, 0]).all()
    with pytest.raises(tegula.NotPositiveDefinite, match=r"matrix \[1, 0\] is not positive definite"):
        tegula.cholesky(a)
    assert tegula.cholesky(a, check=False).statuses[1].tolist() == ["not_positive_definite", "ok", "ok"]
    assert tegula.log_determinant(a).sign.tolist() == [[1, 1, 1], [0, 1, 1]]


def test_results_are_of_the_callers_kind():
    a = array_api_strict.asarray(definite(6, 6))
    for result in (*tegula.eigh(a), *tegula.svd(a), tegula.lu(a).solve(a), tegula.eigh(a[None, ...]).vectors):
        assert type(result) is type(a)
    assert_close(np.from_dlpack(tegula.solve(a, a).x), np.eye(6))
    assert tegula.solve([[2, 0], [0, 4]], [1, 1j]).x.tolist() == [0.5, 0.25j]


@pytest.mark.parametrize(
    ("call", "kinds", "text"),
    [
        (lambda: tegula.solve(np.ones((2, 2)), [1, 2]), (np.linalg.LinAlgError, tegula.Singular), "singular"),
        (lambda: tegula.cholesky(-np.eye(2)), (np.linalg.LinAlgError, tegula.NotPositiveDefinite), "pivot 0"),
        (lambda: tegula.svd(np.array([[1, 2, np.nan], [4, 5, 6]])), (ValueError,), "NaN at row 0, column 2"),
        (lambda: tegula.eigh(np.array([[1, 2], [np.inf, 6]])), (ValueError,), "infinity at row 1, column 0"),
        (lambda: tegula.eigh(np.ones((2, 3))), (ValueError,), "2 x 3"),
        (lambda: tegula.eigh(np.eye(2), subset_by_index=[0, 2]), (ValueError,), "within 0 to 1"),
        (lambda: tegula.qr(np.eye(2), method="gram"), (ValueError,), "must be one of"),
        (lambda: tegula.qr(np.eye(2), tile="large"), (ValueError,), "tile cannot be"),
        (lambda: tegula.qr(np.eye(2, dtype=np.float16)), (ValueError, TypeError), "float16"),
        (lambda: tegula.qr(np.ma.masked_equal(np.eye(2), 0)), (ValueError,), "masked"),
        (lambda: tegula.lu(np.eye(2)).solve([1j, 1]), (ValueError,), "complex128"),
        (lambda: tegula.matrix_function(np.eye(2), lambda x: 1j * x), (ValueError,), "complex type"),
        (lambda: tegula.read("missing.npy"), (OSError,), "missing.npy"),
        (lambda: tegula.qr(np.eye(900), context=tegula.Context(host_memory=1000)), (RuntimeError,), "out of memory"),
    ],
)
def test_errors_have_pythons_classes(call, kinds, text):
    with pytest.raises(tegula.Error, match=text) as caught:
        call()
    assert all(isinstance(pickle.loads(pickle.dumps(caught.value)), kind) for kind in kinds)


def test_linalg_has_numpys_signs_and_precision(dtype):
    a = noise(700, 9, dtype=dtype)
    for ours, theirs in zip(tegula.linalg.qr(a), np.linalg.qr(a), strict=True):
        assert ours.dtype == theirs.dtype
        assert_close(ours, theirs)


def test_plan_forecasts():
    planned = tegula.plan("cholesky", 20000, ranks=4, machine="cluster")
    assert planned.grid == (2, 2) and planned.seconds > 0
    assert planned.flops == pytest.approx(20000**3 / 3, rel=0.1)
