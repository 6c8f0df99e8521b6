"""`kitprobe explain`, on the real logs of tests/faults. The unit tests have their other forms, and the near misses."""

import json
import re
import shlex

import pytest
from sandbox import BINARY, REPOSITORY

LOGS = REPOSITORY / "tests/samples/logs"
# In these files, a line of %% ends a log. The reported ones are rewritten from public reports, and model-labelled.
REPORTED = REPOSITORY / "tests/samples/reported-logs"
HARMLESS = REPOSITORY / "tests/samples/harmless-logs"

# The text of these is that of another cause too, and only their machines tell which it is.
AMONG_CANDIDATES = {
    "driver-not-loaded.start",
    "toolkit-missing.cmake4",
    "toolkit-missing.find-package",
    "toolkit-missing.shell",
}
# Only a machine shows that a toolkit which knows the architecture is installed.
READ_AS = {"toolkit-shadowed": "arch-too-new"}


def logs_in(file):
    return file.read_text().split("\n%%\n")


def findings_of(box, log, status):
    done = box.text("explain", "--elsewhere", "--json", box.write("build.log", log), status=status)
    return json.loads(done.stdout)["findings"]


def piped(box, writer, *flags, status=0):
    command = f"{writer} | " + shlex.join([str(BINARY), "explain", "--json", *flags])
    (finding,) = json.loads(box.run("sh", "-c", command, status=status).stdout)["findings"]
    return finding


def test_each_real_log_gives_its_cause(box):
    logs = sorted(LOGS.glob("*.log"))
    assert logs
    for log in logs:
        code = log.name.split(".")[0]
        done = box.text("explain", "--elsewhere", "--json", log, status=int(code == "not-a-fault"))
        finding = json.loads(done.stdout)["findings"][0]
        assert finding["fix"] and finding["evidence"], log.name
        if log.stem in AMONG_CANDIDATES:
            assert code in re.findall(r"[\w-]+", finding["evidence"].partition("does not rule out")[2]), log.name
        else:
            assert finding["code"] == READ_AS.get(code, code), log.name


def test_each_reported_log_gives_its_cause(box):
    files = sorted(REPORTED.glob("*.txt"))
    assert files
    for file in files:
        for log in logs_in(file):
            assert findings_of(box, log, int(file.stem == "not-a-fault"))[0]["code"] == file.stem, log


@pytest.mark.parametrize("kind", ["success", "mistake"])
def test_a_success_or_a_mistake_of_the_users_raises_no_error(box, kind):
    logs = logs_in(HARMLESS / f"{kind}.txt")
    assert len(logs) > 20
    for log in logs:
        assert {finding["severity"] for finding in findings_of(box, log, 1)} == {"note"}, log


def test_the_noise_of_earlier_steps_does_not_change_a_cause(box):
    noise = "\n".join(logs_in(HARMLESS / "success.txt")) + "\n"
    for name in ("library-missing.cudnn-german", "driver-stub.start", "not-a-fault.syntax-error", "arch-removed.nvcc"):
        code = name.partition(".")[0]
        log = noise + (LOGS / f"{name}.log").read_text()
        assert findings_of(box, log, int(code == "not-a-fault"))[0]["code"] == code


@pytest.mark.parametrize(("encoding", "flags"), [("utf-8", ()), ("utf-16", ("-",))])
def test_a_pipe_is_read_to_its_end(box, encoding, flags):
    log = (LOGS / "host-compiler-too-new.cmake.log").read_text() + "more\n" * 200_000
    box.write("build.log", log.replace("\n", "\r\n").encode(encoding))
    finding = piped(box, "(cat build.log && touch written)", "--elsewhere", *flags)
    assert finding["code"] == "host-compiler-too-new"
    assert (box.project / "written").exists()


def test_a_symptom_is_found_deep_in_a_line_of_50_megabytes(box):
    filler = "head -c 25000000 /dev/zero | tr '\\0' x"
    finding = piped(box, f"({filler}; printf ' CUDA driver is a stub library '; {filler})", "--elsewhere")
    assert finding["code"] == "driver-stub"
    assert "stub library" in finding["evidence"] and len(finding["evidence"]) < 1000


def test_a_log_in_a_code_page_gives_a_valid_report(box):
    made_up = "main.cpp(1): fatal error C1083: 无法打开包括文件: “cudnn.h”: No such file or directory\r\n"
    log = box.write("build.log", made_up.encode("gbk"))
    assert "cudnn.h" in box.kitprobe("explain", "--elsewhere", log).says("library-missing")


def test_an_unknown_error_is_shown_with_the_facts_and_not_guessed_at(box):
    log = "-- The CUDA compiler identification is NVIDIA 12.4.131\nERROR: the flux is not level\nninja: build stopped\n"
    said = box.kitprobe("explain", box.write("build.log", log), status=1).says("cause-unknown")
    assert "the flux is not level" in said and "CUDA 12.4.131, Ninja" in said


def test_a_mistake_in_the_source_is_shown_as_one_and_is_no_error(box):
    log = LOGS / "not-a-fault.syntax-error.log"
    finding = box.kitprobe("explain", log, status=1).finding("not-a-fault")
    assert finding["severity"] == "note" and "looks like a mistake" in finding["message"]
    assert 'expected a ";"' in box.text("explain", log, status=1).stderr


def test_a_log_without_an_error_asks_for_standard_error(box):
    log = box.write("build.log", "[1/2] Building CXX object main.cpp.o\n")
    assert "2>&1" in box.kitprobe("explain", log, status=1).says("cause-unknown")


def test_a_name_is_placed_among_the_releases(box):
    log = "-- The CUDA compiler identification is NVIDIA 11.0.221\n"
    log += 'a.cu(5): error: identifier "cudaMallocAsync" is undefined'
    (finding,) = findings_of(box, log, 0)
    assert finding["message"] == "`cudaMallocAsync` came with CUDA 11.2, and this build used 11.0."
    assert finding["confidence"] == "certain"


def test_where_two_causes_fit_both_are_given_with_a_command_that_tells_them_apart(box):
    done = box.text("explain", "--elsewhere", "--json", LOGS / "toolkit-missing.shell.log")
    first, second = json.loads(done.stdout)["findings"]
    assert (first["code"], first["confidence"]) == ("nvcc-not-on-path", "likely")
    assert (second["code"], second["confidence"]) == ("toolkit-missing", "possible")
    assert "`kitprobe scan`" in second["evidence"]


def test_a_toolkit_that_the_log_does_not_name_is_not_said_to_have_been_used(box, cuda12):
    log = box.write("build.log", "nvcc fatal   : Unsupported gpu architecture 'compute_120'\n")
    report = box.kitprobe("explain", log, "--search", cuda12)
    (finding,) = report["findings"]
    assert "12.8" in finding["message"] or "A build here takes CUDA 12.4" in finding["message"]
    assert "The build took" not in finding["message"]


def test_a_fix_names_the_python_of_the_log(box):
    python = box.write("env/bin/python3", "")
    frame = f'  File "{python.parent.parent}/lib/python3.11/site-packages/op/__init__.py", line 1, in <module>\n'
    log = box.write("run.log", frame + "ModuleNotFoundError: No module named 'einops'\n")
    assert f"`{python} -m pip install`" in box.kitprobe("explain", log).finding("python-module-missing")["fix"]


def test_a_log_of_another_machine_is_read_by_itself(box):
    log = (LOGS / "arch-too-new.ninja.log").read_text().replace("12.4", "11.1")
    report = box.kitprobe("explain", box.write("build.log", log))
    assert "read by itself" in report.says("arch-too-new")
    assert "--cuda" not in report.finding("arch-too-new")["fix"]


def test_a_log_of_this_machine_gets_a_fix_with_its_tools(box, cuda12):
    log = box.write("build.log", "nvcc fatal   : Unsupported gpu architecture 'compute_50'\n")
    fix = box.kitprobe("explain", log, "--search", cuda12).finding("arch-removed")["fix"]
    assert "`kitprobe setup --cuda " in fix and " --arch 50`" in fix


def test_the_fix_is_for_the_library_that_is_missing_and_not_one_that_a_path_names(box, cuda12):
    log = box.write("log", "/src/cuda/CUDAStream.cu:5:10: fatal error: nvml.h: No such file or directory\n")
    fix = box.kitprobe("explain", log, "--search", cuda12).finding("library-missing")["fix"]
    assert "nvml" in fix and "cuda_driver" not in fix


def test_a_code_is_described_as_on_the_page_of_findings(box):
    page = box.text("explain", "DRIVER_STUB").stdout
    assert page.startswith("driver-stub")
    assert page.splitlines()[2] in (REPOSITORY / "docs/findings.md").read_text()


def test_a_file_comes_before_a_code_of_its_name(box):
    box.write("driver-stub", (LOGS / "arch-removed.nvcc.log").read_bytes())
    assert box.kitprobe("explain", "--elsewhere", "driver-stub").codes == {"arch-removed"}


def test_a_word_that_is_neither_gets_the_nearest_code(box):
    assert "driver-stub" in box.kitprobe("explain", "driver-stab", status=2).says("file-unreadable")
