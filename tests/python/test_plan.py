"""Planning gives what the command does."""

import gc
import json
import pickle
from dataclasses import asdict

import pytest

import flitwise

JOB = {"gpus": 32, "global_batch": 64, "seq": 4096}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tp": 4, "zero": 0, "sequence_parallel": False, "recompute": "full"},
        {"zero": 1, "precision": "fp8", "overlap": False, "order": "tp-cp-ep-pp-dp"},
    ],
)
def test_each_layout_matches_the_commands(json_of, h100, config_path, options):
    words = {k: {"True": "on", "False": "off"}.get(str(v), v) for k, v in (JOB | options).items()}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in words.items()]
    printed = json_of("flitwise", "plan", "--system=dgx-h100", "--model", config_path, *flags)
    plan = h100.plan(config_path, **JOB, **options)
    assert len(plan) == printed["systems"][0]["ranked"]
    assert [upgrade.step_s for upgrade in plan.upgrades()] == pytest.approx(
        [upgrade["step_s"] for upgrade in printed["systems"][0]["upgrades"]]
    )
    for layout, expected in zip(plan[:10], printed["layouts"], strict=True):
        fields = asdict(layout)
        for name in (fields.keys() & expected.keys()) - {
            "sequence_parallel",
            "ep_overlap",
            "notes",
        }:
            is_float = isinstance(fields[name], float)
            value = 0.0 if expected[name] is None else expected[name]
            assert fields[name] == (pytest.approx(value) if is_float else value)
        assert layout.sequence_parallel == (expected["sequence_parallel"] == "on")
        assert layout.exposed_s["dp"] == pytest.approx(expected["dp_exposed_s"])


def test_a_model_is_a_file_a_folder_or_a_dict(config_path):
    shape = flitwise.Transformer(config_path).shape
    assert shape.layers == 32
    assert flitwise.Transformer(str(config_path.parent)).shape == shape
    assert flitwise.Transformer(json.loads(config_path.read_text())).shape == shape


def test_a_plan_outlives_its_arguments_and_their_files(config_path):
    plan = flitwise.System("dgx-a100").plan(config_path, **JOB)
    config_path.unlink()
    gc.collect()
    assert plan[0].collectives[0].tier_name in ("nvlink", "network")
    assert list(pickle.loads(pickle.dumps(plan))) == list(plan)
    assert plan[-1] == plan[len(plan) - 1]


def test_failures_name_their_cause(h100, config_path):
    with pytest.raises(flitwise.LayoutError, match="tp"):
        h100.plan(config_path, **JOB, tp=3)
    with pytest.raises(flitwise.DescriptionError, match="hidden_size"):
        flitwise.Transformer({**json.loads(config_path.read_text()), "hidden_size": "wide"})
    with pytest.raises(flitwise.NotFoundError, match="nonesuch"):
        h100.plan("nonesuch.json", **JOB)
    with pytest.raises(TypeError, match="micro_batch"):
        h100.plan(config_path, **JOB, microbatch=1)


def test_a_list_of_gpu_counts_gives_a_plan_for_each(h100, config_path):
    job = {**JOB, "gpus": [JOB["gpus"], 2 * JOB["gpus"]], "train_tokens": 1e12, "price": 2.0}
    few, many = h100.plan(config_path, **job)
    assert many.scaling_efficiency(few) == pytest.approx(few[0].step_s / many[0].step_s / 2)
    assert few[0].train_days == pytest.approx(1e12 / few[0].tokens_per_s / 86400)
    assert few[0].train_cost == pytest.approx(few[0].train_days * 24 * JOB["gpus"] * 2)


def test_a_quantity_may_be_written_as_for_its_flag(h100, config_path):
    written = h100.plan(config_path, **JOB, memory_limit="64GiB", train_tokens="15T")
    counted = h100.plan(config_path, **JOB, memory_limit_bytes=64 << 30, train_tokens=15e12)
    assert written[0] == counted[0]
    with pytest.raises(flitwise.ArgumentError, match="give a unit"):
        h100.plan(config_path, **JOB, memory_limit="64")
