# shellcheck shell=bash source-path=SCRIPTDIR
# Packages for a user who has neither root nor sudo. They are unpacked into the cache, and found by search paths.

source "${BASH_SOURCE[0]%/*}/common.sh"

unpacked=$cache/packages
settled_packages=$unpacked/settled

# Does what the packages' installation scripts and absolute paths would have done under /.
relocate_packages() {
  local link target folder
  find "$unpacked/usr" -name '*.pc' -type f -exec sed -i -E "s#(=|-I|-L)/usr#\1$unpacked/usr#g" {} +
  # A link leads out of its package, to a file that is either unpacked too or already on the system.
  while IFS= read -rd '' link; do
    target=$(readlink "$link")
    [[ $target == /* ]] || target=$(realpath -ms "${link%/*}/$target")
    target=${target#"$unpacked"}
    if [[ -e $unpacked$target ]]; then target=$unpacked$target; fi
    ln -sfn "$target" "$link"
  done < <(find "$unpacked" -type l \( -xtype l -o -lname '/*' \) -print0)
  # Debian keeps each BLAS in a folder of its own, and links the chosen one into the folder above.
  for folder in "$unpacked"/usr/{lib,include}/*/openblas-pthread; do
    [[ ! -d $folder ]] || find "$folder" -maxdepth 1 ! -type d -exec ln -sf -t "${folder%/*}" {} +
    for link in blas lapack; do
      target=$folder/pkgconfig/$link-openblas.pc
      [[ ! -f $target ]] || install -D "$target" "${folder%/*}/pkgconfig/$link.pc"
    done
  done
}

unpack_packages() {
  local apt=$cache/apt package wanted=() left_out=() archive
  for package in "$@"; do
    case $package in
      # These work only where they were built to be. Tegula can do without all but the first.
      g++) die "The compiler cannot be set up without root or sudo. Ask an administrator to run:" \
        "$(administrator_command "$@")" ;;
      *openmpi* | scalapack-mpi-test | gfortran) left_out+=("$package") ;;
      *) wanted+=("$package") ;;
    esac
  done
  mkdir -p "$unpacked"
  if ((${#wanted[@]} > 0)); then
    say "There is no root or sudo, so these are unpacked into $unpacked: ${wanted[*]}"
    mkdir -p "$apt"
    private_apt "$apt" update >"$apt/log" 2>&1 || say "Going on with the package lists that there are."
    private_apt "$apt" install --download-only --yes --no-install-recommends "${wanted[@]}" >>"$apt/log" 2>&1 ||
      die "$(tail -n 5 "$apt/log")" "The download failed. Ask an administrator to run:" "$(administrator_command "$@")"
    for archive in "$apt"/archives/*.deb; do dpkg-deb --extract "$archive" "$unpacked"; done
    relocate_packages
    rm -rf "$apt"
  fi
  if ((${#left_out[@]} > 0)); then
    say "Going on without ${left_out[*]}. With no MPI, Tegula runs on one process. An administrator can add them:" \
      "$(administrator_command "${left_out[@]}")"
  fi
  printf '%s\n' "$@" >>"$settled_packages" # Last, so that an interrupted run is done again.
}

use_unpacked_packages() {
  [[ -d $unpacked/usr ]] || return 0
  local usr=$unpacked/usr triplet folder
  triplet=$(g++ -print-multiarch)
  prepend PATH "$usr/bin"
  prepend CMAKE_PREFIX_PATH "$usr"
  for folder in "$usr"/{share,lib,"lib/$triplet"}/pkgconfig; do prepend PKG_CONFIG_PATH "$folder"; done
  for folder in "$usr"/include{,"/$triplet"}; do
    prepend C_INCLUDE_PATH "$folder"
    prepend CPLUS_INCLUDE_PATH "$folder"
  done
  # The old kind of run path also serves the libraries' own dependencies, so the programs run from any shell.
  LDFLAGS="${LDFLAGS:+$LDFLAGS }-Wl,--disable-new-dtags"
  for folder in "$usr/lib" {"$unpacked","$usr"}/lib/"$triplet"; do
    prepend LD_LIBRARY_PATH "$folder"
    prepend LIBRARY_PATH "$folder"
    LDFLAGS+=" -Wl,-rpath,$folder"
  done
  export LDFLAGS
}
