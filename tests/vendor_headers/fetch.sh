#!/usr/bin/env bash
# fetch.sh FOLDER: unpacks there the vendors' headers and libraries that the build does not need,
# about 12 MB. Nothing is installed. PIP names the pip to use.
set -euo pipefail
folder=$(realpath -m "$1")
[ ! "$folder/fetched" -nt "$0" ] || exit 0
rm -rf "$folder"/{wheels,debian,conda}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 777 "$scratch" # apt downloads as a user of its own
mkdir -p "$folder"
cd "$scratch"

"${PIP:-pip}" install --quiet --no-deps --target "$folder/wheels" \
    nvidia-nvml-dev==13.0.87 nvidia-cuda-runtime-cu12==12.1.105

apt-get -qq download libamdhip64-dev libamdhip64-5 libhsa-runtime-dev libhsa-runtime64-1 libhsakmt1 \
    libdrm2 libdrm-amdgpu1 libelf1 libnuma1
for archive in *.deb; do
    dpkg -x "$archive" "$folder/debian"
done

# Debian's rdma-core and HSA predate the newest functions that we call.
if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --no-deps --prefix "$folder/conda" --channel conda-forge \
        rdma-core=65.0 rocr-runtime=6.3
fi
touch "$folder/fetched"
