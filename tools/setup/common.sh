# shellcheck shell=bash disable=SC2034 # The files that source this one use its variables.
# What every part of the set-up uses: the checkout, the cache, messages, locks and logs.

root=$(realpath "${BASH_SOURCE[0]%/*}/../..")
cache=${TEGULA_CACHE:-${XDG_CACHE_HOME:-~/.cache}/tegula}
cache=$(realpath -m "$cache")

# Messages go to stderr, because stdout belongs to the program that is run afterwards.
say() { printf 'tegula set-up: %s\n' "$@" >&2; }

die() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# prepend VARIABLE FOLDER: puts a folder first in a search path, and exports it.
prepend() {
  [[ :${!1:-}: == *":$2:"* ]] || export "$1=$2${!1:+:${!1}}"
}

# locked FOLDER COMMAND...: runs a command in a subshell, while no other set-up works in the folder.
locked() {
  mkdir -p "$1" || die "Cannot create $1."
  [[ -w $1 ]] || die "Cannot write to $1."
  (
    flock --nonblock 9 || { say "Waiting for another run that works in $1." && flock 9; }
    "${@:2}"
  ) 9>"$1/.lock"
}

# logged LOG COMMAND...: runs a command quietly, and shows the end of the log if it fails.
logged() {
  "${@:2}" >>"$1" 2>&1 && return
  tail -n 25 "$1" >&2
  die "$2 failed. Its whole output is in $1."
}

# private_apt FOLDER ARGUMENT...: apt-get with lists and downloads of its own, which needs no root.
private_apt() {
  mkdir -p "$1/lists/partial" "$1/archives/partial"
  apt-get -q -oDir::State::Lists="$1/lists" -oDir::Cache="$1" -oDebug::NoLocking=true -oAcquire::Languages=none \
    -oAcquire::Retries=3 "${@:2}"
}
