#!/usr/bin/env bash
# Builds the last commit from a clone, and runs an example with what cmake --install and the Debian package give, after
# the clone is gone. Then it runs on an emulated processor of 2003, and compiles the vector kernels for ARM.
# It needs root, for the package, which it removes again.
# Usage: scripts/test_install.sh [CMAKE_OPTION...]
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# FOLDER [EMULATOR...]
analyse_the_example() {
  local programs=$1 emulator=("${@:2}") supplied
  cd "$(mktemp -d -p "$work")"
  supplied=$("$programs/codonbayes" --help | sed -n 's/^Examples.* are in //p')
  test -x "$supplied/scripts/slurm_array.sh" -a -f "$supplied/scripts/Snakefile"
  "${emulator[@]}" "$programs/codonbayes" run "$supplied"/examples/gene.{fasta,nwk} -o gene.h5 --config bayescode \
    "${length[@]}"
  "${emulator[@]}" "$programs/codonbayes-summarize" gene.h5 -o gene
  test -s gene/profiles.tsv
}

# PREFIX
use_bayescode_commands() {
  local programs=$1/libexec/codonbayes/bayescode examples=$1/share/codonbayes/examples
  test ! -e "$1/bin/mutselomega"
  "$programs/mutselomega" -a "$examples/gene.fasta" -t "$examples/gene.nwk" -u 5 run
  "$programs/readmutselomega" --ss run
  test -s run.siteprofiles
}

if dpkg-query -s codonbayes >/dev/null 2>&1; then
  echo "The package codonbayes is installed, and this test would remove it." >&2
  exit 2
fi

git clone --quiet "file://$source" "$work/clone"
cd "$work/clone"
scripts/setup.sh --package --other-processors "$@"
cmake --build build --parallel "$(nproc)"
cmake --install build --prefix "$work/prefix" >/dev/null
cpack --config build/CPackConfig.cmake -B "$work/package"

echo "== The kernels for ARM"
grep -rl foreach_target src | while IFS=/ read -r _ layer file; do
  echo "$layer/$file"
  ninja -C build -t commands -s "src/$layer/CMakeFiles/codonbayes_$layer.dir/$file.o" |
    sed -E 's/^([^ -][^ ]* )+/aarch64-linux-gnu-g++ -Werror /' | (cd build && sh -e)
done
cd "$work"
mv prefix moved
rm -rf clone

length=()
echo "== From cmake --install"
analyse_the_example "$work/moved/bin"
use_bayescode_commands "$work/moved"

echo "== From the Debian package"
length=(--warmup 20 --draws 40)
apt=(apt-get -y -qq -o DPkg::Lock::Timeout=300)
trap 'rm -rf "$work"; "${apt[@]}" purge codonbayes' EXIT
"${apt[@]}" install "$work"/package/codonbayes_*.deb
analyse_the_example /usr/bin
use_bayescode_commands /usr

echo "== With no more than SSE2"
length=(--chains 1 --warmup 1 --draws 2 --threads 1)
analyse_the_example /usr/bin qemu-x86_64 -cpu Opteron_G1
qemu-x86_64 -cpu Opteron_G1 /usr/bin/codonbayes fit /usr/share/codonbayes/examples/gene.{fasta,nwk} -o fit --model m0
echo "All passed."
