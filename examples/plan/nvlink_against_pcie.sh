#!/bin/sh
# Eight GPUs on NVLink against the same eight on PCIe.
cd "$(dirname "$0")" || exit
exec flitwise plan --system dgx-h100 --system pcie-gen5 --set accelerator=h100-sxm \
    --model llama3.1-8b.json --gpus 8 --global-batch 16 --seq 8192 "$@"
