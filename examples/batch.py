"""Many small eigenproblems in one call, of which one fails."""

import numpy as np
import tegula

# Three levels, of which the lower two mix more and more along a path.
mixing = np.linspace(0, 1, 100_001)
hamiltonians = np.tile(np.diag([1.0, 1.0, 2.5]), (len(mixing), 1, 1))
hamiltonians[:, 0, 1] = hamiltonians[:, 1, 0] = mixing
hamiltonians[42, 0, 0] = np.nan

levels = tegula.eigh(hamiltonians, check=False)
assert levels.statuses is not None
for point in np.flatnonzero(levels.statuses != "ok"):
    print(f"point {point}: {levels.statuses[point]}")
print("half way:", levels.values[50_000])
