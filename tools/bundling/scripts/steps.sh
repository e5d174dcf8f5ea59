# shellcheck shell=bash disable=SC2154 # The entry script sets logs and output.
# A step is one program's run, and one row of the table. The steps of a part share its time.

rows=()
failures=0

# begin_part NAME SECONDS
begin_part() {
  current_part=$1
  deadline=$((SECONDS + $2))
}

format_row() { printf '%-13s %-33s %-8s %7s  %s\n' "$@"; }

# record STEP RESULT SECONDS NOTE
record() {
  rows+=("$(format_row "$current_part" "$@")")
  [[ $2 != FAILED ]] || failures=$((failures + 1))
  echo "$current_part, $1: $2"
}

# skip STEP REASON
skip() { record "$1" skipped '' "$2"; }

# run_for SECONDS COMMAND...: stops the command's children too, as a sanitizer's program is.
run_for() {
  timeout --kill-after=10 "$@" </dev/null 2>&1 &
  trap 'kill $!' INT TERM HUP # They are in a process group of their own, which the terminal's signals do not reach.
  wait $!
}

# step NAME LOG_NAME JUDGE COMMAND...: the judge reads status and $output, sets note, and may overrule result.
step() {
  local name=$1 log=$logs/$2.log judge=$3 start=$SECONDS status result=passed note=''
  shift 3
  if ((start >= deadline)); then
    record "$name" FAILED '' 'the part had no time left'
    return
  fi
  printf '\n==== %s, %s, %(%F %T)T\n%s\n' "$current_part" "$name" -1 "$*" >>"$log"
  run_for $((deadline - start)) "$@" | tee -a "$log" >"$output" # The log survives if this script is killed.
  status=$?
  ((status == 0)) || result=FAILED
  "$judge"
  if [[ $result == FAILED ]]; then
    tail -n 15 "$output"
    if ((SECONDS >= deadline)); then note='timed out'; else note="exit status $status${note:+; $note}"; fi
  fi
  record "$name" "$result" $((SECONDS - start)) "$note"
}

print_table() {
  format_row part step result seconds note
  printf '%s\n' "${rows[@]}"
}
