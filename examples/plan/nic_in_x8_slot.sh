#!/bin/sh
# A 400 Gb/s NIC needs all 16 lanes of PCIe Gen5. Here it gets 8.
cd "$(dirname "$0")" || exit
exec flitwise plan --system dgx-h100 --what-if network.via.lanes=8 --model deepseek-v3.json \
    --gpus 1024 --global-batch 4096 --seq 4096 "$@"
