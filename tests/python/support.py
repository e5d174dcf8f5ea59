import numpy as np


def noise(*shape, dtype=np.float64, seed=0):
    random = np.random.default_rng(seed)
    x = random.standard_normal(shape) + 1j * random.standard_normal(shape)
    return (x if np.dtype(dtype).kind == "c" else x.real).astype(dtype)


def adjoint(a):
    return np.conj(np.swapaxes(a, -1, -2))


def definite(*shape, dtype=np.float64, seed=0):
    x = noise(*shape, dtype=dtype, seed=seed)
    return x @ adjoint(x) / shape[-1] + np.eye(shape[-1], dtype=dtype)


def assert_close(found, expected):
    """LAPACK's test ratio is under 30."""
    found, expected = np.asarray(found), np.asarray(expected)
    assert found.shape == expected.shape
    unit = max(found.shape, default=1) * np.finfo(found.dtype).eps * np.abs(expected).max(initial=0)
    assert np.abs(found - expected).max(initial=0) <= 30 * unit
