"""The pages of --report, read as a browser would."""

import math
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "<script>a()</script><img src=x onerror='b()'>&amp;"
PREDICT = ["flitwise", "predict", "--op", "all_reduce", "--ranks", "64"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        source = path.read_text()
        self.text = ""
        self.feed(source)
        self.charts = [ElementTree.fromstring(s) for s in re.findall("<svg.*?</svg>", source, re.S)]
        assert self.charts
        assert not re.search(r"\b(nan|inf)\b", source)

    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "img", "link", "iframe", "a")
        assert not [name for name, _ in attributes if name in ("src", "href") or name[:2] == "on"]

    def handle_data(self, text):
        self.text += text

    def chart(self, words):
        return next(chart for chart in self.charts if words in chart.get("aria-label"))


@pytest.fixture
def page_of(run, tmp_path):
    def write_page(*words, **options):
        run(*words, "--report", "page.html", **options)
        return Page(tmp_path / "page.html")

    return write_page


def labels(chart):
    return {text.text: text for text in chart.iter(f"{SVG}text")}


def timings(system, run_name="night", slowdown=1.1):
    rows = ["run,system,op,ranks,bytes,time_us"]
    for size in (4**power for power in range(3, 17)):
        time_us = system.predict("all_reduce", 16, size).time_s * 1e6 * slowdown
        rows.append(f'"{run_name}",dgx-h100,all_reduce,16,{size},{time_us}')
    return "\n".join(rows)


def test_a_mark_stands_where_the_axes_say(page_of, h100):
    chart = page_of(*PREDICT, "--system", "dgx-h100", "--bytes", "512MiB").chart("Bus bandwidth")
    ticks = labels(chart)
    mark = next(chart.iter(f"{SVG}circle"))
    left, right = (float(ticks[label].get("x")) for label in ("256 MiB", "1 GiB"))
    zero, hundred = (float(ticks[label].get("y")) - 4 for label in ("0", "100 GB/s"))
    assert float(mark.get("cx")) == pytest.approx((left + right) / 2, abs=0.2)
    assert (float(mark.get("cy")) - zero) / (hundred - zero) * 100e9 == pytest.approx(
        h100.predict("all_reduce", 64, "512MiB").bus_bandwidth_bytes_per_s, rel=0.01
    )


def test_the_algorithms_and_the_limiting_tier_are_named(page_of, h100):
    page = page_of(*PREDICT, "--system", "dgx-h100", "--bytes", "1GiB")
    small = h100.predict("all_reduce", 64, 1024)
    assert f"{small.algorithm} {small.protocol}" in labels(page.chart("Bus bandwidth"))
    lines = list(labels(page.chart("tier")))
    limit = next(i for i, line in enumerate(lines) if line.startswith("the limit"))
    assert lines[limit - 2].startswith(h100.predict("all_reduce", 64, "1GiB").limiting_tier)


@pytest.mark.parametrize(
    "flags",
    [
        "--system dgx-h100 --ranks 1 --bytes 1",
        "--system dgx-h100 --ranks 8 --bytes 1024TiB",
        "--system dgx-h100 --ranks 8 --min-bytes 1 --max-bytes 2",
        "--system tpu-v5p --system dgx-h100 --ranks 64 --format json",
    ],
)
def test_any_question_has_a_page_and_prints_the_same(page_of, run, flags):
    words = ["flitwise", "predict", "--op", "all_reduce", *flags.split()]
    assert page_of(*words).chart("Time") is not None
    assert run(*words, "--report", "page.html").stdout == run(*words).stdout


@pytest.mark.parametrize("command", ["flitwise validate", "flitwise predict --batch"])
def test_each_timing_is_drawn_and_its_names_stay_text(page_of, h100, command):
    page = page_of(*command.split(), "-", stdin=timings(h100, MARKUP))
    assert MARKUP in page.text
    chart = page.chart("Measured over predicted")
    heights = [float(tip.find(f"{SVG}circle").get("cy")) for tip in chart.iter(f"{SVG}g")]
    one, more = (float(labels(chart)[label].get("y")) - 4 for label in ("1 x", "1.1 x"))
    assert [math.pow(1.1, (y - one) / (more - one)) for y in heights] == pytest.approx(
        [1.1] * 14, rel=0.001
    )


def test_a_file_name_stays_text(page_of, tmp_path):
    name = MARKUP.replace("/", "") + ".yaml"
    (tmp_path / name).write_text("format: 1\nextends: dgx-h100\n")
    assert name in page_of(*PREDICT, "--system", name).text


def test_a_forgotten_page_name_costs_no_input(run, tmp_path, h100):
    (tmp_path / "a.csv").write_text(timings(h100))
    assert ".html" in run("flitwise", "validate", "--report", "a.csv", "a.csv", status=2).stderr
    assert (tmp_path / "a.csv").read_text() == timings(h100)


def test_a_folder_that_is_not_there_is_refused_first(run):
    done = run(*PREDICT, "--system", "dgx-h100", "--report", "no/page.html", status=2)
    assert "cannot write no/page.html" in done.stderr
    assert not done.stdout


def test_a_layouts_parts_add_up_to_its_step(page_of, h100, config_path):
    job = ["--model", config_path, "--gpus=64", "--global-batch=64", "--seq=8192", "--top=5"]
    page = page_of("flitwise", "plan", "--system=dgx-h100", *job)
    widths = {}
    for tip in page.chart("step").iter(f"{SVG}g"):
        part = tip.find(f"{SVG}rect")
        widths[part.get("y")] = widths.get(part.get("y"), 0) + float(part.get("width"))
    plan = h100.plan(config_path, gpus=64, global_batch=64, seq=8192)
    scales = [width / row.step_s for width, row in zip(widths.values(), plan[:5], strict=True)]
    assert scales == pytest.approx([scales[0]] * 5, rel=0.005)


def test_each_deployment_trades_speed_for_throughput(page_of, config_path):
    service = ["--model", config_path, "--gpus=4", "--input-tokens=1k", "--output-tokens=500"]
    page = page_of("flitwise", "serve", "--system=dgx-h100", *service, "--top=3")
    lines = list(page.chart("Throughput for each GPU").iter(f"{SVG}polyline"))
    assert len(lines) == 3
    for line in lines:
        points = [tuple(map(float, point.split(","))) for point in line.get("points").split()]
        assert len(points) > 5
        assert points == sorted(points, reverse=True)  # leftwards, to fewer tokens for each user
        assert points[-1][1] < points[0][1]  # and upwards


def test_a_check_shows_its_verdict_and_causes(page_of, h100):
    slow = timings(h100, MARKUP, slowdown=5)
    page = page_of("calibrate", "check", "--system=dgx-h100", "-", stdin=slow, status=1)
    for words in ("Verdict: degraded", "Likely causes", MARKUP):
        assert words in page.text


def test_a_fit_is_drawn_through_its_timings(page_of, h100):
    words = ["calibrate", "fit", "--base=dgx-h100", "--output=ours.yaml", "-"]
    chart = page_of(*words, stdin=timings(h100, slowdown=1.3)).chart("Bus bandwidth")
    measured = [float(circle.get("cy")) for circle in chart.findall(f"{SVG}g/{SVG}circle")]
    before, after = (
        [float(point.split(",")[1]) for point in line.get("points").split()]
        for line in chart.iter(f"{SVG}polyline")
    )
    assert math.dist(after, measured) < math.dist(before, measured) / 3


def test_a_sample_of_many_timings_keeps_every_size(page_of, h100):
    header, *rows = timings(h100, "RUN").splitlines()
    runs = [row.replace("RUN", f"run{run}") for run in range(800) for row in rows]
    page = page_of("flitwise", "validate", "-", stdin="\n".join([header, *runs]))
    assert "One timing in 2 is drawn" in page.text
    dots = page.chart("Measured over predicted").findall(f"{SVG}g/{SVG}circle")
    assert (len(dots), len({dot.get("cx") for dot in dots})) == (len(runs) / 2, len(rows))


def test_a_links_timings_are_not_outside_an_interval_that_it_lacks(page_of):
    rows = [f"p2p,2,2,verbs,{2**power},{2 + 2**power / 48e3}" for power in range(10, 24)]
    stdin = "\n".join(["op,ranks,nodes,layer,bytes,time_us", *rows])
    page = page_of("calibrate", "check", "--system=dgx-h100", "-", stdin=stdin)
    chart = page.chart("Measured over predicted")
    assert "has no interval" in labels(chart)
    key = chart.findall(f"{SVG}circle")[-1].get("fill")
    assert {dot.get("fill") for dot in chart.findall(f"{SVG}g/{SVG}circle")} == {key}
    assert "80% interval" not in labels(page.chart("Bus bandwidth"))


def test_a_batch_counts_the_rows_that_it_does_not_draw(page_of, h100):
    stdin = timings(h100) + "\nnight,nonesuch,all_reduce,16,8,20\n"
    page = page_of("flitwise", "predict", "--batch", "-", stdin=stdin, status=2)
    assert "1 row could not be predicted" in page.text


def test_a_plan_says_when_nothing_fits(page_of, config_path):
    job = ["--model", config_path, "--gpus=1", "--global-batch=1", "--seq=8192"]
    assert "Nothing fits" in page_of("flitwise", "plan", "--system=dgx-h100", *job).text


def test_many_systems_are_told_apart(page_of, tmp_path):
    names = [f"{number}.yaml" for number in range(12)]
    for name in names:
        (tmp_path / name).write_text("format: 1\nextends: dgx-h100\n")
    chart = page_of(*PREDICT, *(f"--system={name}" for name in names)).chart("Time")
    lines = chart.iter(f"{SVG}polyline")
    assert len({(line.get("stroke"), line.get("stroke-dasharray")) for line in lines}) == 12
    assert [text.text for text in chart.findall(f"{SVG}text[@text-anchor='end']")][-12:] == names


def test_wide_characters_get_their_room(page_of, tmp_path):
    name = "東" * 12 + ".yaml"
    (tmp_path / name).write_text("format: 1\nextends: dgx-h100\n")
    texts = page_of(*PREDICT, "--system", name).chart("Time").findall(f"{SVG}text")
    x = {text.text: float(text.get("x")) for text in texts}
    assert x["80% interval"] - x[name] > 12 * 12 + 5 * 6 + 24


def test_a_command_wraps_between_words_and_a_chart_scrolls(page_of, tmp_path):
    page = page_of(*PREDICT, "--system", "dgx-h100")
    assert " ".join(PREDICT) in page.text
    assert "<span>--ranks</span>" in (tmp_path / "page.html").read_text()
    assert page.chart("Time").get("style") == "min-width: 720px"


@pytest.mark.parametrize("victim", ["config.json", "ours.yaml", "timings.csv"])
def test_a_report_never_replaces_an_input(run, tmp_path, config_path, victim):
    (tmp_path / "ours.yaml").write_text("format: 1\nextends: dgx-h100\n")
    (tmp_path / "timings.csv").write_text("op,ranks,bytes,time_us\nall_reduce,8,1G,4000\n")
    (tmp_path / "page.html").symlink_to(victim)
    before = (tmp_path / victim).read_text()
    command = {
        "config.json": "plan --model . --gpus 8 --global-batch 8 --seq 1024",
        "ours.yaml": "predict --op all_reduce --ranks 8",
        "timings.csv": "validate timings.csv",
    }[victim]
    words = [*command.split(), "--system", "ours.yaml", "--report", "page.html"]
    assert "is an input" in run("flitwise", *words, status=2).stderr
    assert (tmp_path / victim).read_text() == before


def test_a_list_of_gpu_counts_is_plotted(page_of, config_path):
    job = ["--model", config_path, "--gpus=64,128", "--global-batch=128", "--seq=8192"]
    page = page_of("flitwise", "plan", "--system=dgx-h100", *job, "--train-tokens=1T", "--price=2")
    for title in ("Scaling efficiency", "Days to train", "Cost"):
        (line,) = page.chart(title).iter(f"{SVG}polyline")
        assert len(line.get("points").split()) == 2


def test_a_recipe_keeps_its_lines(page_of, h100, config_path):
    job = ["--model", config_path, "--gpus=8", "--global-batch=8", "--seq=1024"]
    page = page_of("flitwise", "plan", "--system=dgx-h100", *job, "--framework=torchtitan")
    best = h100.plan(config_path, gpus=8, global_batch=8, seq=1024, framework="torchtitan")[0]
    assert "\n" in best.settings
    assert best.settings in page.text


def test_a_plans_table_leaves_the_parts_of_a_step_to_the_bars(page_of, config_path):
    job = ["--model", config_path, "--gpus=8", "--global-batch=8", "--seq=1024"]
    page = page_of("flitwise", "plan", "--system=dgx-h100", *job)
    assert "The bars split a step" in page.text
    assert "compute %" not in page.text
