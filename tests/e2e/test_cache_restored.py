"""A cache that was archived and restored still hits, unless something under it has really changed."""

import os
import shutil

import pytest
from sandbox import CPU, HERE
from tools import wrapped_gcc

# Each packs and unpacks the directories "$@".
ARCHIVES = {
    "actions/cache": 'tar --posix -cf a "$@"; rm -r "$@"; tar -xf a',
    "whole seconds": 'tar --format=ustar -cf a "$@"; rm -r "$@"; tar -xf a',
    "zip": 'cmake -E tar cf a --format=zip "$@"; rm -r "$@"; cmake -E tar xf a',
    "no times or modes": "mv cache c; cp -r --no-preserve=all c cache; mv tools t; cp -r t tools; rm -r c t",
}


def restore(box, archive="actions/cache"):
    """The tools get new stamps too, as in a new container."""
    box.run("sh", "-ec", f"cd '{box.directory}'; {ARCHIVES[archive]}", "sh", "cache", "tools")


def alter(file):
    """Changes one harmless byte, far from the start, and keeps the size and the times."""
    old = file.stat()
    file.write_bytes(file.read_bytes()[:-2] + b"y\n")
    os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))


@pytest.fixture
def inputs(box, own_cache):
    """A file of each kind that the build uses, all in tools/. Each has an ending that is never read."""
    source = box.write(box.directory / "extra.c", "int extra(void) { return 0; }\n")
    library, of_cmake, cmake = (
        box.write(box.directory / "tools" / name, "") for name in ("lib/libextra.so", "own/libown.so", "cmake/cmake")
    )
    for file in (library, of_cmake):
        box.run("cc", "-shared", "-fPIC", source, "-o", file)
    logging = (
        f'-DPROGRAM="{shutil.which("cmake")}"',
        f'-DLOG="{box.directory}/cmake.calls"',
        HERE / "stand_ins/logged.c",
    )
    box.run("cc", *logging, "-o", cmake, f"-L{of_cmake.parent}", "-Wl,--no-as-needed,-rpath,$ORIGIN/../own", "-lown")
    files = {
        "compiler": wrapped_gcc(box, "tools"),
        "assembler": box.script("tools/path/as", f'exec {shutil.which("as")} "$@"'),
        "cmake": cmake,
        "a tool's library": of_cmake,
        "header": box.write(box.directory / "tools/include/forced.h", "//"),
        "library": library,
    }
    for file in files.values():
        file.write_bytes(file.read_bytes() + b"#" * 5000 + b"x\n")
    box.put_first_on_path(files["assembler"].parent)
    box.env.update(CXXFLAGS=f"-include {files['header']}", LDFLAGS=f"-L{library.parent} -lextra")
    return files


def was_cached(box, inputs, *flags):
    calls = box.write(box.directory / "cmake.calls", "")
    cached = box.validate(*CPU, "--compiler", inputs["compiler"], "--cmake", inputs["cmake"], *flags).was_cached
    assert cached == ("--build" not in calls.read_text())
    return cached


def test_it_hits_after_each_kind_of_archive(box, inputs):
    assert not was_cached(box, inputs)
    hits = {}
    for archive in ARCHIVES:
        restore(box, archive)
        hits[archive] = was_cached(box, inputs)
    assert hits == dict.fromkeys(ARCHIVES, True)


def test_a_hand_written_preset_hits_and_misses_alike(box, inputs):
    cache = {"CMAKE_CXX_COMPILER": str(inputs["compiler"])}
    box.project_presets({"name": "mine", "generator": "Ninja", "binaryDir": "build", "cacheVariables": cache})
    was_cached(box, inputs, "--preset", "mine")
    restore(box)
    assert was_cached(box, inputs, "--preset", "mine")
    alter(inputs["compiler"])
    assert not was_cached(box, inputs, "--preset", "mine")


def test_it_misses_when_a_file_changed_though_its_size_and_time_are_kept(box, own_cache, inputs):
    was_cached(box, inputs)
    for kind, file in {**inputs, "cached program": next(own_cache.rglob("host-checks"))}.items():
        alter(file)
        restore(box)
        assert not was_cached(box, inputs), kind


def test_it_misses_when_a_searched_directory_has_a_new_or_another_file(box, inputs):
    was_cached(box, inputs)
    for text in ("one", "two"):
        box.write(inputs["header"].with_name("other.h"), text)
        restore(box)
        assert not was_cached(box, inputs)


def test_contents_are_compared_only_once(box, own_cache, inputs):
    was_cached(box, inputs)
    restore(box)
    assert was_cached(box, inputs)
    next(own_cache.rglob("contents")).write_text("damaged")
    assert was_cached(box, inputs)
    restore(box)
    assert not was_cached(box, inputs)


def test_a_copy_at_another_path_runs_no_program_of_the_original(box, own_cache):
    box.validate(*CPU)
    copy = shutil.copytree(own_cache, box.directory / "copy")
    assert not box.validate(*CPU, env={"KITPROBE_CACHE_DIR": copy}).was_cached
