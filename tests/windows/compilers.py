"""Installs, on a machine under Wine, compilers that really compile. Their programs are relays to those of Linux."""

import subprocess
from pathlib import Path

from machine import SDK_VERSION, USUAL, cl_of, vcvars_of
from relay import CLANG_CL

SOURCES = Path(__file__).resolve().parent / "stand_ins/msvc"
WINE_HEADERS = Path("/usr/include/wine/wine")
MINGW_LIBRARIES = Path("/usr/x86_64-w64-mingw32/lib")
WINE_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/wine/x86_64-windows")

STANDARD_HEADERS = """cctype chrono cmath cstdarg cstddef cstdint cstdio cstdlib cstring climits exception filesystem
    functional new type_traits utility""".split()
SYSTEM_LIBRARIES = "kernel32 user32 gdi32 winspool shell32 ole32 oleaut32 uuid comdlg32 advapi32".split()


def add_relays(pc, directory, *names):
    return [pc.write(directory / f"{name}.exe", (pc.stand_ins / "relay.exe").read_bytes()) for name in names]


def link(name, target):
    name.parent.mkdir(parents=True, exist_ok=True)
    name.unlink(missing_ok=True)
    name.symlink_to(target)


def install_mingw(pc):
    """As MSYS2 lays it out, with the DLLs that its programs need beside the compiler."""
    directory = pc.drive / "msys64/ucrt64/bin"
    for dll in ("libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"):
        ask = ["x86_64-w64-mingw32-g++-posix", f"-print-file-name={dll}"]
        link(directory / dll, subprocess.check_output(ask, text=True).strip())
    return add_relays(pc, directory, "g++", "gcc", "ar", "ranlib", "windres")[0]


def install_llvm(pc):
    directory = pc.drive / "Program Files/LLVM/bin"
    return add_relays(pc, directory, "clang-cl", "lld-link", "llvm-lib", "llvm-rc", "llvm-mt")[0]


def install_msvc(pc):
    """A Visual Studio whose C library is Wine's, and whose C++ library has just enough for the suite."""
    root, sdk = pc.studio(), pc.sdk()
    toolset = root / "VC/Tools/MSVC" / USUAL
    pc.batch(vcvars_of(root).with_name("vcvarsall.bat"), "")  # nvcc knows Visual Studio by this file
    add_relays(pc, cl_of(root).parent, "cl", "link", "lib")
    add_relays(pc, sdk / "bin" / SDK_VERSION / "x64", "rc", "mt")

    headers = {"ucrt": WINE_HEADERS / "msvcrt", "shared": WINE_HEADERS / "windows"}
    for name, directory in headers.items():
        link(sdk / "Include" / SDK_VERSION / name, directory)
    for header in SOURCES.glob("*.h"):
        pc.write(toolset / "include" / header.name, header.read_bytes())
    for name in STANDARD_HEADERS:
        pc.write(toolset / "include" / name, "#include <library.h>\n")

    for name in SYSTEM_LIBRARIES:
        for spelling in (name, name.capitalize()):
            link(sdk / "Lib" / SDK_VERSION / f"um/x64/{spelling}.lib", MINGW_LIBRARIES / f"lib{name}.a")
    libraries = toolset / "lib/x64"
    for name in ("ucrtbase", "vcruntime140"):
        link(libraries / f"{name}.lib", WINE_LIBRARIES / f"lib{name}.a")
    for name in ("oldnames", "OLDNAMES", "LIBCMT", "libcpmt"):
        pc.write(libraries / f"{name}.lib", b"!<arch>\n")
    flags = ["/c", "/w", "/GS-", "/Zl", *(f"/I{directory}" for directory in headers.values())]
    subprocess.run([*CLANG_CL, *flags, "--", SOURCES / "crt.c"], cwd=libraries, check=True)
    for name in ("msvcrt", "msvcrtd", "libcmt"):
        subprocess.run(["llvm-lib", f"/out:{name}.lib", "crt.obj"], cwd=libraries, check=True)
    return root
