#!/usr/bin/env bash
# A Slurm job array that saves its work shortly before the time limit, and requeues itself.
#
# Each task is a shard of a batch:
#   sbatch --array=1-20 --cpus-per-task=8 --time=4:00:00 slurm_array.sh batch genes species.nwk -o results
# Each task runs chains of its own, into big-1.h5 and so on, with its number added to --seed:
#   sbatch --array=1-4 --cpus-per-task=16 --time=24:00:00 slurm_array.sh run big.fasta big.nwk -o big.h5 --chains 2
#
#SBATCH --job-name=codonbayes
#SBATCH --output=codonbayes-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@180
set -euo pipefail

warned=false
program=
trap 'warned=true; [[ -z $program ]] || kill -USR1 "$program" 2>/dev/null || true' USR1
trap '[[ -z $program ]] && exit 75; kill -TERM "$program" 2>/dev/null || true' TERM

refuse() {
  echo "slurm_array.sh: error: $1" >&2
  exit 2
}

task=${SLURM_ARRAY_TASK_ID:-}
[[ -n $task ]] || refuse "this is no job array; submit it with sbatch --array=1-N, where N can be 1"

case ${1:-} in
  batch)
    ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 == SLURM_ARRAY_TASK_COUNT)) ||
      refuse "the tasks of a batch cannot have gaps; submit all again, and finished genes are kept"
    arguments=("$@" --shard "$((task - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT")
    ;;
  run)
    arguments=()
    output=
    seed=0
    while (($# > 0)); do
      case $1 in
        --output=* | --seed=*) set -- "" "${1%%=*}" "${1#*=}" "${@:2}" ;;
        -o | --output) output=${2:-} && shift ;;
        --seed) seed=${2:-} && shift ;;
        --force*) refuse "--force would start afresh at each requeue; remove the old run files instead" ;;
        *) arguments+=("$1") ;;
      esac
      shift || true
    done
    [[ -n $output ]] || refuse "no run file is named; add -o RUN.h5"
    [[ $seed =~ ^[0-9]{1,18}$ ]] || refuse "--seed must be a whole number of at most 18 digits"
    arguments+=(--output "${output%.h5}-$task.h5" --seed "$((10#$seed + task))")
    ;;
  *) refuse "the first argument must be batch or run" ;;
esac

codonbayes "${arguments[@]}" &
program=$!
! $warned || kill -USR1 "$program"
# A signal ends the wait, but not the program.
while kill -0 "$program" 2>/dev/null; do wait "$program" || true; done
status=0
wait "$program" || status=$?

# Status 75 without the warning is --max-draws or a cancellation, which another try would not help.
if $warned && ((status == 75 || status == 128 + $(kill -l USR1))); then
  if ((${SLURM_RESTART_COUNT:-0} < ${CODONBAYES_MAX_REQUEUES:-100})); then
    echo "Near the time limit; requeueing." >&2
    exec scontrol requeue "${SLURM_ARRAY_JOB_ID}_$task"
  fi
  echo "Near the time limit, and requeued too often already. Submit it again to go on." >&2
fi
exit "$status"
