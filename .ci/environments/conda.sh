# shellcheck shell=bash source-path=SCRIPTDIR source-path=SCRIPTDIR/../../tools/setup
# Compilers and libraries from conda-forge. They are installed into the cache.

source "${BASH_SOURCE[0]%/*}/prefixes.sh"

# ThreadSanitizer's reports need llvm-tools, and the pkg-config file of hwloc needs that of libxml2.
conda_packages=('clangxx_linux-64=21' 'llvm-tools=21' llvm-openmp 'gfortran_linux-64=15' 'mpich=5' 'libhwy>=1.4'
  'openblas=*=openmp*' 'libblas=*=*openblas' scalapack libhwloc libxml2-devel fmt fast_float zlib cli11 nlohmann_json
  gmock rapidcheck gmp eigen)
conda_folder=$(environment_folder conda "${conda_packages[@]}")
conda_prefix=$conda_folder/prefix

install_conda_packages() {
  [[ ! -f $conda_folder/installed ]] || return 0
  has micromamba || die "This part needs micromamba on PATH, to install its packages from conda-forge."
  say "Installing from conda-forge into $conda_prefix: ${conda_packages[*]}"
  rm -rf "$conda_prefix"
  CONDA_PKGS_DIRS=$conda_folder/downloads logged "$conda_folder/log" micromamba create --yes --prefix "$conda_prefix" \
    --root-prefix "$conda_folder/root" --override-channels --channel conda-forge "${conda_packages[@]}"
  rm -rf "$conda_folder/downloads"
  touch "$conda_folder/installed"
}

# Leaves this shell's compilers and search paths pointing at the packages.
use_conda() {
  provide_packages build
  locked "$conda_folder" install_conda_packages
  forget_search_paths
  local tools=$conda_prefix/bin/x86_64-conda-linux-gnu libraries=$conda_prefix/lib
  export CC=$tools-clang CXX=$tools-clang++ FC=$tools-gfortran CMAKE_PREFIX_PATH=$conda_prefix
  export PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$conda_prefix/share/pkgconfig
  export LDFLAGS="-L$libraries -Wl,-rpath,$libraries -Wl,-rpath-link,$libraries"
  prepend PATH "$conda_prefix/bin"
  # MPICH spins while it waits, which slows the tests a hundredfold where ranks outnumber cores.
  export MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=16
}
