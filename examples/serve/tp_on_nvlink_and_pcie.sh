#!/bin/sh
# Llama 70B at TP 2, 4 and 8, on eight H200s with NVLink and on the same eight with PCIe.
cd "$(dirname "$0")" || exit
exec flitwise serve --system dgx-h200 --system pcie-gen5 --set accelerator=h200-sxm \
    --model ../plan/llama3.1-70b.json --gpus 8 --pp 1 \
    --input-tokens 2000 --output-tokens 500 --concurrency 16 "$@"
