#!/usr/bin/env bash
# fetch_content.sh STARPU_PREFIX: a program fetches Tegula from a git repository, and builds it without CUDA and MPI.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
command -v git >/dev/null || { echo "Skipped: git is not installed." && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A repository of the files as they are now, committed or not.
mkdir repository program
tar -C "$root" --exclude=./.git --exclude='./build*' -cf - . | tar -C repository -xf -
git -C repository init --quiet --initial-branch=main
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message 'All files'

cp "$root/examples/solve.c" program
cat >program/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(Program LANGUAGES C)
include(FetchContent)
FetchContent_Declare(Tegula GIT_REPOSITORY file://$work/repository GIT_TAG main)
FetchContent_MakeAvailable(Tegula)
add_executable(solve solve.c)
target_link_libraries(solve PRIVATE Tegula::tegula)
END
cmake -S program -B build -DCMAKE_PREFIX_PATH="$1" -DCMAKE_BUILD_TYPE=None -DTEGULA_WERROR=ON \
  -DTEGULA_WITH_CUDA=OFF -DTEGULA_WITH_MPI=OFF | grep 'MPI OFF, CUDA OFF'
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target solve
build/solve | grep 'x = 1 2 3'
