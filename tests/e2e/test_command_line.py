"""Flags, exit codes, and what goes to which stream."""

import pytest
from sandbox import CPU, UNPROVED


def test_bare_kitprobe_scans(box):
    assert box.text().stdout == box.text("scan").stdout
    assert "kits" not in box.kitprobe("scan")


@pytest.mark.parametrize("command", ["scan", "kits", "setup", "validate"])
def test_each_command_has_help_with_examples(box, command):
    assert command in box.text("--help").stdout
    assert f"kitprobe {command}" in box.text(command, "--help").stdout.partition("Examples:")[2]


@pytest.mark.parametrize(
    "words",
    [
        "frobnicate",
        "scan --frobnicate",
        "scan nowhere",
        "scan --search nowhere",
        "scan --jobs 0",
        "scan --timeout soon",
        "scan --color sometimes",
        "kits --arch native,80",
        "kits --arch fast",
        "kits --std 16",
        "kits --with nothing",
        "kits --gpu maybe",
        "kits --generator Xcode",
        "kits --cuda >=",
        "setup nowhere",
        "setup -D NOVALUE",
        "setup --cuda none --gpu require",
        "setup --no-validate --gpu require",
        "setup --check --dry-run",
        "setup --no-validate --project",
        "validate --level endless",
        "validate --all --preset x",
    ],
)
def test_bad_usage_exits_2_with_a_report(box, words):
    before = box.files()
    assert box.kitprobe(*words.split(), status=2).errors == {"usage"}
    assert box.files() == before


def test_help_is_also_a_command(box):
    """As in git, cargo and uv."""
    assert box.text("help").stdout == box.text("--help").stdout
    for command in ("setup", "exec"):
        assert sorted(box.text("help", command).stdout.split()) == sorted(box.text(command, "--help").stdout.split())


@pytest.mark.parametrize(
    "words, suggestion",
    [
        ("setpu --cuda 12", "`kitprobe setup`"),
        ("help valdiate", "`kitprobe validate`"),
        ("Kit", "`kitprobe kits`"),
        ("version", "`kitprobe --version`"),
        ("kits --cdua 12", "`--cuda`"),
        ("setup --build_dir=out", "`--build-dir`"),
        ("setup -arch 80", "`--arch`"),
        ("validate --architectures 80", "`--arch`"),
        ("--jsno", "`--json`"),
        ("validate --dry-run", "another command: setup, install."),
    ],
)
def test_a_misspelt_command_or_flag_gets_the_nearest_one(box, words, suggestion):
    assert suggestion in box.kitprobe(*words.split(), status=2).finding("usage")["fix"]


@pytest.mark.parametrize("words", ["frobnicate", "scan --frobnicate", "scan . kist"])
def test_a_word_that_is_near_to_nothing_gets_no_guess(box, words):
    assert box.kitprobe(*words.split(), status=2).finding("usage")["fix"].startswith("See ")


def test_a_usage_message_goes_to_stderr(box):
    done = box.text("kits", "--std", "16", status=2)
    assert done.stdout == ""
    assert "16" in done.stderr


@pytest.mark.parametrize("command", ["kits", "setup", "validate"])
@pytest.mark.parametrize("pin", [("--cuda", "1.0"), (*CPU, "--compiler", "gcc@1"), (*CPU, "--cmake", "./nothing")])
def test_a_pin_that_matches_nothing_exits_3_and_writes_nothing(box, command, pin):
    before = box.files()
    assert box.kitprobe(command, *pin, status=3).errors
    assert box.files() == before


@pytest.mark.parametrize(
    "text, named",
    [
        ('{\n"cuda": "none",\n"cdua": 1}', "line 3"),
        ('{"gpus": {"cuont": 1}}', "cuont"),
        ('{"std": 16}', "std"),
        ('{"cache": []}', "cache"),
        ('{"cuda": "none", "cuda": "12"}', "twice"),
        ("{", "line 1"),
        ("[]", "object"),
        ("", "kitprobe.json"),
    ],
)
def test_a_bad_kitprobe_json_is_refused_with_its_place(box, text, named):
    box.write("kitprobe.json", text)
    assert named in box.refused("file-invalid", UNPROVED)


def test_a_config_file_that_is_not_there_exits_2(box):
    assert box.kitprobe("kits", "--config", "absent.json", status=2).errors == {"file-unreadable"}


def test_scan_holds_the_machine_against_a_config_file(box):
    assert not box.kitprobe("scan", "--config", box.write("met.json", {"cuda": "none"})).errors
    unmet = box.write("unmet.json", {"cuda": "none", "compiler": "gcc@1"})
    assert box.kitprobe("scan", "--config", unmet, status=3).errors == {"requirement-unmet"}


def test_flags_beat_the_file_and_the_file_beats_the_environment(box, gcc8, gcc15):
    box.env["CXX"] = gcc15
    assert box.kitprobe("kits", *CPU).kit["name"] == "cpu-gcc15"
    box.write("kitprobe.json", {"compiler": str(gcc8)})
    assert box.kitprobe("kits", *CPU).kit["name"] == "cpu-gcc8"
    assert box.kitprobe("kits", *CPU, "--compiler", gcc15).kit["name"] == "cpu-gcc15"


def test_colour_is_used_only_when_asked_for_in_a_pipe(box):
    assert "\x1b" not in box.text("scan").stdout
    assert "\x1b[" in box.text("scan", "--color", "always").stdout


def test_quiet_prints_nothing_but_errors(box):
    done = box.text("setup", *CPU, "-q")
    assert done.stdout + done.stderr == ""
    assert "gcc@1" in box.text("setup", *CPU, "--compiler", "gcc@1", "-q", status=3).stderr


def test_setup_tells_a_person_the_verdict_and_the_next_step(box):
    out = box.text("setup", *CPU).stdout
    assert "Built" in out and "Proven" not in out
    assert "Your project was not configured or built" in out
    assert out.endswith("Next: cmake --preset kitprobe && cmake --build --preset kitprobe\n")
