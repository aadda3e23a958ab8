#!/bin/sh
# The H800 has the same compute as the H100, and 8 of its 18 NVLinks.
cd "$(dirname "$0")" || exit
exec flitwise plan --system dgx-h100 --system hgx-h800 --model llama3.1-405b.json \
    --gpus 1024 --global-batch 512 --seq 8192 "$@"
