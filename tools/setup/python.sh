# shellcheck shell=bash source-path=SCRIPTDIR
# The linters for Python. Debian 12 has no ruff, so they go into a virtual environment in the cache.

source "${BASH_SOURCE[0]%/*}/common.sh"

ruff_version=0.17.8
mypy_version=2.5.0
python_tools=$cache/ruff-$ruff_version-mypy-$mypy_version

install_python_tools() {
  [[ ! -f $python_tools/installed ]] || return 0
  say "Installing ruff and mypy with pip into $python_tools."
  logged "$python_tools/log" python3 -m venv "$python_tools"
  logged "$python_tools/log" "$python_tools/bin/pip" install "ruff==$ruff_version" "mypy==$mypy_version"
  touch "$python_tools/installed"
}

provide_python_tools() {
  locked "$python_tools" install_python_tools
  prepend PATH "$python_tools/bin"
}
