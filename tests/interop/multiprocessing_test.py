"""multiprocessing_test.py LIBRARY: a forked pool solves through the C interface after its parent has."""

import ctypes
import multiprocessing
import random
import sys

ORDER = 1000
F64 = 2


class Array(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("sizes", ctypes.c_int64 * 5),
        ("settings", ctypes.c_int32 * 6),
        ("reserved", ctypes.c_int64 * 4),
    )


tegula = ctypes.CDLL(sys.argv[1])
tegula.tegula_message.restype = ctypes.c_char_p
tegula.tegula_local.restype = Array
tegula.tegula_local.argtypes = (ctypes.c_int, ctypes.c_void_p, *[ctypes.c_int64] * 3)


def new_context():
    context = ctypes.c_void_p()
    assert tegula.tegula_create(ctypes.byref(context), -1, 0) == 0, tegula.tegula_message()
    return context


inherited = new_context()


def error_of_solve(column):
    """B is a column of A, so X is that column of the identity. Odd columns get a context of their own."""
    draw = random.Random(column).random
    a = (ctypes.c_double * ORDER**2)(*(draw() - 0.5 for _ in range(ORDER**2)))
    b = (ctypes.c_double * ORDER)(*a[column * ORDER : (column + 1) * ORDER])
    x = (ctypes.c_double * ORDER)()
    arrays = [ctypes.byref(tegula.tegula_local(F64, each, ORDER, len(each) // ORDER, ORDER)) for each in (a, b, x)]
    context = new_context() if column % 2 else inherited
    assert tegula.tegula_solve(context, *arrays, None, None) == 0, tegula.tegula_message()
    return max(abs(value - (row == column)) for row, value in enumerate(x))


assert error_of_solve(0) < 1e-14
with multiprocessing.get_context("fork").Pool(2) as pool:
    errors = pool.map_async(error_of_solve, range(1, 5)).get(timeout=120)
assert max(errors) < 1e-14, errors
assert error_of_solve(6) < 1e-14
