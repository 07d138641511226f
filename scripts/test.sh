#!/usr/bin/env bash
# Installs what is missing, builds into build/bin and runs all tests.
# Usage: scripts/test.sh [CMAKE_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh --tests "$@"
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
