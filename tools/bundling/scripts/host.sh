# shellcheck shell=bash disable=SC2154 # The entry script sets bundle.
# Finds what the bundle takes from the host, and keeps out what it must not take.

# The folders that may hold a CUDA toolkit, one a line, the likeliest first.
toolkits() {
  local nvcc
  nvcc=$(command -v nvcc) && nvcc=$(realpath "$nvcc")
  printf '%s\n' "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" "${CONDA_PREFIX:-}" \
    /usr/local/cuda{,-*} /opt/cuda | grep .
}

# NVIDIA's wheels put their libraries in nvidia/cu13/lib, or before CUDA 13 in one such folder each.
cuda_library_folders() {
  local folder
  toolkits | while IFS= read -r folder; do printf '%s\n' "$folder"/{lib64,lib}; done
  python3 -c 'import sys; print(*filter(None, sys.path), sep="\n")' 2>/dev/null |
    while IFS= read -r folder; do printf '%s\n' "$folder"/nvidia/*/lib; done
}

missing_libraries() {
  ldd "$bundle"/bin/* 2>/dev/null | awk '$2 == "=>" && $3 == "not" && !seen[$1]++ { print $1 }'
}

# Adds a folder to the loader's path only if it has a library that is still missing.
find_cuda_libraries() {
  local missing folder name
  missing=$(missing_libraries)
  while [[ -n $missing ]] && IFS= read -r folder; do
    for name in $missing; do
      [[ -f $folder/$name ]] || continue
      export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
      missing=$(missing_libraries)
      break
    done
  done < <(cuda_library_folders)
  [[ -z $missing ]] || die "This host seems to lack ${missing//$'\n'/ }." \
    "Name the CUDA toolkit in CUDA_HOME, or the folders of its libraries in LD_LIBRARY_PATH."
}

prepare_host() {
  export HWLOC_PLUGINS_PATH=$bundle/no-plugins # The host's plugins were built for the host's hwloc.
  find_cuda_libraries
}

# Prints its path, or fails.
find_sanitizer() {
  local folder
  command -v compute-sanitizer && return
  while IFS= read -r folder; do
    command -v "$folder/bin/compute-sanitizer" && return
  done < <(toolkits)
  return 1
}
