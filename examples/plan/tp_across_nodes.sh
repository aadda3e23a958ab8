#!/bin/sh
# TP inside a node against across nodes: each degree of TP, with the other choices fixed.
cd "$(dirname "$0")" || exit
exec flitwise plan --system dgx-h100 --model llama3.1-70b.json \
    --gpus 128 --global-batch 256 --seq 8192 --pp 4 --cp 1 "$@"
