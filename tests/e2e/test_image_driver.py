"""scan --root: what an image's files tell of its driver."""

import platform

import pytest
from layouts import COMPRESS, oci, tar_of_directory, write_layout
from trees import debian_tree

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the trees are of x86_64")

ELF = "\x7fELF\2\1" + "\0" * 12 + "\x3e\0"
LIB = "usr/lib/x86_64-linux-gnu"
STUBS = "usr/local/cuda-12.4/lib64/stubs"
VERSION, OTHER = "535.183.01", "550.54.15"
KERNEL = "6.8.0-45-generic"


@pytest.fixture
def image(box):
    tree = debian_tree(box)
    tree.link("lib", "usr/lib")
    return tree


def add_library(image, version=VERSION, name="libcuda", directory=LIB):
    image.file(f"{directory}/{name}.so.{version}", ELF)
    image.link(f"{directory}/{name}.so.1", f"{name}.so.{version}")


def add_kernel(image, kernel=KERNEL, module=None, name="updates/dkms/nvidia.ko"):
    image.file(f"boot/vmlinuz-{kernel}")
    image.file(f"lib/modules/{kernel}/kernel/drivers/video/fbdev/nvidia/nvidiafb.ko")
    image.file(f"lib/modules/{kernel}/updates/dkms/nvidia-uvm.ko")
    if module:
        image.file(f"lib/modules/{kernel}/{name}", f"{ELF}\0srcversion=123.4\0version={module}\0")


def judging(image):
    return ("--config", image.box.write("any.json", {}))


def scan(image, *flags, **options):
    """The unpacked tree and its tarball must agree."""
    flags = flags or judging(image)
    report = image.scan(*flags, **options)
    archive = image.box.write("root.tgz", COMPRESS["gzip"](tar_of_directory(image.root)))
    packed = image.box.kitprobe("scan", "--root", archive, *flags, **options)
    assert (packed["driver"], packed["findings"]) == (report["driver"], report["findings"])
    return report


def asking(image, driver, **options):
    return scan(image, "--config", image.box.write("needs.json", {"driver": driver}), **options)


def scan_with(image, *variables, **options):
    layout = write_layout(image.box.directory / "layout", oci([tar_of_directory(image.root)], env=variables))
    return image.box.kitprobe("scan", "--root", layout, *judging(image), **options)


def test_a_machines_driver_is_held_against_the_requirement(image):
    add_library(image)
    add_kernel(image, module=VERSION)
    report = asking(image, ">=535")
    assert report.codes == {"files-only"}
    assert report["driver"] == {"version": VERSION, "cuda_version": None, "library": f"/{LIB}/libcuda.so.{VERSION}"}
    unmet = asking(image, ">=580", status=3)
    assert unmet.codes == {"files-only", "requirement-unmet"} and VERSION in unmet.says("requirement-unmet")


def test_each_kits_driver_is_checked_and_the_gpus_are_not(box, image):
    add_library(image)
    add_kernel(image, module=VERSION)
    config = box.write("needs.json", {"gpus": {"count": 8}, "driver": "535", "kits": [{}, {"compiler": "gcc@11"}]})
    says = scan(image, "--config", config).finding("requirement-not-checked")["evidence"]
    assert "gpus.count 8" in says and "driver" not in says


def test_a_containers_own_driver_can_fail_the_requirement_but_not_pass_it(image):
    add_library(image)
    image.link(f"lib/modules/{KERNEL}/build", "/usr/src/linux-headers")
    assert asking(image, ">=580", status=3).errors == {"requirement-unmet"}
    assert "driver >=535" in asking(image, ">=535").says("requirement-not-checked")


def test_a_container_with_no_driver_raises_no_alarm(image):
    add_library(image, directory="usr/local/cuda-12.4/compat")
    image.file(f"{STUBS}/libcuda.so", ELF)
    image.file(f"{LIB}/libcuda.so.{OTHER}")  # as `docker commit` leaves it
    image.link(f"{LIB}/libcuda.so.1", f"libcuda.so.{OTHER}")
    report = scan_with(image, f"LD_LIBRARY_PATH=/{STUBS}:/usr/local/cuda/compat")
    assert report.codes == {"files-only"} and report["driver"] is None
    assert "driver >=580" in asking(image, ">=580").says("requirement-not-checked")


def test_a_library_that_the_loader_does_not_know_counts_if_it_is_the_only_one(image):
    add_library(image, directory=f"{LIB}/nvidia/current")
    assert asking(image, ">=580", status=3)["driver"]["version"] == VERSION
    add_library(image, OTHER, directory=f"{LIB}/nvidia/tesla")
    assert "requirement-not-checked" in asking(image, ">=580").codes


def test_a_stub_that_the_loader_takes_is_found(image):
    image.file(f"{STUBS}/libcuda.so", ELF)
    image.link(f"{STUBS}/libcuda.so.1", "libcuda.so")
    assert scan(image).codes == {"files-only"}
    assert STUBS in scan_with(image, "LD_LIBRARY_PATH=/usr/local/cuda-12.4/lib64/stubs", status=1).says("driver-stub")
    image.file(f"{LIB}/libcuda.so.1", ELF)  # a copy, which the runtime may mount the driver over
    report = scan(image)
    assert report.finding("driver-stub")["severity"] == "warning" and report["driver"] is None
    image.file(f"{LIB}/libcuda.so.{VERSION}", ELF)
    assert scan(image, status=1).errors == image.scan(status=0).errors == {"driver-stub"}


def test_the_newest_kernel_needs_a_module(image):
    add_library(image)
    add_kernel(image, "6.8.0-9-generic", VERSION)
    add_kernel(image, "6.5.0-100-generic")
    image.file("lib/modules/6.11.0-1-generic/modules.dep")  # of a kernel that was removed
    assert scan(image).codes == {"files-only"}
    add_kernel(image)
    assert KERNEL in scan(image, status=1).says("driver-not-loaded")
    image.file(f"usr/src/nvidia-{VERSION}/dkms.conf")
    image.file(f"lib/modules/{KERNEL}/build/Makefile")
    assert "at boot" in scan(image).says("driver-not-loaded")


@pytest.mark.parametrize(
    "name",
    [
        "updates/dkms/nvidia-current.ko",
        "kernel/nvidia-550srv/nvidia.ko",
        "kernel/drivers/video/nvidia.ko",
        "extra/drivers/video/nvidia/nvidia.ko",
    ],
)
def test_a_module_of_another_version_is_found(image, name):
    add_library(image)
    add_kernel(image, module=OTHER, name=name)
    says = scan(image, status=1).says("driver-library-mismatch")
    assert VERSION in says and OTHER in says


def test_a_compressed_modules_version_is_dkmss_or_unknown(image):
    add_library(image)
    add_kernel(image, module="unread", name="updates/dkms/nvidia.ko.zst")
    assert "compressed" in scan(image).says("requirement-not-checked")
    image.file(f"var/lib/dkms/nvidia/{OTHER}/{KERNEL}/x86_64/module/nvidia.ko.zst")
    image.link(f"var/lib/dkms/nvidia/kernel-{KERNEL}-x86_64", f"{OTHER}/{KERNEL}/x86_64")
    assert scan(image, status=1).errors == {"driver-library-mismatch"}


def test_libraries_of_two_versions_are_found(image):
    add_library(image)
    add_library(image, OTHER, "libnvidia-ml")
    assert OTHER in scan(image, status=1).says("driver-library-mismatch")


def test_a_fabric_manager_must_be_the_drivers(image):
    def package(name, version, state="install ok installed"):
        return f"Package: nvidia-fabricmanager{name}\nStatus: {state}\nVersion: {version}-1\n\n"

    add_library(image)
    image.program("usr/bin/nv-fabricmanager", VERSION)
    assert scan(image).codes == {"files-only"}
    image.program("usr/bin/nv-fabricmanager", OTHER)
    assert scan(image).finding("fabric-manager-missing")["severity"] == "warning"
    others = package("-dev-550", OTHER) + package("-550", OTHER, "deinstall ok config-files")
    image.file("var/lib/dpkg/status", others + package("-535", VERSION))
    assert scan(image).codes == {"files-only"}
    image.file("var/lib/dpkg/status", package("-535", "535.161.08"))
    assert "535.161.08" in scan(image, status=1).says("fabric-manager-missing")
