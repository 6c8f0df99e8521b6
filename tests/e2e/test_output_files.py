"""A flag that names an output replaces only an earlier output of its kind."""

import pytest
from sandbox import BINARY, CPU, UNPROVED, USER_PRESETS

QUICK = (*CPU, UNPROVED)


def test_a_wildcard_behind_html_costs_no_report(box):
    """The shell makes the first report the flag's value."""
    report = box.text("scan", "--json").stdout
    for name in "abc":
        box.write(f"reports/{name}.json", report)
    before = box.files()
    assert "a.json" in box.run("sh", "-c", '"$0" diff --html reports/*.json', BINARY, status=2).stderr
    assert box.files() == before


@pytest.mark.parametrize("flag", ["--junit", "--html"])
@pytest.mark.parametrize(
    "text",
    ['{"version": 3}', "<!doctype html>\n<title>mine</title>", '<?xml version="1.0"?>\n<testsuite name="mine"/>'],
)
def test_a_file_of_the_users_is_refused_before_anything_is_done(box, flag, text):
    (box.project / "link").symlink_to(box.write("mine", text))
    for name in ("mine", "link"):
        assert name in box.refused("usage", *QUICK, flag, name)


def test_presets_that_the_same_run_wrote_are_not_replaced_by_its_report(box):
    assert box.setup(*QUICK, "--junit", USER_PRESETS, status=2).errors == {"usage"}
    assert "kitprobe" in box.listed()


@pytest.mark.parametrize("flag, other", [("--junit", "--html"), ("--html", "--junit")])
def test_an_empty_file_or_an_earlier_report_is_replaced_but_not_one_of_the_other_kind(box, flag, other):
    file = box.write("report", "")
    box.kitprobe("scan", flag, file)
    of_scan = file.read_text()
    box.kitprobe("kits", "--cuda", "1.0", flag, file, status=3)
    of_kits = file.read_text()
    assert of_scan and of_kits != of_scan
    assert len(box.kitprobe("scan", other, file, flag, "second", status=2)["findings"]) == 1
    assert file.read_text() == of_kits
    assert "is not replaced" in (box.project / "second").read_text()


def test_a_report_to_standard_output_is_added_to_the_log_behind_it(box):
    log = box.write("log", "earlier\n")
    box.run("sh", "-c", '"$0" scan -q --junit /dev/stdout >>log', BINARY)
    assert log.read_text().startswith("earlier\n<?xml")


def test_labels_do_not_replace_another_file_that_kitprobe_wrote(box):
    box.setup(*QUICK)
    before = box.files()
    for file in (box.project / ".kitprobe").iterdir():
        words = ("timeout", 20, BINARY, "serve", "--socket", box.directory / "socket", "--labels", file)
        assert "--labels" in box.run(*words, status=2).stderr
    assert box.files() == before
