"""`install` and `setup --install`, with the real installers and real packages."""

import json
import os
import shutil

import pytest
from gpus import Gpus
from mirror import CMAKE, INSTALLERS, entries_in, installs_of
from sandbox import CPU, REPOSITORY, UNPROVED, cmake_cache
from tools import gcc_that_cannot_build

NEEDS_CMAKE = (*CPU, "--cmake", CMAKE)
QUICK = ("--install", *NEEDS_CMAKE, UNPROVED)
SAVED = "kitprobe-packages.json"


def versions_in(install):
    return {package["name"]: package["version"] for package in install["packages"]}


@pytest.mark.parametrize("installer, cuda", [("micromamba", "12.4"), ("pip", "13")])
def test_a_machine_with_no_toolkit_gets_one_that_builds_the_project_and_then_downloads_nothing(
    mounts, mirror, installer, cuda
):
    box, flags = mounts, ("--cuda", cuda, "--arch", "80", "--gpu", "off")
    box.copy_project(REPOSITORY / "docs/example")
    headers = "".join(f"#include <{name}.h>\n" for name in ("nvrtc", "nvtx3/nvToolsExt", "cuda_profiler_api"))
    box.write("rtc.cpp", headers + "int main() { int major, minor; return nvrtcVersion(&major, &minor); }\n")
    with open(box.project / "CMakeLists.txt", "a") as file:
        file.write("find_package(CUDAToolkit REQUIRED)\nadd_executable(rtc rtc.cpp)\n")
        file.write("target_link_libraries(rtc CUDA::nvrtc)\n")
    mirror.serve(box, installer)
    box.hide_toolkits()
    fix = box.setup(*flags, status=3)["findings"][0]["fix"]
    assert f"`kitprobe install {' '.join(flags[:2])} " in fix and not mirror.requests

    report = box.setup("--install", *flags)
    (install,) = report["installs"]
    assert (report.kit["verdict"], install["installer"]) == ("built", installer)
    assert entries_in(installs_of(box)) == [install["name"]]
    assert not {"cmake", "ninja", "gxx_impl_linux-64"} & set(versions_in(install))  # the machine has those
    build = box.build()
    assert cmake_cache(build)["CMAKE_CUDA_COMPILER"].startswith(install["path"])
    assert report.checks["load-nvrtc"] == "passed" and box.run(build / "rtc")
    assert box.validate("--gpu", "off").kit["id"] == report.kit["id"]
    assert list(installs_of(box).rglob("libcudart.so"))

    mirror.requests.clear()
    again = box.setup("--install", *flags)
    assert "installs" not in again and again.was_cached and not again["written"] and not mirror.requests
    assert ["kitprobe install"] in [toolkit["found_by"] for toolkit in box.kitprobe("scan")["toolkits"]]


@pytest.mark.parametrize("installer", INSTALLERS)
def test_each_installer_reaches_a_mirror_with_a_password_and_leaves_only_the_install(box, mirror, installer):
    mirror.login = "user:secret"
    mirror.serve(box, installer, f"http://{mirror.login}@{mirror.address}")
    done = box.text("install", *NEEDS_CMAKE, "--save")
    (name,) = entries_in(installs_of(box))
    assert f"To install with {installer}" in done.stderr and "MB to download" in done.stderr
    assert "Built" in done.stdout and f"Next: kitprobe setup --cuda none --cmake {CMAKE}" in done.stdout
    assert "NVIDIA" not in done.stderr and set(box.files()) == {"CMakeLists.txt", SAVED}
    recorded = (box.project / SAVED).read_text() + (installs_of(box) / name / "kitprobe-install.json").read_text()
    assert "secret" not in done.stdout + done.stderr + recorded and "127.0.0.1" not in recorded
    assert "kitprobe" not in "".join(file.read_text() for file in box.home.glob(".conda/environments.txt"))
    if installer != "pip":  # this file has its prefix written into it
        assert f"prefix={installs_of(box) / name}\n" in (installs_of(box) / name / "lib/pkgconfig/libuv.pc").read_text()


@pytest.mark.parametrize("installer", ["micromamba", "conda"])
@pytest.mark.parametrize("login", ["", "user:secret@"])
def test_a_mirror_that_is_listed_as_a_channel_is_used(box, mirror, installer, login):
    mirror.login = login.rstrip("@")
    condarc = f"channels: [{{url}}/conda-forge]\nchannel_alias: http://{mirror.address}/nothing"
    mirror.serve(box, installer, f"http://{login}{mirror.address}", condarc)
    assert versions_in(box.kitprobe("install", *NEEDS_CMAKE, "--dry-run")["installs"][0])["cmake"] == "3.27.9"


@pytest.mark.parametrize("installer", ["micromamba", "pip"])
def test_a_proxy_is_used(box, mirror, installer):
    mirror.serve(box, installer, "http://mirror.invalid")
    box.setup(*QUICK, env={"http_proxy": f"http://{mirror.address}"})
    assert any(name.startswith("cmake-3.27.9") for name in mirror.downloads)


@pytest.mark.parametrize("installer, cuda", [("micromamba", "12.4"), ("conda", "12.4"), ("pip", "13.0.2")])
def test_a_dry_run_shows_packages_sizes_and_the_licence_and_changes_nothing(mounts, mirror, installer, cuda):
    mirror.serve(mounts, installer)
    mounts.hide_toolkits()
    before = mounts.files()
    (plan,) = mounts.setup("--install", "--dry-run", "--cuda", cuda, "--gpu", "off")["installs"]
    assert plan["action"] == "planned" and 50e6 < plan["download_bytes"] < 200e6
    assert plan["download_bytes"] == sum(package["bytes"] for package in plan["packages"])
    text = mounts.text("install", "--dry-run", "--cuda", cuda, "--gpu", "off").stdout
    assert "NVIDIA's licence" in text and all(name in text for name in versions_in(plan))
    assert mounts.files() == before and not installs_of(mounts).exists()
    assert all(name.startswith("cuda_toolkit-") for name in mirror.downloads)


def test_a_pip_whose_modules_have_changed_still_installs_and_shows_no_sizes(box, mirror):
    mirror.serve(box, "pip")
    python = box.script("later/python3", 'case $1 in *.py) exit 1;; esac; exec /usr/bin/python3 "$@"')
    box.put_first_on_path(python.parent)
    assert "of a size that pip does not report" in box.text("setup", *QUICK).stderr
    assert versions_in(box.kitprobe("install", "--list")["installs"][0]) == {"cmake": "3.27.9"}


DRIVERS = {470: 11040, 535: 12020, 580: 13000}
V100, H100, B200 = 70, 90, 100


def test_a_dry_run_picks_a_toolkit_that_the_driver_and_the_gpu_can_run(mounts, mirror, stand_in_driver, no_gpu):
    mirror.serve(mounts, "micromamba")
    mounts.hide_toolkits()
    gpus = Gpus(mounts, stand_in_driver)

    def outcome(driver, gpu):
        gpus.set(f"sm={gpu}")
        env = {"STAND_IN_DRIVER_VERSION": f"{driver}.1", "STAND_IN_DRIVER_CUDA": DRIVERS[driver]}
        done = mounts.text("install", "--dry-run", "--json", env=env, status=None)
        report = json.loads(done.stdout)
        if done.returncode == 0:
            return versions_in(report["installs"][0])["cuda-version"]
        finding = report["findings"][0]
        assert (done.returncode, finding["code"]) == (3, "driver-too-old")
        assert "install NVIDIA's driver" in finding["fix"]
        return finding["message"].partition(" needs ")[2]

    assert {driver: [outcome(driver, gpu) for gpu in (V100, H100, B200)] for driver in DRIVERS} == {
        470: ["driver 525 or later.", "driver 525 or later.", "driver 570 or later."],
        535: ["12.2", "12.2", "driver 570 or later."],
        580: ["12.9", "13.0", "13.0"],
    }


def test_nothing_is_downloaded_for_a_proof_that_must_fail(box, mirror, no_gpu):
    mirror.serve(box, "micromamba")
    assert "gpu-missing" in box.kitprobe("install", "--cuda", "12.4", "--gpu", "require", status=3).errors
    assert not mirror.requests and not installs_of(box).exists()


def test_nothing_is_installed_while_a_kit_serves_and_no_other_command_installs(box, mirror):
    mirror.serve(box, "micromamba")
    assert "installs" not in box.setup("--install", *CPU, UNPROVED)
    assert "Nothing to install." in box.text("install", *CPU).stdout
    for command in ("setup", "validate", "kits", "env", "lock"):
        assert f"`kitprobe install --cuda none --cmake {CMAKE}`" in box.kitprobe(command, *NEEDS_CMAKE, status=3).says(
            "requirement-unmet"
        )
    assert not mirror.requests and not installs_of(box).exists()


def test_what_the_project_needs_is_installed_though_a_kit_is_usable(box, mirror, cuda12):
    mirror.serve(box, "micromamba")
    box.cmake_lists("CXX CUDA", "find_package(CUDAToolkit REQUIRED)", "link_libraries(CUDA::nvrtc)")
    flags = ("--dry-run", "--cuda", "12.4", "--search", cuda12, "--gpu", "off")
    assert "cuda-nvrtc-dev" in versions_in(box.kitprobe("install", *flags)["installs"][0])
    assert box.kitprobe("install", *flags, "--no-infer")["installs"] == []


def test_nvrtc_is_proved_without_a_driver_by_a_compiler_that_links_unused_libraries(box, mirror, gcc8, no_gpu):
    mirror.serve(box, "micromamba")
    report = box.kitprobe("install", "--cuda", "12.4", "--with", "nvrtc", "--compiler", gcc8, "--arch", "80")
    assert report.checks["load-nvrtc"] == "passed"


def test_pips_own_destinations_are_ignored(box, mirror):
    mirror.serve(box, "pip")
    box.setup(*QUICK, env={"PIP_ROOT": box.directory / "root", "PIP_PREFIX": box.directory / "prefix", "PIP_USER": "1"})
    assert not (box.directory / "root").exists() and not (box.directory / "prefix").exists()


def test_saved_wheels_on_a_machine_that_lacks_the_compiler_say_what_to_do(box, mirror):
    mirror.serve(box, "micromamba")
    wheels = {"repository": "PyPI", "platform": "linux-64", "packages": [{"name": "cuda-toolkit", "version": "13.1.0"}]}
    box.write(SAVED, {"format": 1, "installs": [wheels]})
    flags = ("--install", "--cuda", "13.1", "--compiler", "gcc@11.4", "--gpu", "off")
    assert "`kitprobe install --cuda none` first" in box.refused("packages-outdated", *flags, status=3)


def test_a_toolkit_that_fails_its_proof_is_replaced(box, mirror, cuda12):
    mirror.serve(box, "micromamba")
    damaged = shutil.copytree(cuda12, box.directory / "damaged", symlinks=True)
    os.truncate(damaged / "nvvm/bin/cicc", 4096)
    flags = ("--cuda", "12.4", "--compiler", shutil.which("g++"), "--search", damaged, "--arch", "80", "--gpu", "off")
    (plan,) = box.setup("--install", "--dry-run", *flags)["installs"]
    assert plan["name"].startswith("cuda12.4-")


def test_a_compiler_that_was_named_by_its_path_is_not_replaced(box, mirror):
    mirror.serve(box, "micromamba")
    assert "build-failed" in box.setup("--install", *CPU, "--compiler", gcc_that_cannot_build(box), status=1).errors
    assert not mirror.requests


@pytest.mark.parametrize(
    "installer, flags, code, words",
    [
        ("micromamba", "--cuda 11.8", "not-installable", "from CUDA 12.0 on"),
        ("micromamba", "--cuda 12.6", "not-installable", "cuda-nvcc-impl"),
        ("conda", "--cuda 12.6", "not-installable", "cuda-nvcc-impl"),
        ("micromamba", "--cuda 12.4 --with tensorrt@99", "not-installable", "tensorrt"),
        ("micromamba", "--cuda 12.4 --with cufft", "not-installable", "libcufft-dev"),
        ("pip", "--cuda 12.4", "installer-missing", "from CUDA 13.0 on"),
        ("pip", "--cuda none --compiler gcc@9.5", "installer-missing", "Get micromamba"),
    ],
)
def test_what_cannot_be_installed_is_refused_with_the_reason(box, mirror, installer, flags, code, words):
    mirror.serve(box, installer)
    assert words in box.refused(code, "--install", *flags.split(), "--gpu", "off", status=3)
    assert not entries_in(installs_of(box))


def test_with_no_installer_it_says_which_to_get(box):
    box.env["PATH"] = box.directory
    assert "Get micromamba" in box.refused("installer-missing", *QUICK, status=3)


def test_a_directory_that_conda_forges_compiler_cannot_work_in_is_refused_before_any_download(box, mirror):
    mirror.serve(box, "micromamba")
    flags = ("--install", *CPU, "--compiler", "gcc@11.4", "--prefix", box.directory / "a b")
    assert "space" in box.refused("path-unsupported", *flags, status=3) and not mirror.downloads


def test_a_prefix_is_recorded_in_the_presets_and_can_be_searched(box, mirror):
    mirror.serve(box, "pip")
    prefix = box.directory / "my tools"
    cmake = box.setup(*QUICK, "--prefix", prefix).kit["cmake"]
    assert cmake.startswith(f"{prefix}/cmake-") and not installs_of(box).exists()
    assert box.setup(UNPROVED).kit["cmake"] == cmake
    for flags, env in ((("--search", prefix), {}), ((), {"KITPROBE_INSTALL_DIR": prefix})):
        assert cmake in [tool["path"] for tool in box.kitprobe("scan", *flags, env=env)["build_tools"]]
    assert "needs `--install`" in box.refused("usage", "--prefix", prefix)


def test_list_and_remove_touch_only_what_kitprobe_made(box, mirror):
    mirror.serve(box, "pip")
    store = installs_of(box)
    name = box.setup(*QUICK)["installs"][0]["name"]
    box.write(store / "mine/notes.txt", "mine")
    box.write(store / "copy/kitprobe-install.json", (store / name / "kitprobe-install.json").read_bytes())
    (store / "link").symlink_to(store / name)
    (listed,) = box.kitprobe("install", "--list")["installs"]
    assert listed["name"] == name and 50e6 < listed["disk_bytes"] < 100e6
    assert name in box.text("install", "--list").stdout

    for other in ("mine", "copy", "link", "..", ".", "", "*", store, f"{name}/cmake"):
        box.kitprobe("install", "--remove", name, "--remove", other, status=2)
    added = box.write(store / name / "cmake/my module.cmake", "mine")
    assert "my module.cmake" in box.kitprobe("install", "--remove", name, status=2).says("usage")
    assert entries_in(store) == sorted([name, "copy", "link", "mine"])

    added.unlink()
    assert "Removed" in box.text("install", "--remove", f"{name}/").stdout
    assert entries_in(store) == ["copy", "link", "mine"] and (store / "mine/notes.txt").read_text() == "mine"


def test_an_install_that_has_lost_files_is_made_again(box, mirror):
    mirror.serve(box, "micromamba")
    first = box.setup(*QUICK)
    (installs_of(box) / first["installs"][0]["name"] / "bin/cmake").unlink()
    assert box.setup(*QUICK).kit["cmake"] == first.kit["cmake"]


def forget_everything(box, mirror, installer):
    shutil.rmtree(box.home)
    box.home.mkdir()
    mirror.serve(box, installer)


def test_another_machine_gets_the_saved_packages_though_newer_ones_are_out(box, mirror):
    mirror.serve(box, "micromamba")
    of_windows = {"repository": "PyPI", "platform": "win-64", "packages": [{"name": "ninja", "version": "1.13.0"}]}
    box.write(SAVED, {"format": 1, "installs": [of_windows]})
    (mine,) = box.setup("--install", *CPU, "--cmake", "3.27.6", UNPROVED, "--save")["installs"]
    assert of_windows in json.loads((box.project / SAVED).read_text())["installs"]

    for installer in ("micromamba", "conda"):
        forget_everything(box, mirror, installer)
        report = box.setup(*QUICK, "--fresh")
        assert report["installs"][0]["name"] == mine["name"] and "packages-outdated" not in report.codes

    forget_everything(box, mirror, "micromamba")
    flags = ("--install", *CPU, "--cmake", "3.27.9", UNPROVED)
    assert "it has cmake 3.27.6" in box.refused("packages-outdated", *flags, status=3)
    box.setup(*flags, "--save")
    assert '"3.27.9"' in (box.project / SAVED).read_text() and '"3.27.6"' not in (box.project / SAVED).read_text()


@pytest.mark.parametrize("is_cached", [False, True])
def test_a_package_that_is_not_the_saved_file_is_not_installed(box, mirror, is_cached):
    mirror.serve(box, "micromamba")
    (install,) = box.setup(*QUICK, "--save")["installs"]
    box.kitprobe("install", "--remove", install["name"])
    if not is_cached:
        forget_everything(box, mirror, "micromamba")
    digest = next(package["sha256"] for package in install["packages"] if package["name"] == "cmake")
    box.write(SAVED, (box.project / SAVED).read_text().replace(digest, "0" * 64))
    assert SAVED in box.refused("download-failed", *QUICK, status=1)
    assert not entries_in(installs_of(box))


def test_the_samples_of_the_first_format_are_read(box, mirror):
    samples = REPOSITORY / "tests/samples/installs-1"
    mirror.serve(box, "pip")
    shutil.copy(samples / SAVED, box.project)
    assert versions_in(box.kitprobe("install", *NEEDS_CMAKE, "--dry-run")["installs"][0]) == {"cmake": "3.27.9"}
    (listed,) = box.kitprobe("install", "--list", "--prefix", samples)["installs"]
    assert (listed["repository"], versions_in(listed)) == ("PyPI", {"cmake": "3.27.9"})
