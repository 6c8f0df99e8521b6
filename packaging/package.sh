# shellcheck shell=bash
# The part of ./dev that makes the packages. One portable build serves the archive, the .deb and the wheel.

# shellcheck source=packaging/toolchain.sh
source "${root:?}/packaging/toolchain.sh"

packages_dir=$root/build/packages
portable_dir=$root/build/portable
portable_windows_dir=$root/build/portable-windows

build_for_packages() {
  local folder=$1 type=$2 toolchain_file=$3
  KITPROBE_BUILD_TYPE=$type KITPROBE_WARNINGS_AS_ERRORS=OFF configure "$folder" \
    --toolchain "$root/cmake/$toolchain_file" "-DKITPROBE_HEADERS=$toolchain/include" \
    "-DKITPROBE_LICENCES=$toolchain/licences" "${@:4}"
  compile "$folder"
}

build_portable() {
  build_for_packages "$portable_dir" Release portable.cmake "-DKITPROBE_PORTABLE_TOOLCHAIN=$toolchain"
  "$root/packaging/check-portable" "$portable_dir/bin/kitprobe"
}

# Moves a new package into place, and drops any of the same kind, which may be of another version.
deliver() {
  rm -f "$packages_dir"/kitprobe*".${1##*.}"
  mv "$1" "$packages_dir/"
}

with_cpack() {
  local made=$1/cpack
  rm -rf "$made"
  cpack --config "$1/CPackConfig.cmake" -G "$2" -B "$made" >&2
  deliver "$made"/kitprobe*
}

make_wheel() {
  local made=$portable_dir/wheel
  rm -rf "$made"
  cmake --install "$portable_dir" --prefix "$made/installed" >/dev/null
  SKBUILD_CMAKE_SOURCE_DIR=packaging/wheel SKBUILD_CMAKE_DEFINE="KITPROBE_INSTALLED=$made/installed" \
    SKBUILD_BUILD_DIR=$made/build SKBUILD_WHEEL_TAGS='py3-none-manylinux_2_17_x86_64.manylinux2014_x86_64' \
    "$(python_with pip)" -m pip wheel -q --disable-pip-version-check --no-deps -w "$made" "$root" >&2
  deliver "$made"/kitprobe*.whl
}

package() {
  local kind needs=(cmake ninja)
  (($#)) || set -- tar deb wheel zip
  for kind; do
    case $kind in
      tar | deb) needs+=(objdump) ;;
      wheel) needs+=(objdump pip) ;;
      zip) needs+=(mingw) ;;
      *) refuse ;;
    esac
  done
  if [[ $(uname -m) != x86_64 ]]; then
    say "the packages are built on x86-64 only; here, use pip install . or cmake --install"
    exit 1
  fi
  need "${needs[@]}"
  install_toolchain

  # A package does not take on the builder's flags or permissions, and every checkout shares one ccache.
  unset CXXFLAGS LDFLAGS LD_RUN_PATH DESTDIR
  umask 022
  export CCACHE_BASEDIR=$root
  mkdir -p "$packages_dir"
  rm -f "$packages_dir/SHA256SUMS"
  if [[ $* =~ tar|deb|wheel ]]; then build_portable; fi
  for kind; do
    case $kind in
      tar) with_cpack "$portable_dir" TGZ ;;
      deb) with_cpack "$portable_dir" DEB ;;
      wheel) make_wheel ;;
      zip)
        build_for_packages "$portable_windows_dir" MinSizeRel mingw.cmake \
          -DKITPROBE_MINGW_LICENCE=/usr/share/doc/mingw-w64-common/copyright
        with_cpack "$portable_windows_dir" ZIP
        ;;
    esac
  done
  (cd "$packages_dir" && sha256sum kitprobe* | tee SHA256SUMS)
}
