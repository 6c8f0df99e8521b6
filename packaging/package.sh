# shellcheck shell=bash
# The part of ./dev that makes the packages. One build serves a processor's archive, .deb and wheel.

# shellcheck source=packaging/toolchain.sh
source "${root:?}/packaging/toolchain.sh"

packages_dir=$root/build/packages
portable_dir=$root/build/portable
portable_arm_dir=$root/build/portable-arm
static_dir=$root/build/static
portable_windows_dir=$root/build/portable-windows

build_for_packages() {
  local directory=$1 type=$2 toolchain_file=$3
  KITPROBE_BUILD_TYPE=$type KITPROBE_UNITY=${whole_directories:?} KITPROBE_WARNINGS_AS_ERRORS=OFF \
    configure "$directory" --toolchain "$root/cmake/$toolchain_file" "-DKITPROBE_HEADERS=$toolchain/include" \
    "-DKITPROBE_LICENCES=$toolchain/licences" "${@:4}"
  compile "$directory"
}

build_portable() {
  build_for_packages "$portable_dir" Release portable.cmake "-DKITPROBE_PORTABLE_TOOLCHAIN=$toolchain"
  "$root/packaging/check-portable" "$portable_dir/bin/kitprobe"
}

build_portable_arm() {
  install_arm_toolchain
  build_for_packages "$portable_arm_dir" Release portable_arm.cmake "-DKITPROBE_PORTABLE_TOOLCHAIN=$arm_toolchain"
  "$root/packaging/check-portable" "$portable_arm_dir/bin/kitprobe"
}

build_static() {
  install_zig
  gather_static_licences "$static_dir/licences"
  build_for_packages "$static_dir" Release musl.cmake "-DKITPROBE_ZIG=$zig_dir" \
    "-DKITPROBE_LICENCES=$static_dir/licences"
}

# Moves a new package into place, and drops any of the same kind, which may be of another version.
deliver() {
  [[ ${1##*/} =~ ^kitprobe.[0-9.]+(.+) ]]
  rm -f "$packages_dir"/kitprobe*"${BASH_REMATCH[1]}"
  mv "$1" "$packages_dir/"
}

with_cpack() {
  local made=$1/cpack
  rm -rf "$made"
  cpack --config "$1/CPackConfig.cmake" -G "$2" -B "$made" >&2
  deliver "$made"/kitprobe*
}

make_wheel() {
  local directory=$1 processor=$2 made=$1/wheel
  rm -rf "$made"
  cmake --install "$directory" --prefix "$made/installed" >/dev/null
  SKBUILD_CMAKE_SOURCE_DIR=packaging/wheel SKBUILD_CMAKE_DEFINE="KITPROBE_INSTALLED=$made/installed" \
    SKBUILD_BUILD_DIR=$made/build SKBUILD_WHEEL_TAGS=py3-none-manylinux_2_17_$processor.manylinux2014_$processor \
    "$(python_with pip)" -m pip wheel -q --disable-pip-version-check --no-deps -w "$made" "$root" >&2
  deliver "$made"/kitprobe*.whl
}

package() {
  local kind needs=(cmake ninja)
  (($#)) || set -- tar deb wheel arm-tar arm-deb arm-wheel static zip
  for kind; do
    case $kind in
      tar | deb) needs+=(objdump) ;;
      wheel) needs+=(objdump pip) ;;
      arm-tar | arm-deb) needs+=(objdump qemu-aarch64) ;;
      arm-wheel) needs+=(objdump qemu-aarch64 pip) ;;
      static) needs+=(pip) ;;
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
  if [[ " $*" =~ \ (tar|deb|wheel) ]]; then build_portable; fi
  if [[ $* == *arm-* ]]; then build_portable_arm; fi
  for kind; do
    case $kind in
      tar) with_cpack "$portable_dir" TGZ ;;
      deb) with_cpack "$portable_dir" DEB ;;
      wheel) make_wheel "$portable_dir" x86_64 ;;
      arm-tar) with_cpack "$portable_arm_dir" TGZ ;;
      arm-deb) with_cpack "$portable_arm_dir" DEB ;;
      arm-wheel) make_wheel "$portable_arm_dir" aarch64 ;;
      static)
        build_static
        with_cpack "$static_dir" TGZ
        ;;
      zip)
        build_for_packages "$portable_windows_dir" MinSizeRel mingw.cmake \
          -DKITPROBE_MINGW_LICENCE=/usr/share/doc/mingw-w64-common/copyright
        with_cpack "$portable_windows_dir" ZIP
        ;;
    esac
  done
  (cd "$packages_dir" && sha256sum kitprobe* | tee SHA256SUMS)
}
