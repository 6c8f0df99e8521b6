"""The Linux half of stand_ins/relay.c: it runs Debian's MinGW-w64 GCC, clang-cl and lld-link for programs under Wine.

It respells paths. cl.exe and link.exe are clang-cl and lld-link, with cl's banner and macros, and with link's list of
libraries as real build logs show it.
"""

import codecs
import os
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_CL = ["clang", "--driver-mode=cl"]
CL_VERSION = "19.44.35207"
AS_CL = [f"-fms-compatibility-version={CL_VERSION}", "-U__clang__", "-w", "-nobuiltininc", "-fuse-ld=lld"]
AS_CL += ["-Xclang", "-fuse-line-directives"]
BANNER = f"Microsoft (R) C/C++ Optimizing Compiler Version {CL_VERSION} for x64\n"

LINUX_ROOT = re.compile(r"(?:(?<![\w:./)-])|(?<=-[BIL]))/(?=({})/)".format("|".join(map(re.escape, os.listdir("/")))))

PROGRAMS = {
    "g++": ["x86_64-w64-mingw32-g++-posix"],
    "gcc": ["x86_64-w64-mingw32-gcc-posix"],
    **{name: [f"x86_64-w64-mingw32-{name}"] for name in ("ar", "ranlib", "windres")},
    "clang-cl": CLANG_CL,
    **{name: [name] for name in ("lld-link", "llvm-lib", "llvm-rc", "llvm-mt")},
    "cl": CLANG_CL + AS_CL,
    "link": ["lld-link"],
    **{name: [f"llvm-{name}"] for name in ("lib", "rc", "mt")},
}


def windows_words(line):
    """Splits a response file as Microsoft's C runtime splits a command line."""

    def unquote(found):
        return "\\" * (len(found[1]) // 2) + '"' * (len(found[1]) % 2)

    return [re.sub(r'(\\*)"', unquote, word) for word in re.findall(r'(?:\\.|"(?:\\.|[^"\\])*"|\S)+', line)]


def read_as_cl_does(file):
    data = file.read_bytes()
    return data.decode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "cp1252")


class Relay:
    def __init__(self, drive):
        self.drive = drive
        self.directory = drive / "t/relay"
        self.programs = dict(PROGRAMS)
        self.directory.mkdir()
        self.is_over = threading.Event()
        self.server = threading.Thread(target=self.serve)
        self.server.start()

    def close(self):
        self.is_over.set()
        self.server.join()

    def serve(self):
        with ThreadPoolExecutor() as pool:
            while not self.is_over.wait(0.005):
                for job in list(self.directory.glob("*.job")):
                    pool.submit(self.answer, job.rename(job.with_suffix(".taken")))

    def answer(self, job):
        try:
            status, out, err = self.run(job)
        except Exception as error:  # the program under Wine must not wait for ever
            status, out, err = 99, "", f"relay: {error!r}"
        for suffix, text in ((".out", out), (".err", err)):
            job.with_suffix(suffix).write_text(text, errors="surrogateescape")
        job.write_bytes(bytes([status % 256]))
        job.rename(job.with_suffix(".done"))

    def for_linux(self, text):
        text = re.sub(r"\\+", "/", text)
        return re.sub(r"([CZ]):/", lambda found: f"{self.drive}/" if found[1] == "C" else "/", text)

    def for_windows(self, text):
        text = text.replace(str(self.drive), "C:")
        return LINUX_ROOT.sub("Z:/", text)

    def expand(self, words, directory):
        for word in words:
            if word.startswith("@"):
                yield from windows_words(read_as_cl_does(directory / self.for_linux(word[1:])))
            else:
                yield word

    def run(self, job):
        program, directory, include, lib, *words = job.read_text(encoding="utf-16-le").split("\0")[:-1]
        name, directory = Path(self.for_linux(program)).stem.lower(), Path(self.for_linux(directory))
        words = [self.for_linux(word) for word in self.expand(words, directory)]
        if name == "cl" and not words:
            return 0, "", BANNER
        if name in ("rc", "llvm-rc"):  # CMake's script names the manifest by its whole path
            script = directory / words[-1]
            script.write_text(self.for_linux(script.read_text()))
        lists_libraries = name == "link" and "/VERBOSE:LIB" in words
        if lists_libraries:
            words[words.index("/VERBOSE:LIB")] = "/verbose"

        source = job.with_suffix(".in")
        done = subprocess.run(
            self.programs[name] + words,
            cwd=directory,
            env={"PATH": "/usr/bin:/bin", "INCLUDE": self.for_linux(include), "LIB": self.for_linux(lib)},
            input=source.read_text() if source.exists() else "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
        out, err = self.for_windows(done.stdout), self.for_windows(done.stderr)
        if "-MF" in words and done.returncode == 0:
            depfile = directory / words[words.index("-MF") + 1]
            depfile.write_text(self.for_windows(depfile.read_text()))
        if lists_libraries and done.returncode == 0:
            found = re.findall(r"(?m)^lld-link: Reading (.*\.lib)$", err)
            out, err = "".join(f"    Searching {path}:\n".replace("/", "\\") for path in found), ""
        return done.returncode, out, err
