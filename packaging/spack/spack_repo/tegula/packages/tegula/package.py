from pathlib import Path

from spack.package import depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Tegula(CMakePackage, CudaPackage):
    """Tiled dense matrix factorizations on cores, GPUs and MPI ranks."""

    # The source is the repository that holds this recipe.
    git = f"file://{Path(__file__).resolve().parents[6]}"

    license("BSD-3-Clause")

    version("main", branch="main")

    # CudaPackage adds the variants cuda and cuda_arch.
    variant("mpi", default=True, description="Span MPI ranks, and build the ScaLAPACK drop-in")
    variant("fortran", default=True, description="Build the Fortran module")

    requires("platform=linux", msg="Tegula runs only on Linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("fast-float", type="build")
    depends_on("nlohmann-json@3.11:", type="build")

    depends_on("fmt@9:")
    depends_on("highway@1.0.3:")
    depends_on("hwloc@2.1:")
    depends_on("zlib-api")
    # It has CBLAS and LAPACKE, which not every provider of blas and lapack has. Several workers call it at once.
    depends_on("openblas ~ilp64 +locking")
    depends_on("starpu@1.4 ~simgrid")
    depends_on("starpu ~mpi", when="~mpi")
    depends_on("starpu ~cuda", when="~cuda")
    depends_on("starpu +cuda", when="+cuda")
    depends_on("mpi", when="+mpi")
    depends_on("cuda@12:", when="+cuda")

    def cmake_args(self) -> "list[str]":
        arguments = [
            self.define_from_variant("TEGULA_WITH_MPI", "mpi"),
            self.define_from_variant("TEGULA_WITH_CUDA", "cuda"),
            self.define_from_variant("TEGULA_WITH_FORTRAN", "fortran"),
            self.define("TEGULA_PROVIDE_STARPU", False),
            self.define("TEGULA_BUILD_TESTS", False),
            self.define("TEGULA_CCACHE", False),  # It cannot see the flags that Spack's compiler wrappers add.
            self.define("TEGULA_SCALAPACK", False),  # Or the benchmark would link the system's.
            self.define("BLA_VENDOR", "OpenBLAS"),
        ]
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        if self.spec.satisfies("+cuda") and not self.spec.satisfies("cuda_arch=none"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
