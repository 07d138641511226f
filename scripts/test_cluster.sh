#!/usr/bin/env bash
# Tests slurm_array.sh and the Snakefile against a Slurm of one node, which it starts on the loopback address and stops.
# It needs root, the programs in build/bin, and about three minutes, most of them spent waiting for Slurm.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh --cluster
scripts=$PWD/scripts
export PATH=$PWD/build/bin:$PATH

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

await() {
  local deadline=$((SECONDS + 300))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "waited in vain for: $*"
    sleep 0.3
  done
}

daemons=()
stop_slurm() {
  local status=$?
  if ((${#daemons[@]} == 3)); then
    scancel --partition=test || true
    (await queue_is_empty) || true
  fi
  ((${#daemons[@]} == 0)) || kill "${daemons[@]}" || true
  wait
  if ((status == 0)); then rm -r "$work"; else echo "The logs are in $work." >&2; fi
}

start_slurm() {
  local host port=26817
  host=$(hostname -s)
  # Slurm listens on the address of the machine's name.
  [[ $(getent ahostsv4 "$(hostname)") == 127.* ]] || fail "$(hostname) is not a loopback address in /etc/hosts"
  while [[ -n $(ss -Htan "sport = :$port or sport = :$((port + 1))") ]]; do port=$((port + 2)); done
  mkdir state spool
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket,cred_expire=5
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host CPUs=2
PartitionName=test Nodes=$host Default=YES
END
  mungekey --create --keyfile="$work/munge.key"
  munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munged.pid" \
    --seed-file="$work/munge.seed" 2>munged.log &
  daemons+=($!)
  await test -S munge.socket
  slurmctld -D 2>slurmctld.log &
  daemons+=($!)
  slurmd -D 2>slurmd.log &
  daemons+=($!)
  await node_is_idle
  [[ $(ss -Hltn "sport = :$port or sport = :$((port + 1))" | grep -c ' 127\.') == 2 ]] || fail "Slurm is not on loopback"
}

node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() {
  local queue
  queue=$(squeue --noheader) && [[ -z $queue ]]
}
all_completed() { [[ $(squeue --noheader --states=all --jobs="$1" --format=%T | sort -u) == COMPLETED ]]; }
# TEXT COUNT FILE...: whether that many of the files hold the text.
found_in() { (($(grep -ls -e "$1" "${@:3}" | wc -l) == $2)); }
draws_in() { h5dump -a /draws "$1" | sed -n 's/.*(0): //p'; }
submit() { sbatch --parsable --cpus-per-task=1 "$@"; }

# The jobs cannot end before the test has disturbed them, whatever the machine's speed.
plan_draws() { printf 'chains = 2\nwarmup = 10\ndraws = %d\n' "$1" >length.toml; }
plan_a_few_more_than() {
  local run
  plan_draws $(($(for run in "$@"; do draws_in "$run"; done | sort -n | tail -n 1) + 20))
}

test_a_batch_that_is_requeued_and_cancelled() {
  local job batch=(batch "two genes" tree.nwk --config length.toml --seed 1)
  plan_draws 10000000
  job=$(submit --array=0-1 "$scripts/slurm_array.sh" "${batch[@]}" -o sharded)
  await found_in "on 1 thread," 2 sharded/per-gene/{1,2}/log.txt
  scontrol requeue "$job"
  await found_in Resuming 2 sharded/per-gene/{1,2}/log.txt
  scancel "$job"
  await queue_is_empty
  [[ $(cat sharded/per-gene/{1,2}/log.txt | grep -c "Stopped by SIGTERM and saved") == 4 ]] || fail "a gene was not saved"

  plan_a_few_more_than sharded/per-gene/{1,2}/run.h5
  job=$(submit --array=1-2 "$scripts/slurm_array.sh" "${batch[@]}" -o sharded)
  await queue_is_empty
  all_completed "$job" || fail "the batch did not complete"
  codonbayes "${batch[@]}" -o unbroken --quiet
  cmp sharded/genes.tsv unbroken/genes.tsv
}

test_chains_that_requeue_themselves_and_are_pooled() {
  local job run=(run "two genes/1.fasta" tree.nwk --config length.toml)
  plan_draws 10000000
  job=$(submit --array=1-2 --time=2 --signal=B:USR1@110 "$scripts/slurm_array.sh" "${run[@]}" -o big.h5 --seed=40)
  await found_in requeueing 2 codonbayes-"$job"_{1,2}.log
  plan_a_few_more_than big-{1,2}.h5
  await queue_is_empty
  all_completed "$job" || fail "the chains did not complete"
  found_in Resuming 2 codonbayes-"$job"_{1,2}.log || fail "the chains did not resume"
  codonbayes "${run[@]}" -o unbroken.h5 --seed 42 --quiet
  [[ -z $(h5diff big-2.h5 unbroken.h5 /posterior) ]] || fail "the draws differ from an unbroken run's"
  codonbayes-summarize big-{1,2}.h5 -o pooled --quiet 2>/dev/null
  grep -qx $'chains\t4' pooled/about.tsv || fail "the chains were not pooled"
}

workflow() {
  snakemake --snakefile "$scripts/Snakefile" --config genes=genes tree=tree.nwk options='--model m1a,m2a' shards=2 \
    threads=1 "$@" >>snakemake.log 2>&1
}

test_the_workflow_on_this_machine() {
  cp -r "two genes" genes
  workflow output=local --cores 2
  echo "not an alignment" >genes/added.fasta
  workflow output=local --cores 2
  codonbayes batch genes tree.nwk -o direct --model m1a,m2a --quiet 2>/dev/null
  cmp local/genes.tsv direct/genes.tsv
}

a_job_is_running() { [[ -n $(squeue --noheader --states=running) ]]; }

test_the_workflow_on_slurm_with_a_cancelled_job() {
  workflow output=submitted --jobs 2 --latency-wait 1 \
    --cluster-sync 'sbatch --wait --cpus-per-task={threads} --time={resources.runtime}' &
  await a_job_is_running
  scancel --state=running --partition=test
  wait $!
  grep -q "Trying to restart" snakemake.log || fail "no job was tried again"
  cmp submitted/genes.tsv direct/genes.tsv
}

((EUID == 0)) || fail "Slurm's daemons need root"
work=$(mktemp -d)
chmod 755 "$work"
cd "$work"
export SLURM_CONF=$work/slurm.conf
trap stop_slurm EXIT
start_slurm

echo "((a:0.2,b:0.2):0.1,(c:0.2,d:0.2):0.1,e:0.3);" >tree.nwk
mkdir "two genes"
for gene in 1 2; do
  codonbayes simulate tree.nwk -o "simulation$gene" --sites 20 --seed "$gene" --quiet
  cp "simulation$gene/alignment.fasta" "two genes/$gene.fasta"
done
for test in test_a_batch_that_is_requeued_and_cancelled test_chains_that_requeue_themselves_and_are_pooled \
  test_the_workflow_on_this_machine test_the_workflow_on_slurm_with_a_cancelled_job; do
  "$test"
  echo "passed: ${test//_/ } (at $SECONDS s)"
done
