"""Tegula within a Python process: threads, signals, forks and NumPy's BLAS."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tegula
import threadpoolctl
from support import assert_close, definite, noise


def long_call():
    """It takes minutes, unless it is stopped."""
    tegula.svd(noise(2500, 2500), method="jacobi")


def test_ctrl_c_from_another_thread_stops_a_call():
    begun = threading.Event()

    def interrupt():
        begun.wait()
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts without it.
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt), tegula.progress(lambda _: begun.set()):
        long_call()
    assert tegula.solve([[2]], [1]).x == [0.5]


def test_other_threads_run_during_a_call_and_can_cancel_it():
    begun = threading.Event()

    def work():
        with tegula.progress(lambda _: begun.set()):
            long_call()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(work)
        begun.wait()
        assert tegula.solve([[2]], [1]).x == [0.5]
        tegula.get_context().cancel()
        assert isinstance(running.exception(), tegula.Cancelled)


def test_progress_is_reported_and_numpys_blas_keeps_its_threads():
    def numpys_threads():
        return [pool["num_threads"] for pool in threadpoolctl.threadpool_info() if "numpy" in pool["filepath"]]

    def stop(now):
        raise StopIteration(now, numpys_threads())

    with threadpoolctl.threadpool_limits(2), pytest.raises(StopIteration) as caught, tegula.progress(stop):
        long_call()
    now, threads = caught.value.args
    assert now.routine == "svd" and now.seconds > 0
    assert threads == [2]


def largest_value(seed):
    return tegula.eigh(definite(600, 600, seed=seed), vectors=False).values[-1]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_computes_after_its_parent_has(method):
    expected = [largest_value(seed) for seed in range(2)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert_close(np.array(pool.map(largest_value, range(2))), expected)


def test_obeys_omp_num_threads_and_is_silent():
    program = "import tegula; f = tegula.lu([[1]]); print(tegula.get_context().cpus)"
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    ran = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("1\n", "")


@pytest.mark.parametrize("order", [20, 2500])
def test_the_interpreter_exits_while_a_daemon_is_in_a_call(order):
    program = f"""
import threading, time, numpy, tegula
a = numpy.random.rand({order}, {order})
tegula.svd(a[:9])
threading.Thread(target=lambda: [tegula.svd(a) for _ in range(10**9)], daemon=True).start()
time.sleep(0.3)
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stderr) == (0, "")
