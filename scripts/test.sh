#!/usr/bin/env bash
# Installs what is missing, builds into build/bin and runs all tests.
# Usage: scripts/test.sh [CMAKE_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh --tests "$@"
# Debian lacks ArviZ. Without it, the one test that needs it is skipped.
if [[ -z ${CODONBAYES_ARVIZ_PYTHON:-} ]] && command -v micromamba >/dev/null; then
  if [[ -x build-arviz/bin/python ]] ||
    micromamba create -q -y --no-pyc -p "$PWD/build-arviz" -c conda-forge 'arviz>=1' h5netcdf h5py; then
    export CODONBAYES_ARVIZ_PYTHON=$PWD/build-arviz/bin/python
  fi
fi
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
