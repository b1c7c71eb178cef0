#!/bin/bash
# usage: sbatch [--ntasks N ...] slurm/topn.sbatch RESULT ARGUMENT...
# Runs `mpimr topn ARGUMENT... -o RESULT` on every task, with statistics in RESULT.stats.json.
# For example: sbatch --ntasks 64 slurm/topn.sbatch top.csv -k 10 --by sal data.h5
#SBATCH --job-name=mpimr-topn
#SBATCH --output=%x-%j.log

# Slurm runs a copy of this file, but remembers the original's path, followed by any arguments.
original=$(squeue --noheader --jobs "${SLURM_JOB_ID:?submit this script with sbatch}" --format %o)
# shellcheck source=common.sh
source "$(dirname "${original%%.sbatch*}")/common.sh" || exit
run_job topn "$@"
