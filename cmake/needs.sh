# shellcheck shell=bash
# The part of ./dev that knows what is needed, and installs what is missing.

# What comes from conda-forge goes here. The build prefers it; kitprobe itself sees the user's own tools first.
cache=${XDG_CACHE_HOME:-$HOME/.cache}
prefix=$cache/kitprobe-dev
mingw=x86_64-w64-mingw32-g++-posix

say() { echo "dev: $*" >&2; }
has() { command -v "$1" >/dev/null; }

# name: Debian's and Ubuntu's packages | conda-forge's
declare -A packages=(
  [compiler]='g++|gxx=14 binutils'
  [cmake]='cmake|cmake'
  [ninja]='ninja-build|ninja'
  [boost]='libboost-dev|libboost-devel=1.85'
  [cli11]='libcli11-dev|cli11'
  [fmt]='libfmt-dev|fmt'
  [json]='nlohmann-json3-dev|nlohmann_json'
  [catch2]='catch2|catch2'
  [catch2-header]='catch2|'
  [make]='make|make'
  [git]='git|git'
  [python]='python3|python'
  [pytest]='python3-pytest python3-pytest-xdist python3-jsonschema python3-yaml|pytest pytest-xdist jsonschema pyyaml'
  [clang-format]='clang-format-22|clang-format=22'
  [clang-tidy]='clang-tidy-22|clang-tools=22'
  [shellcheck]='shellcheck|shellcheck'
  [mypy]='mypy|mypy'
  [ccache]='ccache|ccache'
  [pip]='python3-pip|pip'
  [mingw]='g++-mingw-w64-x86-64-posix|'
  [arm-compiler]='g++-aarch64-linux-gnu|'
  [qemu-aarch64]='qemu-user|'
  [wrk]='wrk|'
  [gnu-time]='time|'
  [wine]='wine wine64|'
  [wine-headers]='libwine-dev|'
  [clang]='clang|'
  [hipcc]='hipcc|'
  [clang-22]='clang-22|'
  [sanitizers]='libclang-rt-22-dev|'
  [llvm-symbolizer-22]='llvm-22|'
  [lld-link]='lld|'
  [llvm-rc]='llvm|'
  [prometheus]='prometheus|'
  [munge]='munge|'
  [slurmctld]='slurm-wlm|'
  [slurmd]='slurm-wlm|'
  [systemd-analyze]='systemd|'
  [etcd]='|etcd'
  [kube-apiserver]='|kubernetes-server'
  [kubectl]='|kubernetes-client'
  [ruff]='|ruff=0.16'
  [dash]='dash|'
  [zsh]='zsh|zsh'
  [fish]='fish|fish'
  [pwsh]='|powershell'
  [meson]='meson|meson'
  [actionlint]='|actionlint'
  [chromium]='chromium|'
  [clangd]='clangd|clang-tools'
  [objdump]='binutils|binutils'
  [dpkg]='dpkg|'
  [debootstrap]='debootstrap|'
  [systemd-nspawn]='systemd-container|'
  [libarchive]='libarchive13|'
  [zstd]='zstd|zstd'
  [umoci]='umoci|'
  [skopeo]='skopeo|'
  [man]='man-db|'
  [venv]='python3-venv|python'
)

# Whether a preprocessor condition holds, after the lines that follow it.
compiler_says() {
  printf '%s\n' "${@:2}" "#if !($1)" '#error' '#endif' |
    "${CXX:-c++}" -std=c++20 -isystem "$prefix/include" -x c++ -E - &>/dev/null
}

# Prints the first Python that has all of these modules.
python_with() {
  local python
  for python in /usr/bin/python3 "$prefix/bin/python3" python3; do
    if "$python" -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' "$@" \
      2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

test_python() { python_with pytest xdist jsonschema yaml; }

# Prints the name of an LLVM tool of version 22. Others format and warn differently, and older ones take twice as long.
llvm_tool() {
  local name
  for name in "$1-22" "$1"; do
    if [[ $("$name" --version 2>/dev/null) == *'version 22.'* ]]; then
      echo "$name"
      return
    fi
  done
  return 1
}

is_present() {
  case $1 in
    compiler) compiler_says '__cplusplus >= 202002L' ;;
    cmake) has cmake && printf '3.21\n%s\n' "$(cmake --version | awk 'NR == 1 { print $3 }')" | sort -CV ;;
    boost) compiler_says 'BOOST_VERSION >= 108100' '#include <boost/version.hpp>' ;;
    cli11) compiler_says '__has_include(<CLI/CLI.hpp>)' ;;
    fmt) compiler_says 'FMT_VERSION >= 90100' '#include <fmt/core.h>' ;;
    json) compiler_says '__has_include(<nlohmann/json.hpp>)' ;;
    catch2) compiler_says '__has_include(<catch2/catch.hpp>) || __has_include(<catch2/catch_all.hpp>)' ;;
    catch2-header) compiler_says '__has_include(<catch2/catch.hpp>)' ;;
    python) python_with json ;;
    pytest) test_python ;;
    gnu-time) has /usr/bin/time ;;
    pip) python_with pip ;;
    venv) python_with ensurepip ;;
    mingw) has "$mingw" ;;
    arm-compiler) has aarch64-linux-gnu-g++ ;;
    libarchive) PATH=$PATH:/sbin ldconfig -p | grep -F libarchive.so.13 ;;
    wine-headers) [[ -d /usr/include/wine/wine/msvcrt ]] ;;
    slurm*) PATH=$PATH:/usr/sbin has "$1" ;;
    clang-22) has clang++-22 ;;
    sanitizers) has clang++-22 && [[ -e $(clang++-22 -print-file-name=include/fuzzer) ]] ;;
    clang-*) llvm_tool "$1" ;;
    *) has "$1" ;;
  esac >/dev/null
}

# Leaves in `missing` those of its arguments that are not present.
find_missing() {
  local name
  missing=()
  hash -r
  for name; do is_present "$name" || missing+=("$name"); done
}

# Prints the packages for `missing`, one a line: 1 for apt's, 2 for conda-forge's.
packages_from() {
  local name
  for name in "${missing[@]}"; do cut -d '|' -f "$1" <<<"${packages[$name]}"; done | xargs -r -n 1
}

install_with_apt() {
  local name names offered=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  mapfile -t names < <(packages_from 1)
  has apt-get && ((${#names[@]})) || return 0
  if ((EUID != 0)); then
    has sudo || return 0
    apt=(sudo "${apt[@]}")
  fi
  say "installing with apt: ${names[*]}"
  "${apt[@]}" update || say "apt could not update its lists"
  for name in "${names[@]}"; do
    # Debian 12's default Boost is too old for Boost.Process v2.
    if [[ $name == libboost-dev ]] && grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then
      name=libboost1.81-dev
    fi
    if apt-cache show "$name" &>/dev/null; then offered+=("$name"); fi
  done
  "${apt[@]}" install -y --no-install-recommends --no-remove "${offered[@]}" || say "apt failed"
}

install_with_micromamba() {
  local names verb=create
  mapfile -t names < <(packages_from 2)
  has micromamba && ((${#names[@]})) || return 0
  if [[ -d $prefix/conda-meta ]]; then verb=install; fi
  say "installing from conda-forge into $prefix: ${names[*]}"
  micromamba "$verb" -q -y -p "$prefix" --override-channels -c conda-forge "${names[@]}" || say "micromamba failed"
}

need() {
  local installer
  find_missing "$@"
  for installer in install_with_apt install_with_micromamba; do
    ((${#missing[@]})) || return 0
    "$installer" >&2
    find_missing "$@"
  done
  ((${#missing[@]})) || return 0
  say "missing, or too old: ${missing[*]}"
  say "install them, or install micromamba and run this again"
  packages_from 1 | xargs -r echo "dev: their names for apt:" >&2
  packages_from 2 | xargs -r echo "dev: their names on conda-forge:" >&2
  exit 1
}

# Debian starts and enables the service of a package that it installs, unless policy-rc.d forbids the first and
# someone undoes the second. Each name is also its service's. One that was there before is left as it is.
need_without_services() (
  find_missing "$@"
  ((${#missing[@]})) || return 0
  new=("${missing[@]}") policy=/usr/sbin/policy-rc.d as_root=()
  if ((EUID != 0)); then as_root=(sudo); fi
  if has apt-get && [[ ! -e $policy ]]; then
    trap '"${as_root[@]}" rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin "$policy"
  fi
  need "$@"
  if has systemctl; then "${as_root[@]}" systemctl --quiet disable "${new[@]}"; fi
)
