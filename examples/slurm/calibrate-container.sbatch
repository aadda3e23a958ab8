#!/bin/bash
# The same in a container, through Pyxis and Enroot:
#   sbatch --nodes=16 calibrate-container.sbatch IMAGE [OPTION of calibrate run]...
# Use your training image, so that its NCCL and its network plugin are the ones measured, and build
# calibrate in it, against its CUDA and its MPI.
#SBATCH --job-name=calibrate
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=4
#SBATCH --exclusive
#SBATCH --time=00:20:00
set -euo pipefail
image=${1:?name an image, such as ./training.sqsh}
shift

# Enroot's hook then passes the RDMA devices in.
export MELLANOX_VISIBLE_DEVICES=all

# With Apptainer, drop the --container options and run `apptainer exec --nv "$image" calibrate ...`.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=none \
    --kill-on-bad-exit --propagate=NONE \
    --container-image="$image" --container-mounts="$PWD:/results" \
    calibrate run --output "/results/calibration-$SLURM_JOB_ID" "$@"
