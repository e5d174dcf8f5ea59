import multiprocessing

import numpy as np
import pytest


@pytest.fixture(params=[np.float32, np.float64, np.complex64, np.complex128])
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def spawned():
    """A fresh process to call functions in."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield pool
