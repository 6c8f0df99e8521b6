"""After any one input of a build is changed or deleted, a run with the cache ends as one without it does."""

import json
import shutil
from functools import partial

import pytest
from sandbox import CPU
from seeds import some_of
from tools import wrapped_gcc

# Each function below gives the build one input. It returns that file, and the cache variables that bring it in.


def toolchain_file(box, *lines):
    return {"CMAKE_TOOLCHAIN_FILE": box.write(box.directory / "cmake/own.cmake", "\n".join(lines) + "\n")}


def launcher(variable, named_by, set_by, box):
    file = box.script("launchers/launch", 'exec "$@"')
    if named_by == "name":
        box.put_first_on_path(file.parent)
    value = file.name if named_by == "name" else file
    if set_by == "environment":
        box.env[variable] = value
        return file, {}
    return file, {variable: value} if set_by == "preset" else toolchain_file(box, f'set({variable} "{value}")')


def archiver(box):
    file = box.script("archiver/pack", f'exec {shutil.which("ar")} "$@"')
    # The CPU suite has no static library, so CMake's own test of the compiler is made to build one.
    return file, {"CMAKE_AR": file, "CMAKE_TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY"}


def forced_header(box):
    file = box.write(box.directory / "headers/forced.h", "\n")
    return file, {"CMAKE_CXX_FLAGS": f"-include {file}"}


def response_file(box):
    file = box.write(box.directory / "flags/compile.rsp", "-DHARMLESS\n")
    return file, {"CMAKE_CXX_FLAGS": f"@{file}"}


def response_file_of_a_toolchain_file(box):
    file = box.write(box.directory / "flags/link.rsp", "-Wl,--as-needed\n")
    return file, toolchain_file(box, f'set(CMAKE_EXE_LINKER_FLAGS_INIT "@{file}")')


def library(box):
    source = box.write(box.directory / "library/extra.c", "int extra(void) { return 0; }\n")
    file = source.with_name("libextra.so")
    box.run("cc", "-shared", "-fPIC", source, "-o", file)
    return file, {"CMAKE_CXX_STANDARD_LIBRARIES": f"-L{file.parent} -Wl,-rpath,{file.parent} -lextra"}


def included_cmake_file(box):
    file = box.write(box.directory / "modules/inner.cmake", "\n")
    return file, toolchain_file(box, f'include("{file}")')


def compiler_wrapper(box):
    file = wrapped_gcc(box, "wrapper")
    return file, {"CMAKE_CXX_COMPILER": file, "CMAKE_C_COMPILER": file.with_name("gcc")}


INPUTS = {
    f"launcher by {named_by}, from {set_by}": partial(launcher, "CMAKE_CXX_COMPILER_LAUNCHER", named_by, set_by)
    for named_by, set_by in (("path", "toolchain file"), ("name", "environment"))
}
INPUTS["linker launcher"] = partial(launcher, "CMAKE_CXX_LINKER_LAUNCHER", "path", "preset")
FILES = (archiver, forced_header, response_file, response_file_of_a_toolchain_file, library, included_cmake_file)
INPUTS |= {add.__name__.replace("_", " "): add for add in (*FILES, compiler_wrapper)}

DAMAGES = {
    "deleted": lambda file: file.unlink(),
    "changed": lambda file: file.write_text("#!/bin/sh\nexit 1\n"),  # no kind of input bears this text
}


def outcome(box, *flags):
    report = json.loads(box.text("validate", *CPU, "--preset", "mine", "--json", *flags, status=None).stdout)
    errors = {finding["code"] for finding in report["findings"] if finding["severity"] == "error"}
    return report["exit"], [kit["verdict"] for kit in report["kits"]], errors


@pytest.mark.parametrize("name, damage", [(name, one) for name in INPUTS for one in some_of(list(DAMAGES), 1, name)])
def test_a_cached_run_agrees_with_an_uncached_one(box, name, damage):
    file, cache = INPUTS[name](box)
    variables = {variable: str(value) for variable, value in cache.items()}
    box.project_presets({"name": "mine", "generator": "Ninja", "binaryDir": "build", "cacheVariables": variables})
    assert outcome(box) == (0, ["built"], set())
    DAMAGES[damage](file)
    cached, uncached = outcome(box), outcome(box, "--no-cache")
    assert uncached[0] != 0, "the build does not depend on this input"
    assert cached == uncached


def test_a_proof_does_not_outlive_the_launcher_of_its_preset(box):
    file = box.script("launchers/launch", 'exec "$@"')
    box.setup(*CPU, "-D", f"CMAKE_CXX_COMPILER_LAUNCHER={file}")
    assert box.validate().was_cached
    file.unlink()
    assert box.validate(status=1).kit["verdict"] == "failed"
