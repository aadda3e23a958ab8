"""read_timings() and check() give what `calibrate` does, and leave the process alone."""

import csv
import dataclasses
import json
import pickle
import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import flitwise

LOGS = Path(__file__).parents[1] / "calibrate" / "logs"


@pytest.fixture
def sweep(tmp_path, h100):
    """Writes an all-reduce on two nodes of dgx-h100, with some NICs."""

    def write(nics):
        system = h100.derive({"network.nics": nics})
        path = tmp_path / f"{nics}.csv"
        rows = [
            f"all_reduce,16,2,{1 << n},{system.predict('all_reduce', 16, 1 << n).time_s * 1e6}\n"
            for n in range(10, 34)
        ]
        path.write_text("op,ranks,nodes,bytes,time_us\n" + "".join(rows))
        return path

    return write


def test_rows_are_those_of_the_command(run):
    paths = [LOGS / "nccl_tests.json", LOGS / "nvbandwidth.json"]
    rows = list(csv.DictReader(run("calibrate", "import", *paths).stdout.splitlines()))
    timings = flitwise.read_timings(paths)
    assert len(timings) == len(rows) == 6
    for timing, row in zip(timings, rows, strict=True):
        cells = {**vars(timing), **timing.options}
        assert float(row.pop("time_us")) == timing.time_us
        assert {name: "" if cells.get(name) is None else str(cells[name]) for name in row} == row


def test_a_row_can_be_predicted(tmp_path):
    path = tmp_path / "torus.csv"
    path.write_text("op,ranks,bytes,time_us,slice,twisted\nall_reduce,128,1MiB,80,4x4x8,true\n")
    (row,) = flitwise.read_timings(tmp_path)
    assert (row.time_s, row.options) == (80e-6, {"slice": (4, 4, 8), "twisted": True})
    assert flitwise.System("tpu-v5p").predict(row.op, row.ranks, row.bytes, **row.options).time_s
    assert {pickle.loads(pickle.dumps(row))} == {row}


def test_faults_become_exceptions_and_warnings(capfd):
    with pytest.raises(flitwise.NotFoundError, match="No such file"):
        flitwise.read_timings("-")
    with pytest.raises(flitwise.InputError, match=r"(?s)ds_bench.*--nodes.*all_reduce_bench"):
        flitwise.read_timings([LOGS / "ds_bench.txt", LOGS / "all_reduce_bench.txt"])
    assert flitwise.read_timings(LOGS / "all_reduce_bench.txt", nodes=2)[0].nodes == 2
    with pytest.warns(flitwise.InputWarning, match="failed validation"):
        flitwise.read_timings(LOGS / "rccl_tests.json")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("nics", "status"), [(8, 0), (2, 1)])
def test_the_verdict_is_that_of_the_command(run, sweep, nics, status):
    words = ["calibrate", "check", "--system", "dgx-h100", "--format", "json", sweep(nics)]
    expected = json.loads(run(*words, status=status).stdout)
    result = json.loads(json.dumps(dataclasses.asdict(flitwise.check(sweep(nics), "dgx-h100"))))
    assert {key: result.get(key) for key in expected} == expected


def test_the_system_is_worked_out_from_the_log(run):
    words = ["calibrate", "check", "--format", "json", LOGS / "nccl_tests.txt"]
    result = flitwise.check(LOGS / "nccl_tests.txt")
    expected = json.loads(run(*words, status=int(result.verdict == "degraded")).stdout)
    assert (result.system, str(result)) == (expected["system"], expected["headline"])


def test_overrides_change_what_is_expected(sweep, h100):
    assert flitwise.check(sweep(2), h100).causes
    assert flitwise.check(sweep(2), h100, overrides={"network.nics": 2}).verdict == "healthy"


def test_threads_keep_their_own_errors():
    def failure(name):
        with pytest.raises(flitwise.InputError) as caught:
            flitwise.read_timings([LOGS / name] * 20)
        return {line.split(":")[0] for line in str(caught.value).splitlines()}

    names = ["ds_bench.txt", "all_reduce_bench.txt"] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(failure, names)) == [{str(LOGS / name)} for name in names]


def test_running_out_of_memory_is_an_exception(run):
    script = f"""
import flitwise, resource
used = int(open("/proc/self/statm").read().split()[0]) * {resource.getpagesize()}
resource.setrlimit(resource.RLIMIT_AS, (used + 200_000, -1))
try:
    flitwise.read_timings({str(LOGS / "nccl_tests.txt")!r})
except MemoryError:
    print("caught")
"""
    assert run(sys.executable, "-c", script).stdout == "caught\n"


def test_a_decimal_comma_in_the_locale_changes_nothing(run):
    script = f"""
import flitwise, locale
locale.setlocale(locale.LC_NUMERIC, "comma")
print(flitwise.read_timings({str(LOGS / "nccl_tests.json")!r})[1].time_us, locale.str(0.5))
"""
    with_locale = LOGS.parents[1] / "library" / "with_comma_locale.sh"
    assert run("bash", with_locale, sys.executable, "-c", script).stdout == "160.5 0,5\n"
