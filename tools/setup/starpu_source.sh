# shellcheck shell=bash source-path=SCRIPTDIR
# Gets StarPU's source. Debian 12 packages only 1.3, so it comes from the next release, on the machine's own mirror.

source "${BASH_SOURCE[0]%/*}/common.sh"

starpu_version=1.4.7
starpu_suite=trixie
starpu_tarball=starpu_$starpu_version+dfsg.orig.tar.gz
starpu_sha256=3e310ee8742307fec981ca0d83f14a974507f47f5ba589041c9aaf6d0b93b250

# The repositories that may be Debian's own. This reads only the sources, so it works before any apt-get update.
debian_mirrors() {
  # shellcheck disable=SC2016 # apt-get expands these.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Identifier: Packages' 'Component: main' |
    awk '$1 ~ /^(bookworm|trixie|(old)*stable|testing|unstable|sid)$/ && !seen[$2]++ { print $2 }'
}

# download_starpu FOLDER: leaves the tarball in a folder. The system's sources and lists are not touched.
download_starpu() {
  local apt=$1/apt mirror
  local sources=(-oDir::Etc::SourceList="$apt/sources.list" -oDir::Etc::SourceParts="$apt/no-parts")
  mkdir -p "$apt/no-parts"
  for mirror in $(has apt-get && debian_mirrors); do
    say "Downloading the source of StarPU $starpu_version from Debian $starpu_suite."
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $starpu_suite main" \
      >"$apt/sources.list"
    (cd "$1" && private_apt "$apt" "${sources[@]}" update &&
      private_apt "$apt" "${sources[@]}" source --download-only starpu) >"$apt/log" 2>&1 || tail -n 5 "$apt/log" >&2
    [[ ! -f $1/$starpu_tarball ]] || return 0
  done
  die "No Debian mirror of this machine gave $starpu_tarball." \
    "Fetch it, or StarPU's own starpu-$starpu_version.tar.gz, and name it in TEGULA_STARPU_TARBALL."
}

# unpack_starpu FOLDER: leaves a source tree that is ready to configure in FOLDER/source.
unpack_starpu() {
  local tarball=${TEGULA_STARPU_TARBALL:-}
  if [[ -n $tarball ]]; then
    [[ -f $tarball ]] || die "TEGULA_STARPU_TARBALL names $tarball, which is not a file."
  else
    download_starpu "$1"
    tarball=$1/$starpu_tarball
  fi
  if [[ $(sha256sum <"$tarball") != "$starpu_sha256 "* ]]; then
    [[ -n ${TEGULA_STARPU_TARBALL:-} ]] || die "The downloaded $starpu_tarball has the wrong checksum."
    say "$tarball is not Debian's $starpu_tarball, so it is used unchecked."
  fi
  mkdir "$1/source"
  tar -xf "$tarball" -C "$1/source" --strip-components=1 --no-same-owner
  # CUDA 13 dropped this field. It guarded against the thread-exclusive mode, which drivers have long ceased to offer.
  sed -i 's/props\[devid\]\.computeMode == cudaComputeModeExclusive)/0)/' "$1"/source/src/drivers/cuda/driver_cuda*.c
  # StarPU would warn at each start on a machine that lacks the prefix it was built for. Tegula uses no models from there.
  sed -i '/_perf_model_add_dir(STARPU_SAMPLING_DIR/d' "$1"/source/src/core/perfmodel/perfmodel.c
}
