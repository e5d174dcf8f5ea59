#!/usr/bin/env bash
# package.sh BUILD_FOLDER: makes the Debian package, unpacks it somewhere, and builds and runs programs against it there.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
command -v dpkg-shlibdeps >/dev/null || { echo "Skipped: dpkg-dev is not installed." && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CMAKE_PREFIX_PATH PKG_CONFIG_PATH
set -x

cpack --config "$1/CPackConfig.cmake" -B made
dpkg-deb --field made/tegula_*.deb Depends | grep libhwloc | grep zlib1g
dpkg-deb --extract made/tegula_*.deb unpacked
prefix=$work/unpacked/usr
library=$(find "$prefix" -name libtegula.so)
"$prefix/bin/tegula" info

# It needs nothing of the checkout or of the cache, and shows nothing of its insides.
if ldd "$library" | grep -q libstarpu; then
  ldd "$library" | grep -E "starpu.* => ($prefix|/usr/lib|/lib)"
elif { ldd "$prefix/bin/tegula" && dpkg-deb --field made/tegula_*.deb Depends; } | grep -E 'lib(cu(da|blas|s)|nv)|cuda'; then
  exit 1 # With StarPU inside it, it needs nothing of CUDA either.
fi
readelf --dynamic "$library" | grep 'soname: \[libtegula.so.0.2\]'
nm --dynamic --defined-only --demangle "$library" >symbols
grep -q 'tegula::Context::rank' symbols
if grep -vE ' ([a-z ]+ for |[^(]*)tegula(::|_)' symbols || grep -E 'detail::(Graph|Call|ContextImpl|Tiled|cpu|cuda)[:<]' symbols; then
  exit 1
fi

cp -r "$root/examples" .
cmake -S examples -B with-cmake -DCMAKE_PREFIX_PATH="$prefix"
cmake --build with-cmake --parallel 2 --target example-batch example-solve
with-cmake/example-batch | grep 'half way: 0.5 1.5 2.5'
with-cmake/example-solve | grep 'x = 1 2 3'

export PKG_CONFIG_PATH=${library%/*}/pkgconfig
read -ra flags < <(pkg-config --cflags --libs tegula)
cc -std=c99 examples/solve.c "${flags[@]}" -o with-pkg-config
./with-pkg-config | grep 'x = 1 2 3'
if pkg-config --exists tegula-fortran; then
  read -ra flags < <(pkg-config --cflags --libs tegula-fortran)
  gfortran "$root/tests/interop/fortran_test.f90" "${flags[@]}" -o in-fortran
  ./in-fortran
fi
