"""Opening, changing and pickling systems."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

import flitwise


def answers(system):
    """A few predictions, with the message of each that the system refuses."""
    results = []
    for op, ranks, size in [("all_reduce", 2, 8), ("all_gather", 8, 1e9), ("alltoall", 128, 1e7)]:
        try:
            results.append(system.predict(op, ranks, size))
        except flitwise.PlacementError as refusal:
            results.append(str(refusal))
    return results


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(flitwise.NotFoundError, match="dgx-h100"):
        flitwise.System("dgx-h10O")


def test_a_path_object_is_never_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dgx-h100").write_text("format: 1\nextends: dgx-a100\nname: ours\n")
    assert flitwise.System(Path("dgx-h100")).name == "ours"


def test_overrides_leave_their_base_alone(h100):
    faster = h100.derive({"network.link.rate": "800 Gb/s"})
    assert faster.tiers[-1].link.line_rate_bytes_per_s == 100e9
    assert h100.tiers[-1].link.line_rate_bytes_per_s == 50e9
    assert faster.parameter("network.link.rate").origin == "override"
    assert answers(flitwise.System("dgx-h100", {"network.link.rate": "800 Gb/s"})) == answers(
        faster
    )


def test_a_rate_needs_its_unit(h100):
    with pytest.raises(flitwise.DescriptionError, match="unit"):
        h100.derive({"network.link.rate": 400})


@pytest.mark.parametrize("name", flitwise.systems())
def test_a_pickle_gives_the_same_answers(name):
    system = flitwise.System(name)
    assert answers(pickle.loads(pickle.dumps(system))) == answers(system)


@pytest.mark.parametrize(
    "steps",
    [
        [{"network.nics": 4}],
        [{"network.link": "ib-hdr"}],
        [{"network.link.rate": "100 Gb/s"}, {"network.link.lanes": 2}],
        [{"name": 'a "b": \\ é \U0001f680'}],
    ],
)
def test_a_pickle_keeps_overrides(h100, steps):
    system = h100
    for overrides in steps:
        system = system.derive(overrides)
    copy = pickle.loads(pickle.dumps(system))
    assert (copy.name, copy.tiers, answers(copy)) == (system.name, system.tiers, answers(system))


def test_a_pickle_does_not_bring_back_timings_that_a_summary_replaced(h100):
    system = h100.derive({"evidence.ranks": 16})
    for each in system, pickle.loads(pickle.dumps(system)):
        nearest = each.group("all_reduce", ranks=64).nearest_evidence("1GiB")
        assert nearest.startswith("the nearest timings are of all_reduce on up to 16 ranks")


def test_a_worker_needs_no_file(tmp_path):
    path = tmp_path / "ours.yaml"
    path.write_text("format: 1\nextends: dgx-h100\ntiers.network.nics: 2\n")
    system = flitwise.System(path)
    group = system.group("all_reduce", accelerators=range(0, 32, 2))
    path.unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(system.predict, "reduce", 16, 1e9).result() == system.predict(
            "reduce", 16, 1e9
        )
        many = pool.submit(group.predict, [1e6, 1e9]).result()
        assert many.high_s[1] == group.predict(1e9).high_s
        with pytest.raises(flitwise.ArgumentError, match="bytes"):
            pool.submit(group.predict, 0).result()


class PricedSystem(flitwise.System):
    price = 0


def test_a_pickle_keeps_a_subclass_and_its_attributes():
    system = PricedSystem("dgx-h100")
    system.price = 3
    copy = pickle.loads(pickle.dumps(system))
    assert (type(copy), copy.price) == (PricedSystem, 3)


def test_an_override_may_be_a_list_or_none(h100):
    assert h100.derive({"algorithms": ["tree"]}).predict("all_reduce", 64, 1e9).algorithm == "tree"
    assert flitwise.System("tpu-v4", {"ici.shape": (4, 4, 8)}).tiers[0].accelerators == 128
    assert [tier.name for tier in h100.derive({"network": None}).tiers] == ["nvlink"]


def test_a_group_says_which_timings_are_nearest(h100):
    group = h100.group("all_reduce", ranks=8)
    assert group.nearest_evidence("1MiB").startswith("all_reduce was timed on")
    assert group.nearest_evidence(shard_bytes=1 << 45).startswith("the nearest timings are of")
    with pytest.raises(flitwise.ArgumentError):
        group.nearest_evidence(0)


def test_a_key_that_changes_nothing_draws_a_warning():
    with pytest.warns(flitwise.UnusedKeyWarning, match="tree.message changes nothing") as caught:
        system = flitwise.System("dgx-h100", {"library.tree.message": "1 us", "network.nics": 4})
    assert [str(warning.message) for warning in caught] == list(system.warnings)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    with pytest.warns(flitwise.UnusedKeyWarning, match="radix"):
        flitwise.System.from_yaml("extends: dgx-h100\nnvlink.link.radix: 8")


@pytest.mark.filterwarnings("error")
def test_a_pickle_keeps_the_migration_and_draws_no_warning():
    released = Path(__file__).parent.parent / "abi/released/0.1/files/calibrations"
    system = flitwise.System(released / "aws-p4d/system.yaml")
    copy = pickle.loads(pickle.dumps(system)).derive({"network.nics": 4})
    for op in ("all_reduce", "sendrecv"):
        assert copy.predict(op, 64, 1024).time_s == system.predict(op, 64, 1024).time_s


def test_the_text_of_a_system_may_be_bytes(h100):
    assert answers(flitwise.System.from_yaml(b"extends: dgx-h100")) == answers(h100)
