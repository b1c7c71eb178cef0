# shellcheck shell=bash
# Your site's settings. Every script in this folder reads them, and the environment overrides them.

# The modules that mpimr was built with.
# module load openmpi hdf5

# The program. The default is the one beside this folder, or else the one on PATH.
# : "${MPIMR:=$HOME/bin/mpimr}"

# What starts the ranks: "srun --mpi=pmix" or "mpirun", with any options of your own.
: "${MPIMR_LAUNCHER:=srun --mpi=pmix}"

# Where a rank spills what passes its memory budget. A node's own disk is best.
# export TMPDIR=/local/scratch

# For the jobs that `chain` and `scaling` submit. sbatch reads the same variables, so in your shell
# profile they serve the .sbatch scripts too.
# export SBATCH_ACCOUNT=${SBATCH_ACCOUNT:-myproject}
# export SBATCH_PARTITION=${SBATCH_PARTITION:-compute}
# export SBATCH_TIMELIMIT=${SBATCH_TIMELIMIT:-30}
