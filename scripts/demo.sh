#!/usr/bin/env bash
# Installs what is missing, builds into build/bin, and infers the site profiles of a simulated gene in build/demo.
set -euo pipefail
cd "$(dirname "$0")/.."

show_and_run() {
  printf '\n$ %s\n' "$*"
  "$@"
}

scripts/setup.sh
cmake --build build --parallel "$(nproc)" --target codonbayes codonbayes-summarize

mkdir -p build/demo
show_and_run build/bin/codonbayes check examples/gene.fasta examples/gene.nwk
show_and_run build/bin/codonbayes run examples/gene.fasta examples/gene.nwk -o build/demo/gene.h5 --seed 1 --force
show_and_run build/bin/codonbayes-summarize build/demo/gene.h5 -o build/demo/gene --force
show_and_run grep -v '^branch_length\[' build/demo/gene/parameters.tsv
show_and_run head -n 6 build/demo/gene/sites.tsv
