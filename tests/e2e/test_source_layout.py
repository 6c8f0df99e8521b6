"""The rules of docs/architecture.md that a search of the source can check."""

import json
import re

import pytest
from sandbox import REPOSITORY

# A directory may include only itself and those before it.
LAYERS = [
    *(f"toolchains/{name}" for name in "base host platforms compilers build_tools".split()),
    *(f"toolchains/{name}" for name in "model backends libraries kits".split()),
    "presets",
    *(f"probe/{name}" for name in "system cache config project install diagnose experiments proof".split()),
    *(f"probe/{name}" for name in "verdict images report pipeline daemon commands cli".split()),
]
LIST_OF_BACK_ENDS = "toolchains/backends/backend.cpp"

NVIDIAS = re.compile(
    r"(?i:nvcc|nvml|nvidia|libcuda|nvcuda|cudart|ptxas|fatbinary|ccbin|cudatoolkit)|\bcu[A-Z]\w+|CUDA(_[A-Z]|CXX|ARCHS)"
)
MAY_KNOW_NVIDIA = (
    "toolchains/backends/nvidia/",
    LIST_OF_BACK_ENDS,
    # What HIP and the imitations of CUDA have of it.
    *(f"toolchains/backends/{name}" for name in ("hip_language.", "amd/", "others/table.")),
    "toolchains/base/codes.def",  # the text of docs/findings.md
    "probe/commands/descriptions.cpp",  # the text of docs/commands.md
    # The log rules, which must know what every tool prints.
    *(f"probe/diagnose/{name}" for name in ("log/", "known_names.", "local_fixes.")),
)


def sources():
    files = [file for top in ("toolchains", "presets", "probe") for file in (REPOSITORY / top).rglob("*")]
    wanted = [file for file in files if file.suffix in (".h", ".cpp", ".def")]
    return {str(file.relative_to(REPOSITORY)): file.read_text() for file in wanted}


def layer_of(name):
    layers = [index for index, layer in enumerate(LAYERS) if name.startswith(layer + "/")]
    assert layers, f"{name} is in no layer"
    return layers[0]


def wrong_includes(name, text):
    def is_wrong(header):
        back_end = re.match(r"toolchains/backends/\w+/", header)
        reaches_into_back_end = back_end and not name.startswith(back_end[0]) and name != LIST_OF_BACK_ENDS
        return layer_of(header) > layer_of(name) or reaches_into_back_end

    return [header for header in re.findall(r'^#include "(.+)"', text, re.MULTILINE) if is_wrong(header)]


def knowledge_of_nvidia(name, text):
    code = [line.split("// ")[0] for line in text.splitlines()]  # a comment may give an example
    return [] if name.startswith(MAY_KNOW_NVIDIA) else [line for line in code if NVIDIAS.search(line)]


def exit_statuses_made(name, text):
    return [] if name.startswith(("probe/verdict/", "toolchains/base/finding.")) else re.findall(r"exit_status\(", text)


@pytest.mark.parametrize("rule", [wrong_includes, knowledge_of_nvidia, exit_statuses_made])
def test_the_source_has_no(rule):
    files = sources()
    assert len(files) > 100
    assert {name: found for name, text in files.items() if (found := rule(name, text))} == {}


@pytest.mark.parametrize(
    "rule, name, line",
    [
        (wrong_includes, "presets/emit.cpp", '#include "probe/config/record.h"'),
        (wrong_includes, "probe/proof/proof.cpp", '#include "probe/verdict/decide.h"'),
        (wrong_includes, "toolchains/kits/pairing.cpp", '#include "toolchains/backends/nvidia/driver.h"'),
        (knowledge_of_nvidia, "toolchains/kits/pairing.cpp", 'root / "bin/nvcc"'),
        (knowledge_of_nvidia, "probe/system/shared_library_posix.cpp", 'dlopen("libcuda.so.1", RTLD_LAZY)'),
        (knowledge_of_nvidia, "presets/emit.cpp", '"CMAKE_CUDA_COMPILER"'),
        (exit_statuses_made, "probe/commands/scan.cpp", "report.exit = exit_status(findings);"),
    ],
)
def test_a_line_that_breaks_a_rule_is_caught(rule, name, line):
    assert rule(name, line)


def test_the_unit_tests_mirror_the_sources_directories():
    tests = [file.relative_to(REPOSITORY / "tests/unit") for file in (REPOSITORY / "tests/unit").rglob("*_test.cpp")]
    assert tests and all(test.parent.parts and (REPOSITORY / test.parent).is_dir() for test in tests)


def test_vcpkg_installs_each_boost_library_that_the_source_includes():
    manifest = json.loads((REPOSITORY / "vcpkg.json").read_text())
    ports = {port if isinstance(port, str) else port["name"] for port in manifest["dependencies"]}
    included = {name for text in sources().values() for name in re.findall(r"#include <boost/(\w+)", text)}
    needed = {"boost-" + ("config" if name == "version" else name.replace("_", "-")) for name in included}
    assert needed == {port for port in ports if port.startswith("boost-")}
    assert re.fullmatch("[0-9a-f]{40}", manifest["builtin-baseline"])  # Visual Studio's own vcpkg demands one


def test_the_suite_and_the_example_are_ascii():
    """cl.exe reads a source in the machine's code page, and in a CJK one warns C4819 or swallows the next line."""
    files = [file for name in ("kernels", "docs/example") for file in (REPOSITORY / name).rglob("*.*")]
    sources = [file for file in files if file.suffix in (".c", ".cpp", ".cu", ".cuh", ".h", ".def")]
    assert len(sources) > 50 and [file for file in sources if not file.read_bytes().isascii()] == []


def test_no_kernel_takes_a_tensor_map_by_value():
    """MSVC cannot pass CUtensorMap's alignment of 128 (C2719), and without /Zc:__cplusplus it drops the alignment."""
    texts = [file.read_text() for file in (REPOSITORY / "kernels").rglob("*.cu*")]
    parameters = [found for text in texts for found in re.findall(r"__grid_constant__ (?:const )?(\w+)", text)]
    assert parameters and "CUtensorMap" not in parameters
