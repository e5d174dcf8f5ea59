"""Times tegula.linalg beside numpy.linalg, on arrays in C order: python from_python.py [ORDER [ROUNDS]]"""

import statistics
import sys
import time
from typing import Any

import numpy as np
import tegula


def seconds(module: Any, name: str, a: Any) -> float:
    time.sleep(0.2)  # The other library's threads stop spinning.
    start = time.perf_counter()
    getattr(module, name)(a)
    return time.perf_counter() - start


def main(order: int = 4000, rounds: int = 3) -> None:
    print("| routine | shape | Tegula's seconds | NumPy's over those |\n|---|---|--:|--:|")
    for shape in (order, order), (100_000, 8, 8):
        a = np.random.default_rng(0).standard_normal(shape)
        for name in ("eigh", "svd") if a.ndim == 2 else ("eigh", "svd", "slogdet", "cholesky"):
            if name == "cholesky":
                a = a @ a.swapaxes(-1, -2) + np.eye(shape[-1])
            times = [[seconds(module, name, a) for module in (tegula.linalg, np.linalg)] for _ in range(rounds)]
            ours, theirs = map(statistics.median, zip(*times, strict=True))
            print(f"| {name} | {' x '.join(map(str, shape))} | {ours:.3g} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
