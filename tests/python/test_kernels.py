"""Kernels, dispatch and combine."""

import numpy as np
import pytest

import flitwise

ROUTER = {"ranks": 64, "hidden": 7168, "experts": 256, "top_k": 8, "datatype": "fp8"}


def test_a_prediction_says_which_kernel_ran(h100):
    assert h100.predict("all_reduce", 8, 8192, kernel="push").kernel == "push"
    assert list(h100.predict("all_reduce", [8, 16], 8192, kernel="pull").kernel) == [
        "pull",
        "library",
    ]


def test_tokens_give_the_size_to_a_system_and_to_a_group(h100):
    tokens = np.arange(1, 200)
    by_bytes = h100.predict(
        "dispatch", bytes=tokens * 8 * 7392, kernel="throughput", **ROUTER
    ).time_s
    by_tokens = h100.predict("dispatch", tokens=tokens, kernel="throughput", **ROUTER).time_s
    group = h100.group("dispatch", kernel="throughput", **ROUTER)
    np.testing.assert_allclose(by_tokens, by_bytes)
    np.testing.assert_allclose(group.predict(tokens=tokens).time_s, by_bytes)
    assert group.predict(tokens=5).time_s == pytest.approx(by_bytes[4])
    assert [(c.kernel, c.algorithm) for c in group.candidates(tokens=5)] == [
        ("throughput", "fan_out")
    ]


def test_an_impossible_request_names_its_cause(h100):
    with pytest.raises(flitwise.ArgumentError, match="need hidden"):
        h100.predict("dispatch", 8, tokens=1, experts=8, top_k=2)
    with pytest.raises(flitwise.ArgumentError, match="top_k is above"):
        h100.predict("combine", 8, tokens=[1, 2], hidden=64, experts=8, top_k=9)
    with pytest.raises(TypeError, match="either bytes"):
        h100.predict("dispatch", bytes=1, tokens=1, **ROUTER)
