#!/bin/sh
# InfiniBand against RoCE with half the uplinks, for experts that span racks.
cd "$(dirname "$0")" || exit
exec flitwise plan --system dgx-h100 --system roce-2-to-1.yaml --model deepseek-v3.json \
    --gpus 2048 --global-batch 8192 --seq 4096 --ep 64 "$@"
