# shellcheck shell=bash source-path=SCRIPTDIR source-path=SCRIPTDIR/../../tools/setup
# The folders in the cache that the parts of .ci/extended install into, and their builds of StarPU.

source "${BASH_SOURCE[0]%/*}/../../tools/setup/setup.sh"

# environment_folder NAME SETTING...: other settings get another folder.
environment_folder() { echo "$cache/$1-$(sha256sum <<<"${*:2}" | cut -c1-12)"; }

# They lead to libraries that were built for the system's compiler.
forget_search_paths() { unset CMAKE_PREFIX_PATH PKG_CONFIG_PATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LDFLAGS; }

# build_small_starpu PREFIX CONFIGURE_OPTION...: only the shared library, for cores, and without optimisation.
build_small_starpu() {
  local package=$1/lib/pkgconfig/starpu-1.4.pc work=$1/work
  [[ ! -f $package ]] || return 0
  rm -rf "$work"
  mkdir -p "$work/build"
  unpack_starpu "$work"
  say "Building StarPU into $1."
  cd "$work/build" || return
  logged "$work/log" ../source/configure --prefix="$1" --enable-maxcpus=256 --enable-blas-lib=none \
    --disable-{cuda,mpi,opencl,hip,fortran,openmp,starpupy,starpufft,socl,mlr,glpk,hdf5,leveldb,papi} \
    --disable-{build-doc,build-examples,build-tests,static,dependency-tracking} {C,CXX}FLAGS='-O0 -g0' "${@:2}"
  logged "$work/log" make -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -C src install
  logged "$work/log" make install-versincludeHEADERS install-nodist_versincludeHEADERS
  install -D packages/starpu-1.4.pc "$package" # Last, so that an interrupted build is done again.
  rm -rf "$work"
}

# use_small_starpu FOLDER CONFIGURE_OPTION...
use_small_starpu() {
  starpu_prefix=$(cache=$1 environment_folder "starpu-$starpu_version" "${@:2}")
  locked "$starpu_prefix" build_small_starpu "$starpu_prefix" "${@:2}"
  prepend PKG_CONFIG_PATH "$starpu_prefix/lib/pkgconfig"
  export LDFLAGS="${LDFLAGS:-} -Wl,-rpath-link,$starpu_prefix/lib" # A linker with a sysroot ignores run paths.
}
