"""The principal components of samples that are spread over the ranks: mpirun -np 4 python pca.py"""

import numpy as np
import tegula
from mpi4py import MPI

comm = MPI.COMM_WORLD
context = tegula.Context(comm)

# Each rank has samples of its own, which lie near one subspace of three dimensions.
basis = np.random.default_rng(0).standard_normal((3, 200))
random = np.random.default_rng(1 + comm.rank)
samples = random.standard_normal((20_000, 3)) @ basis + 0.17 * random.standard_normal((20_000, 200))

x = tegula.Matrix.from_rows(context, samples)
x.local -= comm.allreduce(x.local.sum(axis=0)) / x.shape[0]
u, values, vh = tegula.svd(x, largest=3)
scores = u.local * values  # Of this rank's samples.
components = vh.gather()

share = (values**2).sum() / tegula.norm(x) ** 2
if comm.rank == 0:
    print(f"{len(components)} components explain {share:.0%} of the variance of {x.shape[0]} samples")
    print("the first sample's scores:", scores[0])
