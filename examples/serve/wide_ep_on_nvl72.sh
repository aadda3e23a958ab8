#!/bin/sh
# DeepSeek-V3 with its experts dealt to 64 GPUs: over InfiniBand, and inside one NVLink domain.
cd "$(dirname "$0")" || exit
exec flitwise serve --system dgx-b200 --system gb200-nvl72 --model ../plan/deepseek-v3.json \
    --gpus 64 --tp 64 --ep 64 --attention-dp on --weights fp4 --kv-cache fp8 \
    --input-tokens 1000 --output-tokens 1000 --max-tpot 50ms "$@"
