#!/usr/bin/env python3
"""Checks the settings that `flitwise plan` prints against the frameworks' own packages.

The packages are too heavy for CI, so run it by hand. It needs no GPU, but torchtitan may need a
nightly PyTorch.

    pip install megatron-core torchtitan triton pyyaml && pip install --no-deps maxtext
    tests/planning/check_frameworks.py build/bin/flitwise

Megatron-LM's flags go through its parser, validate_args() and TransformerConfig. torchtitan's lines
change one of its recipes, which is validated again. MaxText's keys are looked up in its base.yml.
"""

import contextlib
import importlib.util
import io
import json
import math
import os
import re
import shlex
import subprocess
import sys
import warnings
from pathlib import Path
from unittest import mock

MAX_LAYOUTS = 12
MODELS = Path(__file__).parents[2] / "examples" / "plan"
LLAMA = "--model llama3.1-8b.json --gpus 32 --global-batch 64 --seq 8192"
LLAMA_70B = "--model llama3.1-70b.json --gpus 128 --global-batch 256 --seq 8192"
DEEPSEEK = "--model deepseek-v3.json --gpus 1024 --global-batch 8192 --seq 4096"

JOBS = {
    "megatron": [
        f"dgx-h100 {LLAMA}",
        f"dgx-h100 {LLAMA} --overlap off --attention plain --precision fp16",
        f"dgx-h100 {LLAMA_70B} --precision fp8 --graphs partial --optimizer-state bf16_moments",
        f"dgx-b200 {LLAMA_70B} --precision nvfp4 --graphs full --gradients bf16",
        f"dgx-h100 {DEEPSEEK} --precision fp8 --recipe blockwise --mtp 1",
        f"dgx-h100 {DEEPSEEK} --etp 2 --zero 1 --capacity 1.25",
        f"gb200-nvl72 {DEEPSEEK} --precision fp8 --recipe mxfp8 --graphs partial",
    ],
    "torchtitan": [
        f"dgx-h100 {LLAMA}",
        f"dgx-h100 {LLAMA_70B} --optimizer-state bf16",
        f"dgx-h100 {DEEPSEEK} --cp 1",
    ],
    "maxtext": [
        f"tpu-v5p {LLAMA_70B} --precision fp8 --optimizer-state bf16_moments",
        f"tpu-v6e {DEEPSEEK} --capacity 1.25 --mtp 1",
        f"dgx-h100 {LLAMA}",
    ],
}


def megatron_shape(config):
    flags = (
        "--num-layers {num_hidden_layers} --hidden-size {hidden_size} --swiglu "
        "--ffn-hidden-size {intermediate_size} --num-attention-heads {num_attention_heads} "
        "--max-position-embeddings 1048576 --position-embedding-type rope --normalization RMSNorm "
        "--disable-bias-linear --untie-embeddings-and-output-weights --train-iters 1 --lr 1e-4 "
        "--no-rope-fusion --tokenizer-type NullTokenizer --vocab-size {vocab_size} "
    )
    if "n_routed_experts" not in config:
        flags += "--group-query-attention --num-query-groups {num_key_value_heads}"
    else:
        flags += (
            "--multi-latent-attention --q-lora-rank {q_lora_rank} --kv-lora-rank {kv_lora_rank} "
            "--num-experts {n_routed_experts} --moe-router-topk {num_experts_per_tok} "
            "--moe-ffn-hidden-size {moe_intermediate_size}"
        )
    return flags.format(**config).split()


def as_if_on_gpus(major):
    """Answers what Megatron-LM asks about the GPU and about Transformer Engine, which needs one."""
    patches = contextlib.ExitStack()
    answers = {"get_device_arch_version": major, "is_te_min_version": True}
    for name, module in list(sys.modules.items()):
        for function, answer in answers.items():
            if name.startswith("megatron") and function in vars(module):
                patches.enter_context(mock.patch.object(module, function, return_value=answer))
    patches.enter_context(mock.patch("torch.cuda.get_device_capability", return_value=(major, 0)))
    fusions = "megatron.core.transformer.moe.moe_utils"
    for function in vars(sys.modules[fusions]):
        if function.startswith("fused_"):
            patches.enter_context(mock.patch(f"{fusions}.{function}", object()))
    return patches


def check_megatron(plan, layout, config):
    from megatron.training import arguments

    environment = dict(pair.split("=") for pair in layout["environment"].split())
    environment["WORLD_SIZE"] = str(layout["gpus"])
    argv = ["pretrain_gpt.py", *megatron_shape(config), *shlex.split(layout["settings"])]
    with (
        mock.patch.dict(os.environ, environment),
        mock.patch.object(sys, "argv", argv),
        as_if_on_gpus(9 if "h100" in layout["system"] else 10),
    ):
        args = arguments.validate_args(arguments.parse_args())
        arguments.core_transformer_config_from_args(args)
    assert args.data_parallel_size == layout["dp"]
    assert (args.virtual_pipeline_model_parallel_size or 1) == layout["vp"]


def check_torchtitan(plan, layout, config):
    from torchtitan.config import transform
    from torchtitan.distributed import parallelism_context, pipeline_parallel
    from torchtitan.models.common import attention
    from torchtitan.models.common.attention import cp_attention
    from torchtitan_recipes.models import deepseek_v3, llama3

    recipes = {32: llama3.llama3_8b, 80: llama3.llama3_70b, 61: deepseek_v3.deepseek_v3_671b}
    recipe = recipes[config["num_hidden_layers"]](plan["job"]["seq"])
    exec(layout["settings"], {"config": recipe})
    if layout["cp_exchange"] == "alltoall":  # as the layout's note says to
        kinds = {attention.VarlenInnerAttention: cp_attention.UlyssesVarlenInnerAttention}
        recipe = transform.apply_transforms(
            recipe, [transform.ContextParallelTransform(inner_attention_map=kinds)]
        )
    recipe.parallelism.__post_init__()
    recipe.training.__post_init__()
    if layout["cp_exchange"] != "allgather":  # which needs a recipe with FlexAttention
        recipe.__post_init__()
    topology = mock.Mock(world_size=layout["gpus"], real_pp_group_for_fake_spmd=None)
    mesh = parallelism_context.ParallelismContext.from_config(
        recipe.parallelism, topology, dump_folder=""
    )
    assert mesh.dp_replicate * mesh.dp_shard == layout["dp"]
    if layout["pp"] > 1:
        split = pipeline_parallel._get_pipeline_metadata(mesh, recipe.parallelism, recipe.model)
        stages = pipeline_parallel._generate_llm_fqn_per_model_part(*split)
        assert len(stages) == layout["pp"] * layout["vp"]


def check_maxtext(plan, layout, config):
    import yaml

    folder = Path(importlib.util.find_spec("maxtext").origin).parent
    base = yaml.safe_load((folder / "configs" / "base.yml").read_text())
    settings = dict(pair.split("=") for pair in layout["settings"].split())
    assert not settings.keys() - base.keys(), settings.keys() - base.keys()
    degrees = [int(value) for key, value in settings.items() if key.endswith("_parallelism")]
    assert math.prod(degrees) == layout["gpus"]
    batch = int(float(settings["per_device_batch_size"]) * layout["gpus"])
    assert batch * int(settings["gradient_accumulation_steps"]) == plan["job"]["global_batch"]


def check_job(flitwise, framework, job):
    """Returns how many of the job's layouts the framework refuses."""
    words = ["plan", "--system", *job.split(), "--framework", framework, "--top", "all"]
    command = [flitwise, *words, "--format", "json"]
    plan = json.loads(subprocess.check_output(command, cwd=MODELS))
    config = json.loads((MODELS / words[words.index("--model") + 1]).read_text())
    failures = {}
    # One layout for each combination of settings, whatever their numbers.
    layouts = {
        re.sub(r"\b(?!1\b)\d+", "", layout["settings"]): layout for layout in plan["layouts"]
    }
    for layout in list(layouts.values())[:MAX_LAYOUTS]:
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                globals()[f"check_{framework}"](plan, layout, config)
        except (Exception, SystemExit) as error:
            failures.setdefault(repr(error), []).append(layout["settings"])
    count = sum(map(len, failures.values()))
    print(f"{framework} {job}: {count} of {min(len(layouts), MAX_LAYOUTS)} refused", flush=True)
    for error, settings in failures.items():
        print(f"  {error}\n    {settings[0]}", flush=True)
    return count


def main():
    warnings.simplefilter("ignore")
    flitwise = Path(sys.argv[1]).resolve()
    frameworks = sys.argv[2:] or JOBS
    return sum(check_job(flitwise, name, job) for name in frameworks for job in JOBS[name]) > 0


if __name__ == "__main__":
    sys.exit(main())
