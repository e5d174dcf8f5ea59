# shellcheck shell=bash source-path=SCRIPTDIR
# Provides StarPU 1.4: an installed one if it can use this machine's CUDA, else one built into the cache.

source "${BASH_SOURCE[0]%/*}/cuda.sh"
source "${BASH_SOURCE[0]%/*}/starpu_source.sh"

has_mpi() { has mpicc; }

# pkg-config as CMake runs it, which also looks under CMAKE_PREFIX_PATH.
prefixed_pkg_config() {
  local prefixes prefix path=${PKG_CONFIG_PATH:-}
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do path+=${path:+:}$prefix/lib/pkgconfig:$prefix/lib64/pkgconfig; done
  PKG_CONFIG_PATH=$path pkg-config "$@"
}

installed_starpu_is_suitable() {
  prefixed_pkg_config --exists starpu-1.4 || return 1
  [[ -z $cuda_root ]] || grep -qs '^#define STARPU_USE_CUDA 1' \
    "$(prefixed_pkg_config --variable=includedir starpu-1.4)/starpu/1.4/starpu_config.h"
}

# The arguments of StarPU's configure script, one a line.
starpu_options() {
  # Without --enable-maxcpus, StarPU is capped at the core count of the host that builds it. The shared library would
  # load all of CUDA's libraries into every process.
  printf '%s\n' --enable-maxcpus=256 --enable-blas-lib=none --with-pic \
    --disable-{opencl,hip,fortran,starpupy,starpufft,socl,mlr,build-doc,build-examples,build-tests,shared}
  if has_mpi; then echo --enable-mpi; else echo --disable-mpi; fi
  if [[ -n $cuda_root ]]; then
    # The run path serves toolkits that the dynamic loader has not been told about.
    printf '%s\n' --enable-cuda --enable-maxcudadev=8 "--with-cuda-dir=$cuda_root" "NVCC=$CUDACXX" \
      "LDFLAGS=${LDFLAGS:+$LDFLAGS }-Wl,-rpath,$cuda_root/lib64"
  else
    echo --disable-cuda
  fi
}

# Differs whenever a build would: with the options, the toolkit's version or the MPI library.
starpu_key() {
  {
    starpu_options
    echo "$cuda_version"
    ! has_mpi || realpath "$(command -v mpicc)"
  } | sha256sum | cut -c1-12
}

# build_starpu PREFIX: the prefix appears by one rename, so an interrupted build is never taken for a whole one.
build_starpu() {
  [[ ! -d $1 ]] || return 0 # Another run built it while this one waited.
  [[ $1 != *[[:space:]]* ]] || die "StarPU cannot be built in a path with spaces. Name another folder in TEGULA_CACHE."
  local work=$cache/starpu-build options
  mapfile -t options < <(starpu_options)
  rm -rf "$work"
  mkdir -p "$work/build"
  unpack_starpu "$work"
  say "Building StarPU (MPI: $(has_mpi && echo yes || echo no), CUDA: ${cuda_version:-no}) into $1." \
    "This takes a few minutes, once."
  cd "$work/build" || return
  logged "$work/log" ../source/configure --prefix="$1" "${options[@]}"
  logged "$work/log" make -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  logged "$work/log" make install DESTDIR="$work/stage"
  mv "$work/stage$1" "$1"
  rm -rf "$work"
}

# Sets starpu_prefix, and makes it the StarPU that CMake finds.
provide_starpu() {
  if installed_starpu_is_suitable; then
    starpu_prefix=$(prefixed_pkg_config --variable=prefix starpu-1.4)
    return
  fi
  starpu_prefix=$cache/starpu-$starpu_version-$(starpu_key)
  if [[ ! -d $starpu_prefix ]]; then
    say "No StarPU 1.4 that can use this machine's CUDA is installed."
    locked "$cache" build_starpu "$starpu_prefix"
  fi
  prepend CMAKE_PREFIX_PATH "$starpu_prefix"
  # CMake searches this path first, and an unsuitable StarPU may be on it.
  prepend PKG_CONFIG_PATH "$starpu_prefix/lib/pkgconfig"
}
