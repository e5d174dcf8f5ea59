# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2034 # starpu.sh uses cuda_version.
# Finds a CUDA toolkit.

source "${BASH_SOURCE[0]%/*}/common.sh"

# Sets cuda_root and cuda_version, which stay empty without a usable toolkit, and tells CMake about it.
find_cuda() {
  cuda_root='' cuda_version=''
  local candidate nvcc version
  for candidate in "${CUDACXX:-}" "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" nvcc /usr/local/cuda/bin/nvcc; do
    nvcc=$(command -v "$candidate") || continue
    nvcc=$(realpath "$nvcc")
    [[ $nvcc == */bin/nvcc ]] || continue # A wrapper, such as ccache, does not say where the toolkit is.
    version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p') || continue
    if ((${version%%.*} + 0 < 12)); then
      say "Not using $nvcc: C++20 needs CUDA 12 or later."
      continue
    fi
    cuda_root=${nvcc%/bin/nvcc} cuda_version=$version
    export CUDACXX=$nvcc CUDAToolkit_ROOT=$cuda_root
    return
  done
}
