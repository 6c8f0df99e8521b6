"""scan --root: the inventory of a tree of files."""

import json
import platform

import pytest
from trees import Tree, debian_tree

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the trees are of x86_64")

STUDIO = "Program Files/Microsoft Visual Studio/2022/Community"
CUDA = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.4"


@pytest.fixture
def debian(box):
    return debian_tree(box)


def listed(entries, *keys):
    return sorted(tuple(entry[key] for key in keys) for entry in entries)


def test_a_linux_tree_is_told_with_its_own_paths(debian):
    debian.program("usr/lib/llvm-19/bin/clang")
    debian.link("usr/bin/clang++-19", "../lib/llvm-19/bin/clang")
    debian.file("usr/lib/llvm-19/lib/clang/19/include/stddef.h")
    debian.file("usr/lib/llvm-19/lib/libclang-cpp.so.19.1", "\0Clang 19.1.7\0")
    report = debian.scan()
    assert listed(report["toolkits"], "version", "root", "usable") == [("12.4.131", "/usr/local/cuda-12.4", True)]
    assert listed(report["compilers"], "version", "glibc") == [(one, "2.36") for one in ("11.3.0", "12.2.0", "19.1.7")]
    assert listed(report["build_tools"], "name", "version") == [("cmake", "3.25.1"), ("ninja", None)]
    assert report.codes == {"files-only"} and report.pop("root") == str(debian.root)
    assert str(debian.root) not in json.dumps(report)


def test_real_toolchains_are_told_by_their_files_as_by_running_them(box, cuda12, gcc8, gcc15, cmake4):
    search = [f"--search={prefix}" for prefix in (cuda12, gcc8.parents[1], gcc15.parents[1], cmake4.parents[1])]
    by_files, by_running = box.kitprobe("scan", "--root", "/", *search), box.kitprobe("scan", *search)
    for kind, keys in {
        "toolkits": ("root", "version", "usable", "include_dir", "library_dir", "newest_gcc"),
        "compilers": ("cxx", "family", "version", "filesystem", "glibc", "standard_library_release"),
        "build_tools": ("path", "version"),
    }.items():
        ours = [
            [one for one in listed(report[kind], *keys) if one[0].startswith(str(cuda12.parent))]
            for report in (by_files, by_running)
        ]
        assert ours[0] == ours[1] != []


def test_requirements_are_held_against_the_image(box, debian):
    box.write("image.json", {"cuda": "12.4.131", "compiler": "gcc@12.2.0", "cmake": "3.25.1", "driver": "550"})
    assert "driver 550" in debian.scan("--config", "image.json").says("requirement-not-checked")
    box.write("image.json", {"kits": [{"compiler": "/usr/bin/g++-11"}, {"cuda": "13"}]})
    assert "13" in debian.scan("--config", "image.json", status=3).says("requirement-unmet")
    debian.gcc("14.2.0")
    box.write("image.json", {"compiler": "gcc@14"})
    assert debian.scan("--config", "image.json", status=3).errors == {"host-compiler-too-new"}


@pytest.mark.parametrize(
    "lost, code",
    [
        ("usr/lib/gcc/x86_64-linux-gnu/12/cc1plus", "tool-broken"),
        ("usr/include/c++/12/vector", "tool-broken"),
        ("usr/local/cuda-12.4/nvvm/bin/cicc", "toolkit-incomplete"),
    ],
)
def test_an_install_that_has_lost_a_file_is_broken(debian, lost, code):
    (debian.root / lost).unlink()
    assert [one["code"] for one in debian.scan()["findings"]] == [code, "files-only"]


def test_nothing_is_run_and_a_script_is_not_taken_for_a_compiler(box, debian):
    for name in ("usr/bin/x86_64-linux-gnu-g++-12", "usr/bin/cmake", "usr/bin/python3", "usr/local/cuda-12.4/bin/nvcc"):
        box.script(debian.root / name, f"touch {box.directory}/ran")
    report = debian.scan()
    assert not (box.directory / "ran").exists()
    assert [one["version"] for one in report["compilers"] if one["usable"]] == ["11.3.0"]


def test_no_link_leads_out_of_the_tree_or_round_for_ever(box, debian, cuda12):
    plain = debian.scan()
    debian.link("opt/absolute", cuda12)
    debian.link("opt/relative", "../" * 30 + str(cuda12))
    debian.link("proc", "/proc")
    debian.link("opt/through-proc", f"/proc/self/root{cuda12}")
    debian.link("opt/loop", "loop")
    debian.link("opt/ping", "/opt/pong/bin")
    debian.link("opt/pong", "ping")
    debian.link("usr/local/bin/nvcc", cuda12 / "bin/nvcc")
    debian.file("root/.conda/environments.txt", f"{cuda12}\n/../../..{cuda12}\n")
    assert debian.scan("--search", cuda12, "--search", f"../../../../../..{cuda12}") == plain


def test_the_hosts_variables_driver_and_cache_play_no_part(box, debian, stand_in_driver, own_cache):
    debian.toolkit("srv/cuda")
    plain = debian.scan()
    hints = {"CUDA_HOME": "/srv/cuda", "KITPROBE_SEARCH_PATH": "/srv", "PATH": "/srv/cuda/bin", "CXX": "g++-12"}
    assert debian.scan(env={**hints, "LD_LIBRARY_PATH": stand_in_driver}) == plain
    assert plain["driver"] is None and not any(path.is_file() for path in own_cache.rglob("*"))
    assert len(debian.scan("--search", "/srv")["toolkits"]) == len(plain["toolkits"]) + 1


@pytest.mark.parametrize("spell", [str, str.upper, str.lower])
def test_a_windows_tree_is_read_in_any_letter_case(box, spell):
    tree = Tree(box, spell)
    instance = {"installationPath": "C:\\" + STUDIO.replace("/", "\\"), "installationVersion": "17.14.37614.0"}
    tree.file("ProgramData/Microsoft/VisualStudio/Packages/_Instances/1a2b/state.json", json.dumps(instance))
    tree.file(f"{STUDIO}/VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt", "14.44.35207\r\n")
    for name in (
        "Windows/System32/cmd.exe",
        f"{STUDIO}/VC/Auxiliary/Build/vcvars64.bat",
        f"{STUDIO}/VC/Tools/MSVC/14.44.35207/bin/Hostx64/x64/cl.exe",
        f"{STUDIO}/VC/Tools/MSVC/14.44.35207/include/yvals_core.h",
        f"{STUDIO}/Common7/IDE/CommonExtensions/Microsoft/CMake/CMake/bin/cmake.exe",
        f"{STUDIO}/Common7/IDE/CommonExtensions/Microsoft/CMake/CMake/share/cmake-3.31/Modules/CMake.cmake",
        f"{STUDIO}/Common7/IDE/CommonExtensions/Microsoft/CMake/Ninja/ninja.exe",
        "Program Files (x86)/Windows Kits/10/Include/10.0.26100.0/um/Windows.h",
        "Program Files (x86)/Windows Kits/10/Lib/10.0.26100.0/um/x64/kernel32.Lib",
        f"{CUDA}/bin/cudart64_12.dll",
    ):
        tree.file(name)
    tree.toolkit(CUDA, ".exe", "lib/x64/cudart_static.lib")
    wanted = {"cuda": "12.4.131", "compiler": "msvc@14.44", "visual_studio": "17.14", "windows_sdk": "10.0.26100"}
    report = tree.scan("--config", box.write("image.json", {**wanted, "cmake": "3.31"}))
    assert listed(report["toolkits"], "root", "usable") == [("C:/" + spell(CUDA), True)]
    assert listed(report["compilers"], "version", "usable") == [("14.44.35207", True)]
    for key in ("visual_studio", "windows_sdk"):
        unmet = tree.scan("--config", box.write("image.json", {**wanted, key: "16"}), status=3)
        assert wanted[key] in unmet.says("requirement-unmet")


@pytest.mark.parametrize("is_there", [False, True])
def test_a_directory_that_is_absent_or_empty_is_no_image(box, is_there):
    tree = Tree(box)
    if is_there:
        tree.root.mkdir()
    assert tree.scan(status=2).errors == {"usage"}
