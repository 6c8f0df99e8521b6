# shellcheck shell=bash
# The compiler and the libraries that the packages are built with, and their licences.

# Not beside ./dev's other tools, where this compiler and these headers would take over every build.
toolchain=${cache:?}/kitprobe-portable
toolchain_packages=(gxx_linux-64=14 sysroot_linux-64=2.17 libboost-headers=1.85 cli11=2.7 fmt=12 nlohmann_json=3.12)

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
  others=$(grep -vxF "$(realpath "$toolchain")" "$list" || true)
  echo "$others" >"$list"
}

# The mark is written last and holds the packages, so a prefix that was cut short or is out of date is made again.
install_toolchain() {
  if [[ $(cat "$toolchain/.installed" 2>/dev/null) == "${toolchain_packages[*]}" ]]; then return; fi
  if ! has micromamba; then
    say "the packages are built with conda-forge's compiler: install micromamba and run this again"
    exit 1
  fi
  say "installing from conda-forge into $toolchain: ${toolchain_packages[*]}"
  rm -rf "$toolchain"
  micromamba create -q -y -p "$toolchain" --override-channels -c conda-forge "${toolchain_packages[@]}" >&2
  unlist_toolchain
  # This compiler would have every program search its prefix for libraries.
  sed -i 's/%{!static:-rpath [^}]*}//' "$toolchain"/lib/gcc/*/*/specs

  mkdir "$toolchain/licences"
  keep_licence libboost-headers Boost
  keep_licence cli11 CLI11
  keep_licence fmt fmt
  keep_licence nlohmann_json nlohmann_json
  cp "$toolchain/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION" "$toolchain/licences/GCC-runtime-exception.txt"
  echo "${toolchain_packages[*]}" >"$toolchain/.installed"
}
