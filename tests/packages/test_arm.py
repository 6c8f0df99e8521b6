"""The packages for 64-bit Arm. QEMU runs their program, on glibc 2.17's own loader and libraries."""

import gzip
import json
import sys
import zipfile

from installed import CACHE, CHECK_PORTABLE, VERSION, build, check_licences, unpack

QEMU = ("qemu-aarch64", "-L", CACHE / "kitprobe-portable-arm/aarch64-conda-linux-gnu/sysroot")


def check_program(box, prefix, zsh_directory="site-functions"):
    program = prefix / "bin/kitprobe"
    assert "AArch64" in box.run("readelf", "--file-header", program).stdout
    box.run(CHECK_PORTABLE, program)
    assert VERSION in box.run(*QEMU, program, "--version").stdout

    (page,) = (prefix / "share/man/man1").iterdir()
    text = gzip.decompress(page.read_bytes()) if page.suffix == ".gz" else page.read_bytes()
    assert text.decode() == box.run(*QEMU, program, "manual").stdout
    for shell, file in {
        "bash": "bash-completion/completions/kitprobe",
        "zsh": f"zsh/{zsh_directory}/_kitprobe",
    }.items():
        assert (prefix / "share" / file).read_text() == box.run(*QEMU, program, "completion", shell).stdout
    check_licences(prefix)


def test_the_archive_holds_an_arm_program_that_scans(box, arm_package):
    assert arm_package(".tar.gz").name == f"kitprobe-{VERSION}-linux-aarch64.tar.gz"
    prefix = unpack(box, arm_package(".tar.gz"))
    check_program(box, prefix)
    assert json.loads(box.run(*QEMU, prefix / "bin/kitprobe", "scan", "--json").stdout)["compilers"]


def test_the_deb_is_for_arm64(box, arm_package):
    deb = arm_package(".deb")
    assert deb.name == f"kitprobe_{VERSION}_arm64.deb"
    assert box.run("dpkg-deb", "--field", deb, "Architecture").stdout == "arm64\n"
    box.run("dpkg-deb", "--extract", deb, box.directory / "root")
    check_program(box, box.directory / "root/usr", zsh_directory="vendor-completions")
    assert (box.directory / "root/usr/lib/systemd/system/kitprobe.service").is_file()


def test_pip_takes_the_wheel_only_for_arm(box, arm_package):
    wheel = arm_package(".whl")
    with zipfile.ZipFile(wheel) as files:
        assert "Tag: py3-none-manylinux_2_17_aarch64" in files.read(f"kitprobe-{VERSION}.dist-info/WHEEL").decode()
    install = (
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--target",
        box.directory / "pip",
        wheel,
    )
    assert "not a supported wheel" in build(*install, succeeds=False)
    build(*install, "--platform", "manylinux2014_aarch64")
    check_program(box, box.directory / "pip")
