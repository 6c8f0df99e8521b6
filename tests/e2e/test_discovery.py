"""What scan and kits find, and what they make of tools that misbehave."""

import shutil
import signal

import pytest
from sandbox import BINARY, CPU
from tools import all_ended, eventually


def only(entries, **fields):
    matching = [entry for entry in entries if all(entry[key] == str(value) for key, value in fields.items())]
    assert len(matching) == 1, entries
    return matching[0]


def test_scan_reads_a_toolkits_facts_from_its_own_files(box, cuda12):
    toolkit = only(box.kitprobe("scan", "--search", cuda12)["toolkits"], root=cuda12)
    assert toolkit["usable"] and toolkit["version"].startswith("12.4.")
    assert (toolkit["newest_gcc"], toolkit["newest_clang"]) == (13, 17)
    assert "90a" in toolkit["architectures"] and "100" not in toolkit["architectures"]
    assert 20 in toolkit["standards"]


def test_only_a_gcc_before_9_needs_a_library_for_filesystem(box, gcc8, gcc15):
    compilers = box.kitprobe("scan", "--search", gcc8.parents[2])["compilers"]
    assert only(compilers, cxx=gcc8)["filesystem"] == "stdc++fs"
    assert only(compilers, cxx=gcc15)["filesystem"] == "builtin"


@pytest.mark.parametrize(
    "variable, below",
    [
        ("CUDA_HOME", ""),
        ("CUDA_PATH", ""),
        ("CUDACXX", "bin/nvcc"),
        ("CONDA_PREFIX", ""),
        ("KITPROBE_SEARCH_PATH", ""),
        ("EBROOTCUDA", ""),
    ],
)
def test_a_variable_leads_to_a_toolkit(box, cuda12, variable, below):
    assert only(box.kitprobe("scan", env={variable: cuda12 / below})["toolkits"], root=cuda12)["usable"]


def test_condas_list_leads_to_a_toolkit_past_dead_prefixes(box, cuda12):
    box.write(box.home / ".conda/environments.txt", f"{box.directory}/gone\n\n{cuda12}\n")
    assert only(box.kitprobe("scan")["toolkits"], root=cuda12)["found_by"] == ["conda"]


def test_one_install_under_several_names_is_one_entry(box, cuda12, gcc8):
    search = ("--search", cuda12, "--search", gcc8.parents[1])
    plain = box.kitprobe("scan", *search)
    (box.directory / "link").symlink_to(cuda12)
    box.script("wrappers/nvcc", f'exec {cuda12}/bin/nvcc "$@"')
    box.script("wrappers/g++", f'exec {gcc8} "$@"')
    (box.directory / "wrappers/g++-8").symlink_to(gcc8)
    box.env.update(CUDA_HOME=box.directory / "link", PATH=f"{box.env['PATH']}:{box.directory}/wrappers")
    named = box.kitprobe("scan", *search)
    for kind in ("toolkits", "compilers"):
        assert sorted(one["version"] for one in named[kind]) == sorted(one["version"] for one in plain[kind])


def test_a_compiler_past_the_toolkits_limit_is_rejected_with_reason_and_fix(box, cuda12, gcc8):
    kits = box.kitprobe("kits", "--search", gcc8.parents[2], "--cuda", cuda12, "--gpu", "off")["kits"]
    assert only(kits, name="cuda12.4-gcc8")["verdict"] == "untested"
    too_new = only(kits, name="cuda12.4-gcc15")
    assert too_new["verdict"] == "rejected"
    assert "13" in only(too_new["findings"], code="host-compiler-too-new")["message"]
    assert all(any(finding["fix"] for finding in kit["findings"]) for kit in kits if kit["verdict"] == "rejected")
    assert [kit["verdict"] for kit in kits] == sorted((kit["verdict"] for kit in kits), reverse=True)


@pytest.mark.parametrize(
    "flags, code",
    [
        (("--arch", "120"), "arch-too-new"),
        (("--std", "23"), "standard-too-new"),
        (("--with", "cublas"), "library-missing"),
    ],
)
def test_a_kit_that_cannot_meet_a_requirement_is_refused(box, old_kit, flags, code):
    assert box.refused(code, *old_kit, *flags, status=3)


def test_a_pinned_compiler_is_refused_and_never_swapped(box, cuda12, gcc15):
    assert "13" in box.refused("host-compiler-too-new", "--cuda", cuda12, "--compiler", gcc15, "--gpu", "off", status=3)


def test_a_hinted_compiler_that_the_toolkit_refuses_is_passed_over(box, cuda12, gcc8, gcc15):
    flags = ("--cuda", cuda12, "--search", gcc8.parents[1], "--gpu", "off", "--no-validate")
    assert "Passed over GCC 15" in box.text("setup", *flags, env={"CXX": gcc15}).stdout


def test_with_no_gpu_the_architectures_are_the_documented_set(box, no_gpu, cuda12, gcc8):
    assert box.kitprobe("kits", "--cuda", cuda12, "--compiler", gcc8).kit["architectures"] == [
        "75-real",
        "80-real",
        "90",
    ]


def test_the_ranking_is_the_same_on_every_run_and_prefers_the_cmake_on_path(box, cuda12, cmake4):
    flags = ("kits", "--search", cuda12.parent)
    first = box.kitprobe(*flags)
    assert box.kitprobe(*flags, "--no-cache", "--jobs", "1")["kits"] == first["kits"]
    assert first.kit["cmake"] != str(cmake4) or shutil.which("cmake") == str(cmake4)


MISBEHAVIOURS = {
    "hangs": "trap '' TERM; sleep 300 & echo $! >>PIDS; wait",
    "crashes": "kill -SEGV $$",
    "floods": "yes & echo $! >>PIDS; yes >&2 & echo $! >>PIDS; wait",
    "prints-nonsense": r"printf '\377\376\033[2J\0 version release \n'",
    "leaves-a-child": "sleep 300 & echo $! >>PIDS",
}
TOOLS = {
    "nvcc": ("toolkits", "nvcc"),
    "g++": ("compilers", "cxx"),
    "cmake": ("build_tools", "path"),
    "ninja": ("build_tools", "path"),
}


def misbehaving(box, name, behaviour):
    return box.script(
        f"bad/bin/{name}", f"echo $$ >>PIDS\n{MISBEHAVIOURS[behaviour]}".replace("PIDS", f"{box.directory}/pids")
    )


@pytest.mark.parametrize("behaviour", MISBEHAVIOURS)
def test_a_misbehaving_tool_is_unusable_hides_nothing_and_leaves_no_process(box, behaviour):
    healthy = box.kitprobe("kits", *CPU).kit
    programs = {name: misbehaving(box, name, behaviour) for name in TOOLS}
    report = box.kitprobe("kits", *CPU, "--search", box.directory / "bad", "--timeout", "2", "--jobs", "8")
    for name, (kind, key) in TOOLS.items():
        assert not only(report[kind], **{key: programs[name]})["usable"]
        assert any(str(programs[name]) in finding["message"] + finding["evidence"] for finding in report["findings"])
    assert report.kit["id"] == healthy["id"]
    assert len(str(report["findings"])) < 10_000
    assert all_ended(box.directory / "pids")


def test_a_tools_control_characters_never_reach_the_terminal(box):
    misbehaving(box, "g++", "prints-nonsense")
    out = box.run("sh", "-c", f"'{BINARY}' scan -v --search ../bad | cat -v").stdout
    assert "tool-broken" in out and "^[" not in out


def test_a_pinned_tool_that_is_broken_is_the_named_cause(box):
    compiler = misbehaving(box, "g++", "crashes")
    assert str(compiler) in box.refused("tool-broken", *CPU, "--compiler", compiler, status=3)


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_tools_too_and_writes_nothing(box, interrupt):
    misbehaving(box, "g++", "hangs")
    before, pids = box.files(), box.directory / "pids"
    with box.start(BINARY, "setup", *CPU, "--search", box.directory / "bad", "--timeout", "60") as process:
        has_started = eventually(lambda: pids.exists() and len(pids.read_text().split()) >= 2)
        process.send_signal(interrupt)
        process.communicate()
    assert has_started and process.returncode in (-interrupt, 128 + interrupt)
    assert all_ended(pids)
    assert box.files() == before
