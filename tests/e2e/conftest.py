"""Fixtures: a sandbox for each test, and the real toolchains of tests/install-toolchains."""

import contextlib
import fcntl
import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("sandbox", "serving")

from gpus import Gpus  # noqa: E402
from mirror import Mirror  # noqa: E402
from mounts import WithMounts  # noqa: E402
from sandbox import BINARY, HAS_GPU, HERE, REPOSITORY, USER_PRESETS, OrdinaryUser, Sandbox  # noqa: E402
from serving import Daemon  # noqa: E402

CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLCHAINS = Path(os.environ.get("KITPROBE_TEST_TOOLCHAINS", CACHE_HOME / "kitprobe-test-toolchains")).resolve()


def lacking(what):
    if os.environ.get("KITPROBE_TEST_REQUIRE_TOOLCHAINS", "0") not in ("", "0"):
        pytest.fail(f"{what} is not installed", pytrace=False)
    pytest.skip(f"{what} is not installed")


def toolchain(name):
    if not (TOOLCHAINS / name / ".installed").exists():
        lacking(TOOLCHAINS / name)
    return TOOLCHAINS / name


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A directory that all workers of this run share, so that a kit is built once."""
    base = tmp_path_factory.getbasetemp()
    directory = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "shared"
    directory.mkdir(exist_ok=True)
    return directory


@pytest.fixture
def box(tmp_path, shared):
    return Sandbox(tmp_path, shared / "cache")


@pytest.fixture
def mounts(tmp_path, shared):
    box = WithMounts(tmp_path, shared / "cache")
    with box.mount() as holder:
        if not holder.stdout.readline():
            pytest.skip("this user can make no mount namespace")
        yield box


@pytest.fixture
def user():
    """The sandbox of an ordinary user, who has a preset already."""
    with tempfile.TemporaryDirectory() as directory:  # pytest's own is closed to other users
        box = OrdinaryUser(Path(directory), Path(directory) / "cache")
        shutil.copy(BINARY, box.directory / "kitprobe")
        box.write(USER_PRESETS, {"version": 3, "configurePresets": [{"name": "mine"}]})
        box.hand_over()
        yield box


@pytest.fixture
def serve(box):
    """Starts daemons, and ends them with the test."""
    with contextlib.ExitStack() as daemons:
        yield lambda *flags, **options: daemons.enter_context(Daemon(box, *flags, **options))


@pytest.fixture
def own_cache(box):
    box.env["KITPROBE_CACHE_DIR"] = box.directory / "cache"
    return box.directory / "cache"


@pytest.fixture
def cuda12():
    return toolchain("cuda-12.4")


@pytest.fixture
def gcc8():
    return next(toolchain("gcc-8").glob("bin/*-conda-linux-gnu-g++"))


@pytest.fixture
def gcc15():
    return next(toolchain("gcc-15").glob("bin/*-conda-linux-gnu-g++"))


@pytest.fixture
def cmake4():
    return toolchain("cmake-4.4") / "bin/cmake"


@pytest.fixture
def cmake3():
    return toolchain("cmake-3.21") / "bin/cmake"


@pytest.fixture
def clang22():
    return shutil.which("clang++-22") or lacking("clang 22")


@pytest.fixture
def rocm():
    """The root of the machine's own."""
    return Path(shutil.which("hipcc") or lacking("hipcc")).resolve().parents[1]


@pytest.fixture
def hip_headers():
    return toolchain("hip-5.7")


@pytest.fixture
def arm_gcc():
    if platform.machine() != "x86_64":
        pytest.skip("the cross toolchains are for x86_64")
    return (shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-g++")) or lacking("Arm's GCC with qemu")


@pytest.fixture
def cross_cuda(arm_gcc):
    return toolchain("cuda-13.0-cross")


@pytest.fixture
def musl():
    return toolchain("musl")


@pytest.fixture
def conan():
    return toolchain("conan") / "bin/conan"


@pytest.fixture
def mirror():
    programs = {name: toolchain("conda") / "bin" / name for name in ("conda", "mamba")}
    programs["micromamba"] = shutil.which("micromamba") or lacking("micromamba")
    with Mirror(toolchain("mirror"), programs) as server:
        yield server


@pytest.fixture(params=["cmake-on-path", "cmake-4.4"])
def cmake(request):
    return request.getfixturevalue("cmake4") if request.param == "cmake-4.4" else Path(shutil.which("cmake"))


@pytest.fixture
def cuda_kit(cuda12, gcc8):
    """The flags for CUDA 12.4 with GCC 8."""
    return ("--cuda", cuda12, "--compiler", gcc8, "--arch", "80")


@pytest.fixture
def old_kit(cuda_kit):
    """The same with `--gpu off`, which makes a test mean the same with a GPU as without."""
    return (*cuda_kit, "--gpu", "off")


@pytest.fixture
def sample_bundle(box):
    """A copy of the bundle of format 1. Its one program is a script, which passes on the stand-in driver's GPU."""
    if platform.machine() != "x86_64":
        pytest.skip("the sample bundle is for x86_64")
    return shutil.copytree(REPOSITORY / "tests/samples/format-1/bundle", box.project / "bundle")


@pytest.fixture
def chromium():
    return shutil.which("chromium") or lacking("chromium")


@pytest.fixture
def gpu():
    if not HAS_GPU:
        pytest.skip("this machine has no GPU")


@pytest.fixture
def no_gpu():
    if HAS_GPU:
        pytest.skip("this machine has a GPU")


@pytest.fixture(scope="session")
def stand_in_driver(shared):
    """A directory with libcuda.so.1 and libnvidia-ml.so.1, which do as STAND_IN_DRIVER says."""
    directory = shared / "driver"
    with open(shared / "driver.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not directory.exists():
            directory.mkdir()
            for name in ("libcuda.so.1", "libnvidia-ml.so.1"):
                subprocess.run(
                    ["cc", "-shared", "-fPIC", HERE / "stand_ins/driver.c", "-o", directory / name], check=True
                )
    return directory


@pytest.fixture
def gpus(box, stand_in_driver, no_gpu):
    """Stand-in GPUs that answer the suite's checks: one healthy GPU at first. Real ones would show on the PCI bus."""
    return Gpus(box, stand_in_driver)
