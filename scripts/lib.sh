# shellcheck shell=bash
# Sourced by the other scripts, from the project's root.

build_packages=(
  g++ cmake ninja-build ccache iproute2 util-linux
  libsimgrid-dev libmimalloc-dev libopenmpi-dev openmpi-bin libhwloc-dev
  libboost-graph-dev libboost-serialization-dev libcli11-dev libtomlplusplus-dev
  nlohmann-json3-dev libpugixml-dev libfmt-dev libkainjow-mustache-dev libeigen3-dev
  libyaml-cpp-dev libpng-dev libotf2-trace-dev
)

# install_packages [PACKAGE...]: installs what is missing of those and of what a build needs.
install_packages() { install_only "${build_packages[@]}" "$@"; }

install_for_tests() {
  install_packages libgtest-dev libgmock-dev librapidcheck-dev gfortran "$@"
}

install_only() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here, so the equivalents of these must be installed: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq || true # one broken source need not matter
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# configure_project DIRECTORY [CMAKE_OPTION...]
configure_project() {
  local directory=$1 first_time=()
  shift
  export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 # build directories share their objects
  if [[ ! -e $directory/CMakeCache.txt ]]; then
    command -v ninja >/dev/null && first_time+=(-G Ninja)
    command -v ccache >/dev/null && first_time+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S . -B "$directory" --log-level=WARNING "${first_time[@]}" "$@" >/dev/null
}

# build_project [DIRECTORY [CMAKE_OPTION...]]: by default into build/.
build_project() {
  configure_project "${@:-build}"
  cmake --build "${1:-build}" --parallel "$(nproc)"
}
