#!/usr/bin/env bash
# With CC=mpicc, CMake's FindMPI lists no library. The MPI probe must still be built.
set -euo pipefail
command -v mpicc >/dev/null || { echo "Skipped: it needs mpicc"; exit 77; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
CC=mpicc "$CMAKE" -S "$1" -B "$folder" -DFLITWISE_TESTS=OFF | grep "calibrate's mpi probe: found"
