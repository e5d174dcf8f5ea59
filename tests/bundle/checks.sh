# shellcheck shell=bash disable=SC2154 # bundle_test.sh sets bundle and work.
# What the checks of the bundle are written with.

check() {
  echo "$1"
  "$1"
}

fail() {
  cat "$work/printed"
  echo "FAILED: $1"
  exit 1
}

# run_expecting STATUS PART...
run_expecting() {
  local status=0
  "$bundle/run" "${@:2}" >"$work/printed" 2>&1 || status=$?
  ((status == $1)) || fail "the exit status is $status, not $1"
}

# expect_line PATTERN [FILE]: by default in what the last run printed.
expect_line() { grep -qE -- "$1" "${2:-$work/printed}" || fail "no line of ${2:-the output} matches '$1'"; }
