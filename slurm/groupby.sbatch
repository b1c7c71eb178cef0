#!/bin/bash
# usage: sbatch [--ntasks N ...] slurm/groupby.sbatch RESULT ARGUMENT...
# Runs `mpimr groupby ARGUMENT... -o RESULT` on every task, with statistics in RESULT.stats.json.
# For example: sbatch --ntasks 64 slurm/groupby.sbatch sums.csv -g deptno -a 'sum(sal)' data.h5
#SBATCH --job-name=mpimr-groupby
#SBATCH --output=%x-%j.log

# Slurm runs a copy of this file, but remembers the original's path, followed by any arguments.
original=$(squeue --noheader --jobs "${SLURM_JOB_ID:?submit this script with sbatch}" --format %o)
# shellcheck source=common.sh
source "$(dirname "${original%%.sbatch*}")/common.sh" || exit
run_job groupby "$@"
