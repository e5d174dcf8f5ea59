# shellcheck shell=bash source-path=SCRIPTDIR
# What builds, tests and lints the Python package. It goes into a virtual environment in the cache.

source "${BASH_SOURCE[0]%/*}/common.sh"

python_packages=(ruff==0.17.8 mypy==2.5.0 nanobind==3.1.0 numpy==2.4.6 mpi4py==4.1.2 pytest array-api-strict threadpoolctl)
python_tools=$cache/python-$(sha256sum <<<"${python_packages[*]}" | cut -c1-12)

install_python_tools() {
  [[ ! -f $python_tools/installed ]] || return 0
  say "Installing ${python_packages[*]} with pip into $python_tools."
  logged "$python_tools/log" python3 -m venv "$python_tools"
  logged "$python_tools/log" "$python_tools/bin/pip" install "${python_packages[@]}"
  touch "$python_tools/installed"
}

provide_python_tools() {
  locked "$python_tools" install_python_tools
  prepend PATH "$python_tools/bin"
}
