#!/usr/bin/env bash
# testers.sh DROP_IN [PROGRAM...]: runs ScaLAPACK's own test programs, or all that concern the drop-in, with it preloaded.
# Each must call it, and fail no case. Tegula takes every call, unless TEGULA_ROUTINES says otherwise.
set -euo pipefail

drop_in=$(realpath "$1")
programs=("${@:2}")
# There is no complex SVD tester.
((${#programs[@]} > 0)) || programs=(x{s,d,c,z}{qr,lu,llt,ls,sep,gsep,inv} x{s,d}svd x{s,d}syevr x{c,z}heevr {s,d,c,z}pb3tst)
folders=(/usr/lib/*/scalapack/openmpi-tests)
[[ -d ${folders[0]} ]] || { echo "Skipped: scalapack-mpi-test is not installed." && exit 77; }

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OPENBLAS_NUM_THREADS=1 TEGULA_ROUTINES=${TEGULA_ROUTINES:-all}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "${folders[0]}"/{,PBLAS/}*.dat .
PATH=${folders[0]}:${folders[0]}/PBLAS:$PATH
# ScaLAPACK 2.2.1's p?porfs branches on a variable that it has not set, and so often hangs, with or without the drop-in.
sed -i '/Iter. Ref./s/^T/F/' LLT.dat

# tally PROGRAM MPIRUN_OPTION...: prints the cases that passed, and those that did not.
tally() {
  timeout "${TIME_LIMIT:-300}" mpirun -np 4 "${@:2}" "$1" >output 2>errors || return
  awk '/Passed/ { ++passed } /Failed/ { ++failed }
       /tests completed (and passed|without)/ { passed += $1 } /tests completed and failed/ { failed += $1 }
       /^ *\| +P[SDCZ][A-Z0-9]+ +[0-9]/ { passed += $4; failed += $5 }
       /[Mm]emory overwrite/ { ++failed } END { print passed + 0, failed + 0 }' output
}

status=0
for program in "${programs[@]}"; do
  read -r passed failed < <(tally "$program" -x LD_PRELOAD="$drop_in" -x TEGULA_VERBOSE=1 || echo 0 1)
  taken=$(awk '/^tegula:  p/ && $3 > 0 { print $2 }' errors | sort -u | xargs)
  echo "$program: $passed passed, $failed failed, through ${taken:-ScaLAPACK alone}"
  ((passed > 0 && failed == 0)) && grep -q '^tegula:  p' errors && [[ -n $taken || $TEGULA_ROUTINES != all ]] && continue
  grep -h -iE 'fail|overwrite' output errors | head -n 20 || true
  status=1
done
exit "$status"
