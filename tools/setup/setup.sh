# shellcheck shell=bash source-path=SCRIPTDIR
# The entry to the set-up. A script sources this file, and calls set_up with the package groups that it needs.

set -euo pipefail
shopt -s inherit_errexit

source "${BASH_SOURCE[0]%/*}/common.sh"
source "${BASH_SOURCE[0]%/*}/packages.sh"
source "${BASH_SOURCE[0]%/*}/build.sh"
source "${BASH_SOURCE[0]%/*}/python.sh"

# set_up GROUP...: provides the packages, CUDA and StarPU, and leaves this shell's environment pointing at it.
set_up() {
  provide_packages "$@"
  find_cuda
  provide_starpu
}
