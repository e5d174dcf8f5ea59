#!/usr/bin/env bash
# choices.sh DROP_IN PROGRAM MPIEXEC: which calls of mixed_sizes.c the drop-in takes, and what it says of them.
set -euo pipefail

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
said() { "$3" -n 2 env LD_PRELOAD="$1" TEGULA_VERBOSE=1 TEGULA_ROUTINES="$4" "$2" 2>&1; }

while IFS='|' read -r routines expected; do
  output=$(said "$@" "$routines" </dev/null)
  table=$(awk '/^tegula:  p/ { printf "%s %s %s; ", $2, $3, $5 }' <<<"$output")
  [[ $table == "$expected; " ]] || { echo "With '$routines', the table is not '$expected': $output" && exit 1; }
done <<'END'
|pdgesv 0 1; pdgemm 1 1
all|pdgesv 1 0; pdgemm 2 0
none|pdgesv 0 1; pdgemm 0 2
syevd,pzgemm|pdgesv 0 1; pdgemm 0 2
-GEMM, +getrf|pdgetrf 1 0; pdgesv 0 1; pdgemm 0 2
END

output=$(said "$@" auto)
grep -E '^tegula: loaded; ranks: 2; on the first, cores: [0-9]+, GPUs: [0-9]+$' <<<"$output"
grep -E '^tegula: pdgemm m=512 n=512 k=512 block=4x4 grid=1x2 [^ ]+ s$' <<<"$output"
{ said "$@" gemm,gemv || true; } | grep "TEGULA_ROUTINES: 'gemv' is not"
