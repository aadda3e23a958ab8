# Sourced by .ci/run: what the probes of `calibrate run` need, and their step.

# The tests hold the probes against the vendors' own headers and libraries. Debian has neither CUDA
# nor NCCL, so those come from NVIDIA's wheels.
install_probe_libraries() {
    install_packages "${probe_packages[@]}"
    local pip=$ci_dir/pip/bin/pip wheels=$ci_dir/nvidia
    [ -x "$pip" ] || /usr/bin/python3 -m venv "$ci_dir/pip"
    export FLITWISE_VENDOR_FILES=$ci_dir/vendors
    local fetch=(env "PIP=$pip" tests/vendor_headers/fetch.sh "$FLITWISE_VENDOR_FILES")
    if command -v apt-get >/dev/null && ! "${fetch[@]}"; then
        as_root apt-get update -qq # its lists of packages may be missing or stale
        "${fetch[@]}"
    fi

    [ ! -f "${CUDA_HOME:-/usr/local/cuda}/include/nccl.h" ] || return 0
    if [ ! -d "$wheels/nvidia/nccl" ]; then
        "$pip" install --quiet --no-deps --target "$wheels" \
            nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88 nvidia-cuda-cccl==13.0.85 \
            nvidia-nccl-cu13==2.28.9
    fi
    export CUDA_HOME=$wheels/nvidia/cu13 NCCL_HOME=$wheels/nvidia/nccl
}

step_probes() {
    local bare=$ci_dir/no-probes
    configure "$bare" -DFLITWISE_WERROR=ON -DCMAKE_BUILD_TYPE=None -DFLITWISE_TESTS=OFF \
        -DFLITWISE_{CUDA,NCCL,VERBS,MPI}=OFF >/dev/null
    build "$bare" --target calibrate
    [ "$("$bare/bin/calibrate" run --dry-run 2>&1 | grep -c 'skipped .* built without')" = 4 ]

    build_release
    if ldd "$ci_dir/release/bin/calibrate" | grep -E 'cuda|[nr]ccl|nvidia|amdhip|ibverbs|mlx5|libmpi'; then
        echo "calibrate must load those at run time, and not link them" >&2
        return 1
    fi

    if [ "$(uname -m)" != x86_64 ]; then
        echo "Skipped Soft-RoCE: its guest runs this machine's programs, and is x86-64"
        return
    fi
    install_packages qemu-system-x86 ibverbs-providers iproute2
    [ -f "$ci_dir/guest/vmlinuz" ] || as_root apt-get update -qq # for the kernel's current name
    tests/soft_roce/prepare_guest.sh "$ci_dir/guest"
    FLITWISE_GUEST=$ci_dir/guest run_tests "$ci_dir/release" --label-regex '^roce$' --verbose
}
