"""A small project that notes what was built and tested, parents for it, and things that befall its directory."""

import shutil

from sandbox import cmake_cache

WINDOWS = {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}

# Fields of cmake-presets(7) with which a build or test preset fails here, or does less than the whole.
NARROWING = {
    "build": {
        "for-windows": {"condition": WINDOWS},
        "for-another-name": {"condition": {"type": "notEquals", "lhs": "${presetName}", "rhs": "kitprobe"}},
        "for-an-ide": {"environment": {"IDE": "$vendor{ide.root}"}},
        "for-msbuild": {"nativeToolOptions": ["/p:CL_MPcount=8", "--no-such-option"]},
        "dry-run": {"nativeToolOptions": ["-n"]},
        "only-docs": {"targets": "docs"},
    },
    "test": {
        "for-windows": {"condition": WINDOWS},
        "for-an-ide": {"output": {"outputLogFile": "$vendor{ide.root}/log"}},
        "includes": {"filter": {"include": {"name": "first"}}},
        "excludes": {"filter": {"exclude": {"name": "second"}}},
        "only-shows": {"execution": {"showOnly": "human"}},
    },
}
HARMLESS = {
    "build": [{}, {"jobs": 2}, {"configuration": "Debug", "verbose": True}, {"inheritConfigureEnvironment": False}],
    "test": [{}, {"output": {"outputOnFailure": True}}, {"execution": {"jobs": 2, "noTestsAction": "error"}}],
}


def write_project(box, compiles=True):
    """Without the compiler it configures much faster."""
    program = "program" if compiles else "touch"
    box.cmake_lists(
        "CXX" if compiles else "NONE",
        "enable_testing()",
        "add_executable(program program.cpp)" if compiles else "",
        "add_custom_target(generated ALL COMMAND ${CMAKE_COMMAND} -E touch generated.done VERBATIM)",
        "add_custom_target(docs)",
        f"add_test(NAME first COMMAND {program} first.done)",
        f"add_test(NAME second COMMAND {program} second.done)",
    )
    box.write("program.cpp", '#include <stdio.h>\nint main(int, char** words) { return !fopen(words[1], "w"); }\n')


def assert_line_does_everything(box, line, cmake):
    """Runs the line that setup printed, and then the tests."""
    for note in box.project.rglob("*.done"):
        note.unlink()
    box.run("sh", "-c", line)
    box.run(shutil.which("ctest", path=cmake.parent), "--preset", "kitprobe")
    notes = list(box.project.rglob("*.done"))
    assert sorted(note.stem for note in notes) == ["first", "generated", "second"]
    assert cmake_cache(notes[0].parent)["CMAKE_HOME_DIRECTORY"] == str(box.project)


def random_companions(random, kind):
    """Up to three presets for the configure preset `base`, some of which have their fields from a hidden parent."""
    presets = []
    for name in random.sample(["base", "one", "two"], random.randint(0, 3)):
        fields = random.choice(list(NARROWING[kind].values()) + HARMLESS[kind])
        if random.random() < 0.3:
            presets.append({"name": f"{name}-parent", "hidden": True, **fields})
            fields = {"inherits": f"{name}-parent"}
        presets.append({"name": name, "configurePreset": "base", **fields})
    return presets


def clear_build(box):
    shutil.rmtree(box.project / "build", ignore_errors=True)
    return box.project / "build"


def build_is_a_file(box):
    clear_build(box).write_text("#!/bin/sh\n")


def build_is_a_dangling_link(box):
    clear_build(box).symlink_to(box.directory / "unmounted/scratch")


def project_is_copied(box):
    box.project = shutil.copytree(box.project, box.directory / "copy", symlinks=True)


def project_is_moved(box):
    box.project = box.project.rename(box.directory / "moved")


def invalid_presets_arrive(box):
    box.project_presets({"name": "base"}, {"name": "other", "binaryDirectory": "misspelt"})


def parent_comes_to_narrow(box):
    def presets(fields):
        return [{"name": name, "configurePreset": "base", **fields} for name in ("base", "one", "two")]

    builds, tests = presets(NARROWING["build"]["only-docs"]), presets(NARROWING["test"]["includes"])
    box.project_presets({"name": "base"}, buildPresets=builds, testPresets=tests)


OBSTACLES = (build_is_a_file, build_is_a_dangling_link, invalid_presets_arrive)
CHANGES = (*OBSTACLES, project_is_copied, project_is_moved, parent_comes_to_narrow)
