"""Arrays give exactly what single calls do."""

import numpy as np
import pytest

import flitwise

RANDOM = np.random.default_rng(7)


def sizes_of(count):
    return np.exp2(RANDOM.uniform(0, 34, count)).astype(np.int64)


def test_every_field_matches_single_calls(h100):
    ranks = RANDOM.choice([1, 2, 8, 24], 2000)
    sizes = sizes_of(2000)
    answers = h100.predict("all_reduce", ranks, sizes)
    for i in range(0, 2000, 7):
        for field, value in h100.predict("all_reduce", ranks[i], sizes[i]).as_dict().items():
            column = getattr(answers, field)
            got = {k: v[i] for k, v in column.items()} if isinstance(column, dict) else column[i]
            is_number = isinstance(value, float | dict)
            assert got == (pytest.approx(value, rel=1e-12) if is_number else value or "")


@pytest.mark.parametrize("rank_counts", [3, 60, 5000])
@pytest.mark.parametrize("size_name", ["bytes", "shard_bytes"])
def test_whole_queries_match_single_calls(h100, rank_counts, size_name):
    count = 20000
    columns = {
        "op": RANDOM.choice(["all_reduce", "all_gather", "alltoall"], count),
        "ranks": RANDOM.integers(2, 2 + rank_counts, count),
        "stride": RANDOM.choice([1.0, 8.0], count),
        size_name: sizes_of(count),
    }
    singles = [h100.predict(**{k: v[i] for k, v in columns.items()}).time_s for i in range(count)]
    np.testing.assert_allclose(h100.predict(**columns).time_s, singles, rtol=1e-12)


def test_arguments_broadcast(h100):
    times_s = h100.predict("all_reduce", [[8], [16]], ["1KiB", "1MiB", "1GiB"]).time_s
    assert times_s.shape == (2, 3)
    assert times_s[1, 1] == pytest.approx(h100.predict("all_reduce", 16, 1 << 20).time_s)
    assert h100.predict("all_reduce", 8, []).time_s.shape == (0,)


@pytest.mark.parametrize("dtype", ["u2", "u8", ">i4", "f4", object])
def test_any_type_and_stride_of_array_is_read(h100, dtype):
    sizes = np.array([1024, 7, 4096], dtype=dtype)[::-2]
    expected = [h100.predict("reduce", 8, size).time_s for size in (4096, 1024)]
    assert h100.predict("reduce", 8, sizes).time_s == pytest.approx(expected)
    assert h100.group("reduce", 8).predict(sizes).time_s == pytest.approx(expected)


def test_a_later_field_is_of_the_arguments_as_they_were(h100):
    sizes = np.array([1 << 20])
    answers = h100.predict("all_reduce", 8, sizes)
    sizes[0] = 1 << 30
    assert answers.high_s[0] == pytest.approx(h100.predict("all_reduce", 8, 1 << 20).high_s)


@pytest.mark.parametrize("bad", [0, -1, 1.5, np.nan, 2.0**51])
def test_a_bad_element_is_named(h100, bad):
    sizes = np.full(3000, 1024.0)
    sizes[2500] = bad
    with pytest.raises(flitwise.ArgumentError, match="element 2500"):
        h100.predict("all_reduce", 8, sizes)


def test_what_lies_under_a_mask_is_not_read(h100):
    masked = np.ma.masked_equal([[8, 16], [16, 8]], 16)
    for ask in (
        lambda: h100.predict("all_reduce", 8, masked),
        lambda: h100.predict("all_reduce", 8, 1e6, stride=masked[0, 1]),
        lambda: h100.group("alltoall", traffic=masked),
        lambda: h100.group("alltoall", accelerators=masked[0]),
    ):
        with pytest.raises(flitwise.ArgumentError, match="masked"):
            ask()
    assert h100.predict("all_reduce", 8, masked[0, :1]).time_s.shape == (1,)


@pytest.mark.parametrize("ops", [["p2p", "p2p"], ["reduce", "scatter"], ["gather", "reduce"]])
def test_words_of_any_width_tell_groups_apart(h100, ops):
    expected = [h100.predict(op, 16, 1 << 20).time_s for op in ops]
    assert h100.predict(ops * 100, 16, 1 << 20).time_s.tolist() == expected * 100
