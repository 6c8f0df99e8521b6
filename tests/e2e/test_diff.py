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


def test_what_is_no_report_of_a_machine_is_a_group_of_its_own(box, good):
    of_diff = dict(diff(box, good, good, status=0))
    whole = json.dumps(good)
    texts = ("", "[]", "{}", whole[:-40], "Building\n" + whole, "[" * 100_000, b"\0" * 99, b"\xff\xfe", b"\xe9" * 9)
    for text in (*texts, {**good, "schema": 2}, of_diff):
        report = diff(box, good, text, status=2)
        assert "1.json" in report.says("file-invalid") and "reports-differ" not in report.codes
        assert [(one["reports"], one["broken"]) for one in report["groups"]] == [
            (["0.json"], False),
            (["1.json"], True),
        ]


def test_broken_files_are_never_the_usual_and_the_rest_are_still_compared(box, good):
    old = changed(good, CHANGES["an older driver"][1])
    report = diff(box, "", "\n", "", "{", good, old, good, status=2)
    groups = [(len(one["reports"]), one["broken"]) for one in report["groups"]]
    assert groups == [(2, False), (1, False), (1, True), (3, True)] and "1 of 3" in report.says("reports-differ")

    assert diff(box, "", "", status=2)["groups"][0]["broken"]
    text = box.text("diff", "0.json", "1.json", "--html", "page.html", status=2).stdout
    page = (box.project / "page.html").read_text()
    assert "empty" in text and "alike" not in text and "2 broken reports" in page and '<header class="bad"' in page


def test_a_file_that_cannot_be_read_does_not_stop_the_rest(box, good):
    box.write("fleet/good.json", good)
    box.write("fleet/directory.json/file", "")
    assert [one["broken"] for one in box.kitprobe("diff", "fleet", status=2)["groups"]] == [False, True]


def node(good, name):
    """A machine with four of that GPU, and identifiers of its own. CUDA numbers the GPUs backwards."""
    report = copy.deepcopy(good) | {"host_name": name, "time": sum(name.encode())}
    report["gpus"] = [
        good["gpus"][0]
        | {"uuid": f"GPU-{name}-{at}", "index": at, "ordinal": 3 - at, "pci_address": f"000{len(name)}:3{at}:00.0"}
        for at in range(4)
    ]
    checks = report["kits"][0]["checks"]
    checks[:] = [one | {"gpu": at} for one in checks if "gpu" in one for at in range(4)]
    return report


def copy_on(report, index):
    return next(one for one in report["kits"][0]["checks"] if (one["name"], one["gpu"]) == ("copy", 3 - index))


def ecc_error(report, index):
    uuid = report["gpus"][index]["uuid"]
    report["findings"].append({"code": "gpu-ecc-errors", "severity": "error", "message": uuid, "gpus": [uuid]})


OF_ONE_GPU = {
    "T4, ": lambda one, index: one["gpus"][index].update(name="T4") or copy_on(one, index).update(rate=250),
    "hidden": lambda one, index: one["gpus"][index].update(ordinal=None),
    "copy at 1300.0 GB/s": lambda one, index: copy_on(one, index).update(rate=1300),
    "copy failed": lambda one, index: copy_on(one, index).update(status="failed"),
    "gpu-ecc-errors": ecc_error,
}


def faulty(good, name, fault, index):
    return changed(node(good, name), lambda one: OF_ONE_GPU[fault](one, index))


def named_gpus(group):
    return [(one["report"], one["host_name"], one["index"], one["uuid"], one["pci_address"]) for one in group["gpus"]]


def test_what_only_identifies_a_machine_does_not_count(box, good):
    older = node(good, "old")
    del older["host_name"], older["time"]
    for gpu in older["gpus"]:
        del gpu["index"], gpu["pci_address"]
    diff(box, node(good, "a"), node(good, "bb"), older, status=0)
    assert not diff(box, *(faulty(good, "n" * at, "gpu-ecc-errors", at) for at in (1, 2)), status=0)["groups"][0][
        "gpus"
    ]


@pytest.mark.parametrize("fault", OF_ONE_GPU)
def test_the_odd_gpus_are_named_and_no_others(box, good, fault):
    healthy = [node(good, name) for name in "abc"]
    usual, odd = diff(box, *healthy, faulty(good, "<d>", fault, 1), faulty(good, "e", fault, 3))["groups"]
    assert not usual["gpus"] and all(fault in reason for one in odd["gpus"] for reason in one["reasons"])
    assert named_gpus(odd) == [
        ("3.json", "<d>", 1, "GPU-<d>-1", "0003:31:00.0"),
        ("4.json", "e", 3, "GPU-e-3", "0001:33:00.0"),
    ]
    label = "GPU 3 of e (4.json, GPU-e-3, 0001:33:00.0)"
    assert label in box.text("diff", ".", "--html", "page.html", status=1).stdout.replace("./", "")
    page = (box.project / "page.html").read_text()
    assert label in page.replace("./", "") and "<d>" not in page


def test_of_two_machines_the_faulty_gpu_is_named_whichever_comes_first(box, good):
    first, second = diff(box, faulty(good, "a", "copy failed", 2), node(good, "b"))["groups"]
    assert [one["uuid"] for one in first["gpus"]] == ["GPU-a-2"] and not second["gpus"]


def test_a_slow_gpu_is_not_hidden_by_a_slower_model_beside_it(box, good):
    mixed = [faulty(good, name, "T4, ", 0) for name in "abc"]
    copy_on(mixed[2], 1).update(rate=1300)
    assert [one["uuid"] for one in diff(box, *mixed)["groups"][1]["gpus"]] == ["GPU-c-1"]


def test_a_check_is_not_put_down_to_another_vendors_gpu_of_the_same_number(box, good):
    def with_radeon(report):
        report["gpus"].insert(0, {"name": "Radeon", "vendor": "amd", "uuid": "radeon", "ordinal": 0})
        report["vendor_drivers"] = [{"vendor": "amd", "version": "6.8"}]

    reports = [changed(one, with_radeon) for one in (node(good, "a"), faulty(good, "b", "copy failed", 3))]
    assert [one["uuid"] for one in diff(box, *reports)["groups"][1]["gpus"]] == ["GPU-b-3"]


def test_jetpack_and_l4t_count_where_both_reports_have_them(box, good):
    new, old = (good | {"system": {"jetpack": one, "l4t": other}} for one, other in (("6.2", "36.4"), ("6.0", "36.3")))
    silent = {key: value for key, value in good.items() if key != "system"}
    diff(box, silent, new, good | {"system": {"jetpack": None, "l4t": "36.4"}}, status=0)
    usual, odd = diff(box, silent, old, new, new)["groups"]
    assert usual["reports"] == ["0.json", "2.json", "3.json"]
    assert parts_of(odd) == {"jetpack": ("6.2", "6.0"), "l4t": ("36.4", "36.3")}


def test_too_few_reports_an_absent_one_or_an_empty_directory_are_bad_usage(box, good):
    diff(box, good, good, status=0)
    (box.project / "empty").mkdir()
    for words in (["0.json"], ["0.json", "gone.json"], ["0.json", "1.json", "empty"]):
        box.kitprobe("diff", *words, status=2)
