#!/usr/bin/env bash
# installed.sh BUILD_FOLDER SCALAPACK: installs, moves the prefix, and uses the drop-in there in each documented way.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
scalapack=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CMAKE_PREFIX_PATH PKG_CONFIG_PATH
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OPENBLAS_NUM_THREADS=1 TEGULA_ROUTINES=all
set -x

cmake --install "$1" --prefix installed >/dev/null
mv installed moved
drop_in=$(find "$work/moved" -name libtegula_scalapack.so)
libraries=${drop_in%/*}

# served [VARIABLE=VALUE...] PROGRAM: it passes, and Tegula comes from the moved prefix.
served() {
  mpiexec -n 1 env LD_DEBUG=libs "$@" 2>errors || { grep -vP '^ *\d+:\t' errors && false; }
  grep "calling init: $libraries/.*libtegula\.so" errors
}

cp "$here/solver.c" "$here/plugin.h" .
cat >main.c <<'END'
#include "plugin.h"
int main(void) { run(NULL); }
END
cc -c main.c solver.c

cc main.o solver.o "$scalapack" -o unchanged
served LD_PRELOAD="$drop_in" ./unchanged
served LD_PRELOAD=libtegula_scalapack.so LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" ./unchanged

read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --libs tegula-scalapack)
cc main.o solver.o "${flags[@]}" "$scalapack" -o with-pkg-config
served ./with-pkg-config

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(Program LANGUAGES C)
find_package(Tegula REQUIRED COMPONENTS scalapack)
add_executable(program main.c solver.c)
target_link_libraries(program PRIVATE Tegula::scalapack "$scalapack")
END
cmake -S . -B with-cmake -DCMAKE_PREFIX_PATH="$work/moved"
cmake --build with-cmake
served with-cmake/program
