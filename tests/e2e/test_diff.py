"""Comparing saved reports."""

import copy
import json

import pytest


@pytest.fixture
def good(box, sample_bundle, stand_in_driver, cuda12):
    """The report of a machine whose GPU was proven."""
    flags = ("--bundle", sample_bundle, "--search", cuda12)
    return dict(box.validate(*flags, env={"LD_LIBRARY_PATH": stand_in_driver}))


def changed(report, change):
    report = copy.deepcopy(report)
    change(report)
    return report


def copy_check(report):
    return next(check for check in report["kits"][0]["checks"] if check["name"] == "copy")


def with_rate(report, rate):
    return changed(report, lambda one: copy_check(one).update(rate=rate))


def diff(box, *reports, flags=(), status=1):
    names = [box.write(f"{index}.json", report).name for index, report in enumerate(reports)]
    return box.kitprobe("diff", *names, *flags, status=status)


def parts_of(group):
    return {one["part"]: (one["usual"], one["found"]) for one in group["differences"]}


def elsewhere(value, key=""):
    """The same machine with other paths, times and identifiers, and with every list backwards."""
    if isinstance(value, dict):
        return {name: elsewhere(item, name) for name, item in reversed(value.items())}
    if isinstance(value, list):
        return [elsewhere(item) for item in reversed(value)]
    if key in ("root", "nvcc", "path", "file", "library", "uuid", "fingerprint", "evidence") and value:
        return "/mnt/other" + value
    return value + 7 if key == "seconds" else value


def test_order_times_paths_and_a_second_copy_do_not_count(box, good):
    twice = changed(good, lambda one: one["toolkits"].append(one["toolkits"][0]))
    assert len(diff(box, good, elsewhere(good), twice, status=0)["groups"]) == 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_report_that_powershell_saved_is_read(box, good, encoding):
    good["gpus"][0]["name"] = "Größe"
    saved = json.dumps(good, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    diff(box, good, saved, status=0)


TORCH = {"name": "torch", "version": "2.5.1", "cuda": "12.4"}
CHANGES = {
    "an older driver": ("driver", lambda one: one["driver"].update(version="550.54")),
    "a compatibility library": ("driver", lambda one: one["driver"].update(cuda_version="13.2")),
    "one more GPU": ("gpu", lambda one: one["gpus"].append(one["gpus"][0])),
    "a hidden GPU": ("gpu", lambda one: one["gpus"][0].update(ordinal=None)),
    "less memory": ("gpu", lambda one: one["gpus"][0].update(memory_bytes=40 << 30)),
    "another verdict": ("kit cuda12.4-gcc8", lambda one: one["kits"][0].update(verdict="built")),
    "a partial proof": ("kit cuda12.4-gcc8", lambda one: one["kits"][0].update(partial=True)),
    "a failed check": ("checks of cuda12.4-gcc8", lambda one: copy_check(one).update(status="failed")),
    "a check that did not apply": ("checks of cuda12.4-gcc8", lambda one: copy_check(one).update(status="skipped")),
    "a warning": ("findings", lambda one: one["findings"].append({"code": "bandwidth-low", "severity": "warning"})),
    "a framework": ("torch", lambda one: one.update(frameworks=[TORCH])),
    "another bundle": ("bundle", lambda one: one["bundle"].update(level="quick")),
}


def test_each_change_of_meaning_is_named_alone(box, good):
    groups = diff(box, good, good, *(changed(good, change) for _, change in CHANGES.values()))["groups"]
    named = {name: list(parts_of(group)) for name, group in zip(CHANGES, groups[1:], strict=True)}
    assert named == {name: [part] for name, (part, _) in CHANGES.items()}


def test_a_rate_counts_only_beyond_its_noise(box, good):
    diff(box, good, with_rate(good, 2400), status=0)
    slow = diff(box, good, with_rate(good, 2000))["groups"][1]
    assert parts_of(slow) == {"rate of copy": ("2600.0 GB/s", "2000.0 GB/s")}
    diff(box, with_rate(good, 2000), good)
    diff(box, good, with_rate(good, 2000), flags=("--tolerance", "25"), status=0)


def test_a_latency_is_no_rate(box, good):
    latencies = [changed(good, lambda one, time=time: copy_check(one).update(rate=time, unit="us")) for time in (2, 9)]
    diff(box, *latencies, status=0)


def test_a_rate_is_held_against_gpus_of_its_own_model(box, good):
    other = changed(with_rate(good, 300), lambda one: one["gpus"][0].update(name="T4"))
    assert list(parts_of(diff(box, good, good, other)["groups"][1])) == ["gpu"]


def test_a_fleet_is_grouped_with_the_commonest_first(box, good):
    old = changed(good, CHANGES["an older driver"][1])
    for number in range(40):
        report = old if number in (0, 7) else with_rate(good, 1300 if number == 9 else 2550 + 3 * number)
        box.write(f"fleet/runner-{number:02}.json", report)
    report = box.kitprobe("diff", "fleet", status=1)
    usual, drivers, slow = report["groups"]
    assert len(usual["reports"]) == 37 and not usual["differences"] and "3 of 40" in report.says("reports-differ")
    assert drivers["reports"] == ["fleet/runner-00.json", "fleet/runner-07.json"]
    assert list(parts_of(drivers)) == ["driver"] and list(parts_of(slow)) == ["rate of copy"]
    assert "550.54" in box.text("diff", "fleet", status=1).stdout


def test_machines_that_are_broken_alike_get_a_warning(box):
    failed = dict(box.validate("--cuda", "none", "--compiler", "gcc@3", status=3))
    assert "gcc@3" in diff(box, failed, failed, status=0).says("requirement-unmet")


def test_what_is_no_report_of_a_machine_is_refused_by_its_name(box, good):
    of_diff = dict(diff(box, good, good, status=0))
    whole = json.dumps(good)
    for text in ("", "[]", "{}", whole[:-40], "Building\n" + whole, "[" * 100_000, {**good, "schema": 2}, of_diff):
        assert "1.json" in diff(box, good, text, status=2).says("file-invalid")


def test_too_few_reports_an_absent_one_or_an_empty_folder_are_bad_usage(box, good):
    diff(box, good, good, status=0)
    (box.project / "empty").mkdir()
    for words in (["0.json"], ["0.json", "gone.json"], ["0.json", "1.json", "empty"]):
        box.kitprobe("diff", *words, status=2)
