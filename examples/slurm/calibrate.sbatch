#!/bin/bash
# Measures the nodes of one job: sbatch --nodes=16 calibrate.sbatch [OPTION of calibrate run]...
# Give it a task for each GPU, and let every task see all of its node's GPUs.
#SBATCH --job-name=calibrate
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=4
#SBATCH --exclusive
#SBATCH --time=00:15:00
set -euo pipefail

# Set the NCCL_* variables here that your training jobs set. They are recorded in run.json.

# `srun --mpi=list` shows the plugins: pmix for Open MPI, pmi2 for MPICH. By default, a login
# node's low memlock limit would reach the tasks.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=none \
    --kill-on-bad-exit --propagate=NONE \
    calibrate run --output "calibration-$SLURM_JOB_ID" "$@"
