# shellcheck shell=bash source-path=SCRIPTDIR
# Configures and builds through the CMake presets.

source "${BASH_SOURCE[0]%/*}/starpu.sh"

# build_folder PRESET
build_folder() {
  if [[ $1 == default ]]; then echo "$root/build"; else echo "$root/build-$1"; fi
}

# has_cache_entry FOLDER NAME VALUE
has_cache_entry() {
  [[ $(sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt") == "$3" ]]
}

# CMake remembers where it found things, so a folder is of no use once the checkout has moved or StarPU is another.
is_configured() {
  [[ -f $1/build.ninja && -f $1/CMakeCache.txt ]] && has_cache_entry "$1" STARPU_PREFIX "$starpu_prefix" &&
    has_cache_entry "$1" CMAKE_HOME_DIRECTORY "$root"
}

# configure PRESET OPTION...
configure() {
  local fresh=() prefix_path=${CMAKE_PREFIX_PATH:-}
  is_configured "$(build_folder "$1")" || fresh=(--fresh)
  # Kept in the folder, the prefixes also serve a later cmake or ninja that is run by hand.
  cmake -S "$root" --preset "$@" "${fresh[@]}" -DCMAKE_PREFIX_PATH="${prefix_path//:/;}" >&2
}

# The command line alone. A new folder starts without the tests, whose packages may not be there.
build_command_line() {
  is_configured "$root/build" || configure default -DTEGULA_BUILD_TESTS=OFF
  cmake --build "$root/build" --target tegula-cli | sed -uE '/^ninja: no work to do|Re-checking globbed/d' >&2
}

# build_everything PRESET OPTION...
build_everything() {
  configure "$@" -DTEGULA_BUILD_TESTS=ON
  cmake --build "$(build_folder "$1")"
}
