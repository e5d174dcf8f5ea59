# shellcheck shell=bash source-path=SCRIPTDIR
# The Debian packages that each job needs, and their installation.

source "${BASH_SOURCE[0]%/*}/unpack.sh"

declare -A package_groups=(
  [build]='g++ make cmake ninja-build pkg-config ccache libopenblas-pthread-dev liblapacke-dev libopenmpi-dev
           openmpi-bin libhwloc-dev libcli11-dev libfmt-dev nlohmann-json3-dev libfast-float-dev libhwy-dev
           zlib1g-dev'
  [test]='libgtest-dev libgmock-dev librapidcheck-dev libgmp-dev libeigen3-dev gfortran scalapack-mpi-test dpkg-dev file git
          python3-dev python3-venv'
  [bench]='libscalapack-openmpi-dev libelpa-dev libarpack2'
  [lint]='clang-format-19 clang-tidy-19 libomp-19-dev shellcheck git jq python3-venv'
  [bundle]='patchelf'
  [wheel]='python3-dev python3-venv'
  [survey]='jq'
  [network]='iproute2'
  [cross]='g++-aarch64-linux-gnu qemu-user'
  [fuzz]='clang-19 libclang-rt-19-dev llvm-19 libfmt-dev libfast-float-dev zlib1g-dev'
)

# missing_packages GROUP...: those that the system does not have, one a line.
missing_packages() {
  local group wanted=() members
  for group in "$@"; do
    read -rd '' -a members <<<"${package_groups[$group]}" || true
    wanted+=("${members[@]}")
  done
  # shellcheck disable=SC2016 # dpkg-query expands these.
  comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) <(
    dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
      sed -n 's/^installed //p' | sort -u
  )
}

# The command for someone who has root.
administrator_command() { echo "    apt-get update && apt-get install --no-install-recommends $*"; }

can_become_root() {
  ((EUID == 0)) || { has sudo && { sudo -n true 2>/dev/null || sudo -v; }; }
}

install_as_root() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -oDPkg::Lock::Timeout=600 -oAcquire::Retries=3)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  # One unreachable repository fails the update, though the others may have all that is needed.
  "${apt[@]}" update >&2 || say "Going on with the package lists that there are."
  "${apt[@]}" install --yes --no-install-recommends "$@" >&2 </dev/null ||
    die "The installation failed. It was:" "$(administrator_command "$@")"
}

install_missing() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0 # Another run installed them while this one waited.
  say "Needed and not installed: ${missing[*]}"
  if can_become_root; then
    say "Installing them with apt-get."
    install_as_root "${missing[@]}"
  else
    unpack_packages "${missing[@]}"
  fi
}

# provide_packages GROUP...
provide_packages() {
  if ! has dpkg-query || ! has apt-get; then
    say "This is not Debian, so the dependencies in docs/building.md are taken to be installed."
    return
  fi
  # Packages that an earlier run without root has dealt with are not asked for again.
  if missing_packages "$@" | grep -vxFf <(cat "$settled_packages" 2>/dev/null) >/dev/null; then
    locked "$cache" install_missing "$@"
  fi
  use_unpacked_packages
}
