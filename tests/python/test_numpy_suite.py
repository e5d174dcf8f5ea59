"""NumPy's own test_linalg.py, with Tegula's functions in the place of NumPy's."""

import collections

import numpy as np
import pytest
import tegula

SWAPPED = [name for name in tegula.linalg.__all__ if name != "LinAlgError"]


class Swapped:
    """A plug-in for pytest. NumPy's own solvers are taken away."""

    def __init__(self, patch):
        self.calls = collections.Counter()
        self.outcomes = {}
        self.depth = 0
        for name in SWAPPED:
            patch.setattr(np.linalg, name, self.counted(name))
        for name in (
            "solve",
            "solve1",
            "inv",
            "det",
            "slogdet",
            "lstsq",
            "svd",
            "svd_f",
            "svd_s",
            "qr_r_raw",
            "cholesky_lo",
            "cholesky_up",
            "eigh_lo",
            "eigh_up",
            "eigvalsh_lo",
            "eigvalsh_up",
        ):
            patch.setattr(np.linalg._umath_linalg, name, self.forbidden(name))

    def counted(self, name):
        def call(*arguments, **options):
            self.calls[name] += 1
            self.depth += 1
            try:
                return getattr(tegula.linalg, name)(*arguments, **options)
            finally:
                self.depth -= 1

        return call

    def forbidden(self, name):
        original = getattr(np.linalg._umath_linalg, name)

        def call(*arguments, **options):
            assert self.depth == 0, f"Tegula has called NumPy's {name}"
            return original(*arguments, **options)

        return call

    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            self.outcomes[report.nodeid.partition("::")[2]] = report.outcome


def run_suite(tile):
    tegula.set_context(tegula.Context(tile=tile))
    with pytest.MonkeyPatch.context() as patch:
        swapped = Swapped(patch)
        options = ["-q", "--noconftest", "-p", "no:cacheprovider", "-W", "ignore", "-m", "not slow", "--tb=short"]
        pytest.main([*options, "--pyargs", "numpy.linalg.tests.test_linalg"], plugins=[swapped])
    return swapped.calls, swapped.outcomes


@pytest.mark.parametrize("tile", [None, 2])
def test_passes(tile, spawned):
    calls, outcomes = spawned.apply(run_suite, (tile,))
    failed = {name for name, outcome in outcomes.items() if outcome == "failed"}
    print(collections.Counter(outcomes.values()), calls)
    assert not failed
    assert list(outcomes.values()).count("passed") > 400
    assert set(calls) == set(SWAPPED)
    assert calls.total() > 3000
