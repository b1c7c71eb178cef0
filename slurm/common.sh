# shellcheck shell=bash
# What the scripts in this folder share. Settings belong in site.sh.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# Before `set -u`, which module commands often trip over.
# shellcheck source=site.sh
source "$scripts/site.sh" || exit
set -euo pipefail

if [[ -z ${MPIMR:-} ]]; then
    MPIMR=mpimr
    [[ ! -f $scripts/../mpimr ]] || MPIMR=$scripts/../mpimr
fi

# Prints the comment at the top of the running script.
usage() {
    sed -n '/^# usage:/,/^[^#]\|^#SBATCH\|^$/s/^# //p' "$0" >&2
    exit 2
}

# launch COMMAND...: runs it once for each task of the allocation.
launch() {
    local launcher
    read -ra launcher <<<"$MPIMR_LAUNCHER"
    # The first ends the job when one rank dies. srun does not inherit the second from sbatch.
    export SLURM_KILL_BAD_EXIT=1
    [[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
    "${launcher[@]}" "$@"
}

# run_job COMMAND RESULT ARGUMENT...: mpimr's COMMAND, with its statistics kept beside its result.
run_job() {
    [[ $# -ge 3 && $2 != -* ]] || usage
    launch "$MPIMR" "$1" -o "$2" --stats-json "${2%/}.stats.json" "${@:3}"
}
