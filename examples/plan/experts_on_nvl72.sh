#!/bin/sh
# EP over 64 GPUs: eight DGX B200 nodes against one NVLink domain. Both get the same accelerator,
# so that only the links differ.
cd "$(dirname "$0")" || exit
exec flitwise plan --system dgx-b200 --system gb200-nvl72 --set accelerator=b200 \
    --model deepseek-v3.json --gpus 512 --global-batch 4096 --seq 4096 --ep 64 "$@"
