#!/usr/bin/env bash
# unused.sh DROP_IN: a program that never calls the preloaded drop-in loads nothing else for it, and starts no thread.
set -euo pipefail

drop_in=$(realpath "$1")
export LD_BIND_NOW=1

# mapped PRELOAD: prints the files that a small program maps. The C library has had these two since glibc 2.34.
mapped() {
  LD_PRELOAD=$1 grep -o '/.*' /proc/self/maps | grep -vE '/lib(dl|pthread)[-.]' | sort -u
}

diff <(echo "$drop_in") <(comm -13 <(mapped "") <(mapped "$drop_in"))
LD_PRELOAD=$drop_in grep -xE 'Threads:\s+1' /proc/self/status
