"""Draws breakages from the pool, and applies them. No installed file is written to."""

import os
import random
import re
import stat
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pool import CUDA_12, CUDA_13, KITS, Kit, environment

Pool = dict[str, dict[str, list[str]]]

BAD_FLAGS = "--no-such-flag -m32 -nostdinc -fno-exceptions -std=c++98 -lnothing -Dmain=start -Dsize_t=int -nostdlib"
TAKES_FLAGS = re.compile(r"FLAGS|OPTIONS")
TAKES_DIRS = re.compile(r"PATH$|PREFIX$|DIR$|ROOT$")


@dataclass(frozen=True)
class Case:
    kit: str
    kind: str  # variable, removed, truncated or swapped
    culprit: str
    detail: str = ""  # the value, the length that is left, or the file that takes its place


def kind_of(file: Path) -> str:
    if re.search(r"\.(a|o|bc|so[.\d]*)$", file.name):
        return "library"
    return "header" if "include" in file.parts else "program or data"


def twin_of(file: Path, kit: Kit) -> Path | None:
    """The file of that name in another release, with as much of the same path as possible."""
    of_toolkit = kit.toolkit and file.is_relative_to(kit.toolkit)
    other = (CUDA_12 if kit.toolkit == CUDA_13 else CUDA_13) if of_toolkit else kit.other_release
    twins = sorted(filter(Path.is_file, other.rglob(file.name)), key=lambda one: (len(one.parts), one))
    twin = max(twins, key=lambda one: len(os.path.commonprefix([str(one)[::-1], str(file)[::-1]])), default=None)
    return twin if twin and twin.read_bytes() != file.read_bytes() else None


def draw_file(chance: random.Random, pool: Pool) -> Case | None:
    """Half are a toolkit's. Headers are most of the files, so the kind of file is drawn first."""
    of_toolkit = chance.random() < 0.5
    name = chance.choice([name for name, kit in KITS.items() if kit.toolkit or not of_toolkit])
    kit = KITS[name]
    kind = chance.choice(["header", "library", "program or data"])
    files = [Path(file) for file in pool[name]["files"] if file.startswith(f"{kit.toolkit}/") == of_toolkit]
    file = chance.choice([file for file in files if kind_of(file) == kind])
    way = chance.choice(["removed", "truncated", "swapped"])
    if way == "swapped":
        twin = twin_of(file, kit)
        return Case(name, way, str(file), str(twin)) if twin else None
    length = 0 if chance.random() < 0.25 else int(file.stat().st_size * chance.uniform(0.05, 0.95))
    return Case(name, way, str(file), str(length) if way == "truncated" else "")


def wrong_value(chance: random.Random, name: str) -> str:
    if TAKES_FLAGS.search(name):
        return chance.choice(BAD_FLAGS.split())
    if TAKES_DIRS.search(name):
        return chance.choice(["{shadow}", "{shadow}/absent", "{shadow}:/usr/bin:/bin"])
    return chance.choice(["{shadow}/absent", "nonsense", "1", "--no-such-flag", "%q("])


def make_shadow(directory: Path, pool: Pool, case: Case) -> Path:
    """A directory in which some files that the build uses have useless namesakes."""
    names = sorted({Path(file).name for file in pool[case.kit]["files"]} | {"as", "ld", "ar"})
    chance = random.Random(case.culprit + case.kit)
    for name in chance.sample(names, len(names) // 2):
        (directory / name).write_text("#!/bin/sh\nexit 1\n")
        (directory / name).chmod(0o755)
    return directory


def with_variables(home: Path, pool: Pool, cases: list[Case]) -> dict[str, str]:
    values = {case.culprit: case.detail for case in cases}
    for case in cases:
        if "{shadow}" in case.detail:
            shadow = make_shadow(Path(tempfile.mkdtemp(dir=home)), pool, case)
            values[case.culprit] = case.detail.format(shadow=shadow)
    return {**environment(home), **values}


def small_project_builds(pool: Pool, cases: list[Case]) -> bool:
    kit = KITS[cases[0].kit]
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        source, language = ("main.cu", "CUDA") if kit.toolkit else ("main.cpp", "CXX")
        (home / source).write_text("#include <cstdio>\nint main() {}\n")
        (home / "CMakeLists.txt").write_text(f"project(small {language})\nadd_executable(small {source})\n")
        tools = f"-DCMAKE_CXX_COMPILER={kit.cxx} -DCMAKE_CUDA_HOST_COMPILER={kit.cxx} -DCMAKE_CUDA_ARCHITECTURES=80"
        tools += f" -DCMAKE_CUDA_COMPILER={kit.toolkit}/bin/nvcc -DCMAKE_CUDA_COMPILER_FORCED=1"
        script = f"/usr/bin/cmake -G Ninja -B out {tools} && /usr/bin/ninja -C out && out/small"
        env = with_variables(home, pool, cases)
        return subprocess.run(script, shell=True, cwd=home, env=env, capture_output=True).returncode == 0


def draw_variable(chance: random.Random, pool: Pool) -> Case | None:
    """Most wrong values are harmless, and a proof is slow. So half of the draws screen a group on a small project."""
    name = chance.choice(list(KITS))
    names = pool[name]["variables"]
    if KITS[name].toolkit:  # the other kits cover what every build reads
        names = sorted(set(names) - set(pool["gcc12"]["variables"]))
    if chance.random() < 0.5:
        variable = chance.choice([one for one in names if re.search(r"FLAGS$|(?<!_PREFIX_)PATH$", one)])
        return Case(name, "variable", variable, wrong_value(chance, variable))
    group = [Case(name, "variable", one, wrong_value(chance, one)) for one in chance.sample(names, 16)]
    if small_project_builds(pool, group):
        return None
    while len(group) > 1:
        half = len(group) // 2
        group = group[half:] if small_project_builds(pool, group[:half]) else group[:half]
    return group[0]


def with_broken_file(home: Path, case: Case) -> list[str]:
    """A command's prefix, which lays the change over the file's directory, read-only, in a private mount namespace."""
    file = Path(case.culprit)
    layer = home / "layer"
    layer.mkdir()
    if case.kind == "removed":
        os.mknod(layer / file.name, stat.S_IFCHR, 0)  # overlayfs hides a file behind this
    else:
        is_swapped = case.kind == "swapped"
        content = Path(case.detail).read_bytes() if is_swapped else file.read_bytes()[: int(case.detail)]
        (layer / file.name).write_bytes(content)
        (layer / file.name).chmod(file.stat().st_mode)
    script = 'mount -t overlay overlay -o "ro,lowerdir=$1:$2" "$2" && shift 2 && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", str(layer), str(file.parent)]
