"""Measured steps correct a plan."""

import gc
import pickle

import pytest

import flitwise

JOB = {"gpus": 32, "global_batch": 64, "seq": 4096}
LAYOUT = {"tp": 4, "pp": 1, "cp": 1, "zero": 1, "micro_batch": 1, "recompute": "none"}


def test_a_measured_step_is_reproduced_and_survives_pickling(h100, config_path):
    stock = h100.plan(config_path, **JOB, **LAYOUT)[0]
    runs = ({**LAYOUT, "step_s": 1.3 * stock.step_s} for _ in range(1))
    plan = h100.plan(config_path, **JOB, **LAYOUT, measured=runs)
    assert plan[0].step_s == pytest.approx(1.3 * stock.step_s, rel=0.01)
    assert (stock.evidence, plan[0].evidence) == ("extrapolated", "measured")
    assert plan[0].compute_correction > 1 and plan[0].host_correction > 1
    assert pickle.loads(pickle.dumps(plan))[0] == plan[0]


def test_an_impossible_step_is_refused(h100, config_path):
    with pytest.raises(flitwise.Error, match="impossibly quick"):
        h100.plan(config_path, **JOB, measured=[{**LAYOUT, "step_s": 1e-3}])


@pytest.mark.parametrize("measured", ["measured.csv", {"step_s": 2.0}])
def test_a_path_or_a_lone_run_is_refused(h100, config_path, measured):
    with pytest.raises(TypeError, match="a dict for each run"):
        h100.plan(config_path, **JOB, measured=measured)
    with pytest.raises(TypeError, match="a dict for each run"):
        h100.serve(config_path, gpus=8, input_tokens=100, output_tokens=100, measured=measured)


def test_a_plan_keeps_its_system_its_model_and_its_runs_open(h100, config_path):
    job = {**JOB, **LAYOUT, "measured": [{"step_s": 2.0}]}
    plan = flitwise.System("dgx-h100").plan(config_path, **job)
    gc.collect()
    expected = h100.plan(config_path, **job)
    assert (plan[0], plan.upgrades()) == (expected[0], expected.upgrades())
