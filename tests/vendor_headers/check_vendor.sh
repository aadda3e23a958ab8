#!/usr/bin/env bash
# check_vendor.sh NAME BUILD_FOLDER CUDA_INCLUDE_FOLDER NCCL_INCLUDE_FOLDER: holds what the probes
# declare of one library against its real header, and against the library as far as it goes without
# a device. FLITWISE_VENDOR_FILES is the folder that fetch.sh filled.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
sources=$here/../../calibrate
build=$2 cuda_include=$3 nccl_include=$4
files=${FLITWISE_VENDOR_FILES:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# compiles NAME HEADER INCLUDE_FOLDER...: the first folder must have the vendor's header.
compiles() {
    if [ ! -f "$3/$2" ]; then
        echo "Skipped: there is no $2 for it; \`.ci/run\` fetches it, in part with micromamba"
        exit 77
    fi
    local folders=("${@:3}")
    "$CC" -std=gnu11 -fsyntax-only -x c -I "$sources" "${folders[@]/#/-isystem}" \
        "$here/against_$1.h"
}

# exports LIBRARY HEADER LIST: for optional functions, whose absence a run would not report.
exports() {
    local names
    names=$("$CC" -E -P -x c -imacros "$sources/probes/$2" '-DNAME(result, name, parameters)=name' - <<<"$3(NAME)")
    [[ $names == *_* ]]
    nm -D --defined-only "$1" >"$scratch/symbols"
    for name in $names; do
        grep -qw "$name" "$scratch/symbols" || { echo "$1 lacks $name" && exit 1; }
    done
}

# loads PROBE LIBRARY_PATH PATTERN: the probe resolves its functions before it calls any.
loads() {
    CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 LD_LIBRARY_PATH=$2 ASAN_OPTIONS=detect_leaks=0 \
        "$build/bin/calibrate" run --probe "$1" --dry-run >"$scratch/log" 2>&1 || true
    if ! grep -E "$3" "$scratch/log" || grep -q 'it lacks' "$scratch/log"; then
        cat "$scratch/log"
        exit 1
    fi
}

no_nvidia_gpu='there is no NVIDIA driver|no GPU is visible'
case $1 in
cuda)
    compiles cuda cuda_runtime_api.h "$cuda_include"
    loads cuda "" "$no_nvidia_gpu"
    ;;
cuda_12)
    runtime=$files/wheels/nvidia/cuda_runtime
    compiles cuda cuda_runtime_api.h "$runtime/include" "$cuda_include" # the second for crt/
    # Each version that is installed is tried, so CUDA 12's library stands in for the newest too.
    ln -s "$runtime/lib/libcudart.so.12" "$scratch/libcudart.so.13"
    loads cuda "$scratch" "$no_nvidia_gpu"
    ;;
nccl)
    compiles nccl nccl.h "$nccl_include" "$cuda_include"
    ln -s "$build"/tests/gpu_double/lib/libcuda{.so.1,rt.so.13} "$scratch"
    loads nccl "$scratch" 'nccl=2\.[0-9]+\.[0-9]+'
    ;;
nvml)
    compiles nvml nvml.h "$files/wheels/nvidia/cu13/include"
    ;;
hip)
    compiles hip hip/hip_runtime_api.h "$files/debian/usr/include"
    loads hip "$files/debian/usr/lib/$("$CC" -print-multiarch)" 'HIP finds no AMD GPU'
    ;;
hsa)
    compiles hsa hsa/hsa_ext_amd.h "$files/conda/include"
    exports "$files/conda/lib/libhsa-runtime64.so.1" gpu_api.h HSA_GPUDIRECT_FUNCTIONS
    ;;
mlx5)
    compiles mlx5 infiniband/mlx5dv.h "$files/conda/include"
    exports "$files/conda/lib/libmlx5.so.1" mlx5_api.h MLX5_FUNCTIONS
    exports "$files/conda/lib/libibverbs.so.1" mlx5_api.h NEWER_VERBS_FUNCTIONS
    ;;
*) exit 2 ;;
esac
