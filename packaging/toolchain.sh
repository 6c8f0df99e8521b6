# shellcheck shell=bash
# The compilers and the libraries that the packages are built with, and their licences.

# Not beside ./dev's other tools, where this compiler and these headers would take over every build.
toolchain=${cache:?}/kitprobe-portable
toolchain_packages=(gxx_linux-64=14 sysroot_linux-64=2.17 libboost-headers=1.85 cli11=2.7 fmt=12 nlohmann_json=3.12)
# Apart from that one, since it depends on an x86-64 compiler of its own.
arm_toolchain=$cache/kitprobe-portable-arm
arm_toolchain_packages=(gxx_linux-aarch64=14 sysroot_linux-aarch64=2.17)

# conda leaves a package's licence in its cache of downloads, which the user may clean at any time.
keep_licence() {
  local unpacked
  unpacked=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",\?$/\1/p' "$toolchain/conda-meta/$1"-[0-9]*.json)
  cat "$unpacked"/info/licenses/* >"$toolchain/licences/$2.txt"
}

# micromamba lists each prefix where kitprobe looks, and this compiler should not turn up in the user's kits.
unlist_toolchain() {
  local list=$HOME/.conda/environments.txt others
  [[ -f $list ]] || return 0
  others=$(grep -vxF "$(realpath "$1")" "$list" || true)
  echo "$others" >"$list"
}

# The mark is written last and holds the packages, so a prefix that was cut short or is out of date is made again.
is_installed() { [[ $(cat "$1/.installed" 2>/dev/null) == "${*:2}" ]]; }
mark_installed() { echo "${*:2}" >"$1/.installed"; }

# Makes a prefix with these packages.
install_compiler() {
  if ! has micromamba; then
    say "the packages are built with conda-forge's compiler: install micromamba and run this again"
    exit 1
  fi
  say "installing from conda-forge into $1: ${*:2}"
  rm -rf "$1"
  micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >&2
  unlist_toolchain "$1"
  # This compiler would have every program search its prefix for libraries.
  sed -i 's/%{!static:-rpath [^}]*}//' "$1"/lib/gcc/*/*/specs
}

install_toolchain() {
  if is_installed "$toolchain" "${toolchain_packages[@]}"; then return; fi
  install_compiler "$toolchain" "${toolchain_packages[@]}"
  mkdir "$toolchain/licences"
  keep_licence libboost-headers Boost
  keep_licence cli11 CLI11
  keep_licence fmt fmt
  keep_licence nlohmann_json nlohmann_json
  cp "$toolchain/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION" "$toolchain/licences/GCC-runtime-exception.txt"
  mark_installed "$toolchain" "${toolchain_packages[@]}"
}

install_arm_toolchain() {
  if is_installed "$arm_toolchain" "${arm_toolchain_packages[@]}"; then return; fi
  install_compiler "$arm_toolchain" "${arm_toolchain_packages[@]}"
  mark_installed "$arm_toolchain" "${arm_toolchain_packages[@]}"
}

# Fills a directory for the static program, which has zig's libraries in it and not GCC's.
gather_static_licences() {
  local zig=${zig_dir:?}/ziglang
  rm -rf "$1"
  mkdir -p "$1"
  cp "$toolchain"/licences/{Boost,CLI11,fmt,nlohmann_json}.txt "$1"
  cp "$zig/lib/libc/musl/COPYRIGHT" "$1/musl.txt"
  cp "$zig/LICENSE" "$1/zig.txt"
  cat "$zig"/lib/{libcxx,libcxxabi,libunwind}/LICENSE.TXT >"$1/LLVM.txt"
}
