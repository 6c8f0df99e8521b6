"""What ./dev package made, in a clone that is gone."""

import json
import zipfile

import pytest
from installed import (
    CACHE,
    CHECK_PORTABLE,
    LICENCES,
    OF_GCC,
    VERSION,
    build,
    check_help,
    check_licences,
    check_main_job,
    unpack,
)

TOOLCHAIN = CACHE / "kitprobe-portable"


@pytest.fixture
def unpacked(box, package):
    return unpack(box, package(".tar.gz"))


def test_the_checksums_cover_every_package(box, package):
    box.project = package("SHA256SUMS").parent
    assert box.run("sha256sum", "--check", "--strict", "SHA256SUMS").stdout.splitlines() == [
        f"{name}: OK" for name in box.run("sh", "-c", "ls -d kitprobe*").stdout.split()
    ]
    assert all(VERSION in package(suffix).name for suffix in (".tar.gz", ".deb", ".whl"))


def test_the_archive_does_the_main_job(box, unpacked):
    check_main_job(box, unpacked)
    check_help(box, unpacked)
    check_licences(unpacked)


def test_the_archive_runs_on_the_real_glibc_2_17(box, unpacked):
    libraries = TOOLCHAIN / "x86_64-conda-linux-gnu/sysroot/lib64"
    # That loader, run as a command, gets a PIE's copy relocations wrong. So a copy of the program names it instead.
    usual = b"/lib64/ld-linux-x86-64.so.2"
    program = (unpacked / "bin/kitprobe").read_bytes().replace(usual, b"./ld.so".ljust(len(usual), b"\0"), 1)
    box.write("kitprobe", program).chmod(0o755)
    (box.project / "ld.so").symlink_to(libraries / "ld-2.17.so")
    # A compiler would inherit this too, so these commands start none.
    old = {"LD_LIBRARY_PATH": libraries}
    assert f"{libraries}/libc.so.6" in box.run("./kitprobe", env={**old, "LD_TRACE_LOADED_OBJECTS": 1}).stdout
    assert VERSION in box.run("./kitprobe", "--version", env=old).stdout
    assert box.run("./kitprobe", "manual", env=old).stdout == (unpacked / "share/man/man1/kitprobe.1").read_text()


@pytest.mark.parametrize(
    "flag, fault",
    [
        ("-O0", "needs GLIBC_2.25"),
        ("-O0", "needs libstdc++.so.6"),
        ("-Wl,-rpath,/somewhere", "searches /somewhere"),
        ("-static", "is static"),
    ],
)
def test_a_program_that_is_not_portable_is_refused(box, flag, fault):
    source = box.write("new.cpp", "#include <unistd.h>\nint main() { return getentropy(new char, 1); }\n")
    box.run("c++", flag, source, "-o", "new")
    assert fault in box.run(CHECK_PORTABLE, "new", status=1).stderr


def test_the_deb_does_the_main_job_and_enables_nothing(box, package):
    root = box.directory / "root"
    usr = root / "usr"
    box.write(root / "var/lib/dpkg/status", "")
    box.write(root / "etc/group", "video:x:44:\n")
    box.env["PATH"] += ":/usr/sbin:/sbin"
    # Nothing else is in this root, so the package's scripts run outside it, and are told of it in DPKG_ROOT.
    dpkg = ("dpkg", f"--root={root}", f"--log={root}/log", "--force-depends,script-chrootless,not-root")
    box.run(*dpkg, "--install", package(".deb"))

    unit = (usr / "lib/systemd/system/kitprobe.service").read_text()
    assert "\nExecStart=/usr/bin/kitprobe serve " in unit
    assert (root / "etc/passwd").read_text().startswith("kitprobe:")
    assert box.run("systemctl", f"--root={root}", "is-enabled", "kitprobe", status=1).stdout == "disabled\n"
    check_main_job(box, usr)
    check_help(box, usr, zsh_directory="vendor-completions")
    check_licences(usr)

    box.run(*dpkg, "--purge", "kitprobe")
    assert not [file for file in usr.rglob("*") if file.is_file()]


def test_the_wheel_does_the_main_job(box, package, venv):
    wheel = package(".whl")
    assert "-py3-none-" in wheel.name
    assert "manylinux2014_x86_64" in wheel.name
    with zipfile.ZipFile(wheel) as files:
        assert {f"kitprobe-{VERSION}.dist-info/licenses/{name}" for name in LICENCES | OF_GCC} < set(files.namelist())
    build(venv / "bin/pip", "install", "--no-index", wheel)
    box.run(CHECK_PORTABLE, venv / "bin/kitprobe")
    check_main_job(box, venv)
    check_help(box, venv)
    check_licences(venv)

    build(venv / "bin/pip", "uninstall", "--yes", "kitprobe")
    assert not [file for file in venv.rglob("*kitprobe*") if file.is_file()]


def test_the_program_in_the_zip_runs_under_wine(box, windows_zip, wine):
    with zipfile.ZipFile(windows_zip) as files:
        files.extractall(box.directory / "zip")
    (prefix,) = (box.directory / "zip").iterdir()
    assert VERSION in wine(prefix / "bin/kitprobe.exe", "--version")
    assert json.loads(wine(prefix / "bin/kitprobe.exe", "scan", "--json"))["exit"] == 0
    check_licences(prefix, OF_GCC | {"MinGW-w64-and-winpthreads.txt": "winpthreads"})
