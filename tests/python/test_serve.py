"""Serving gives what the command does."""

import pickle
from dataclasses import asdict

import pytest

import flitwise

SERVICE = {"gpus": 8, "input_tokens": 2000, "output_tokens": 500}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"engine": "sglang", "weights": "fp8", "max_tpot": "20ms", "price": 2.5},
        {"pools": "separate", "tp": 2, "concurrency": 64, "kv_cache": "fp8"},
    ],
)
def test_each_deployment_matches_the_commands(json_of, h100, config_path, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (SERVICE | options).items()]
    rows = json_of(
        "flitwise", "serve", "--system=dgx-h100", f"--model={config_path}", "--top=all", *flags
    )
    found = h100.serve(config_path, **SERVICE, **options)
    for deployment, row in zip(found, rows["layouts"], strict=True):
        fields = asdict(deployment)
        shared = {key: row[key] for key in fields if row.get(key) not in (None, "on", "off")}
        assert len(shared) > 25
        assert {key: fields[key] for key in shared} == pytest.approx(shared)
        assert deployment.traffic_s["tp"] == pytest.approx(row["tp_traffic_s"])


def test_a_measured_run_corrects_the_answer(h100, config_path):
    asked = {**SERVICE, "tp": 8, "concurrency": 4}
    run = {"tp": 8, "tpot_ms": 12.5, "ttft_ms": None}
    (found,) = h100.serve(config_path, **asked, measured=[run])
    assert found.tpot_s == pytest.approx(0.0125)
    assert found.collectives[0].op == "all_reduce"
    assert pickle.loads(pickle.dumps(found)) == found


def test_mistakes_are_named(h100, config_path):
    with pytest.raises(TypeError, match="unknown argument 'seq'"):
        h100.serve(config_path, **SERVICE, seq=8)
    with pytest.raises(flitwise.ArgumentError, match="max_tpot_s"):
        h100.serve(config_path, **SERVICE, max_tpot="50")
    with pytest.raises(flitwise.LayoutError, match="takes 16"):
        h100.serve(config_path, **SERVICE, tp=16)
