#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing, and configures the build in build/.
# Usage: scripts/setup.sh [--tests] [--lint] [--package] [--cluster] [--other-processors] [CMAKE_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(g++ cmake ninja-build libboost-dev libcli11-dev libeigen3-dev libfmt-dev libhdf5-dev libhwy-dev
  libtclap-dev libtomlplusplus-dev nlohmann-json3-dev node-d3 zlib1g-dev)
cmake_options=()
for argument in "$@"; do
  case $argument in
    --tests)
      packages+=(chromium fonts-liberation libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev python3
        r-cran-coda r-cran-hdf5r)
      cmake_options+=(-DBUILD_TESTING=ON)
      ;;
    --lint) packages+=(clang-format clang-tidy flake8 git jq libomp-dev mypy shellcheck) ;;
    --package) packages+=(dpkg-dev file) ;;
    --other-processors) packages+=(g++-aarch64-linux-gnu qemu-user) ;;
    --cluster) packages+=(hdf5-tools iproute2 munge slurm-client slurmctld slurmd snakemake) ;;
    *) cmake_options+=("$argument") ;;
  esac
done

install_missing() {
  local package missing=() as_root=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then
    echo "All packages are installed already."
    return
  fi
  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

if command -v apt-get >/dev/null; then
  install_missing
else
  echo "There is no apt-get here, so nothing is installed. The build needs your system's versions of: ${packages[*]}"
fi

# An existing build keeps its generator and its options.
[[ -f build/CMakeCache.txt ]] || cmake_options=(-G Ninja -DBUILD_TESTING=OFF "${cmake_options[@]}")
cmake -S . -B build --log-level=WARNING "${cmake_options[@]}"
