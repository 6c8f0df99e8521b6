"""Times finding toolchains beside `conan profile detect`, and on ten times the installs."""

import argparse
import json
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from timing import against, cores, medians, peak_megabytes, run, run_unseen, show

TIMES = 10
DIRECTORIES_ON_PATH = 500


def census(report):
    return {kind: len(report[kind]) for kind in ("toolkits", "compilers", "kits")}


def beside_conan(kitprobe, conan, env, rounds):
    def detect():
        run_unseen(conan, "profile", "detect", "--force", env=env)

    def cold():
        shutil.rmtree(env["KITPROBE_CACHE_DIR"], ignore_errors=True)
        run_unseen(kitprobe, "scan", env=env)

    detect()
    commands = ("scan", "kits", "env")
    warm = [partial(run_unseen, kitprobe, command, env=env) for command in commands]
    peer, seconds = medians(rounds, detect, cold)
    show("cold scan", seconds, "conan profile detect", peer, 0.4)
    peer, *times = medians(rounds, detect, *warm)
    for command, seconds in zip(commands, times, strict=True):
        show(f"warm {command}", seconds, "conan profile detect", peer, 0.025)


def multiplied(installs, scratch, env):
    """The environment of a machine with ten copies of each install. Hard links make them, on the same disk."""
    copies = [scratch / f"copy-{number}" for number in range(TIMES)]
    for copy in copies:
        run("cp", "-al", installs, copy)
    directories = [scratch / f"bin-{number}" for number in range(DIRECTORIES_ON_PATH - len(env["PATH"].split(":")))]
    for directory in directories:
        directory.mkdir()
        for number in range(20):
            (directory / f"tool-{number}").touch(0o755)
    path = ":".join((*map(str, directories), env["PATH"]))
    return {**env, "PATH": path, "KITPROBE_SEARCH_PATH": ":".join(map(str, copies))}


def at_scale(kitprobe, env, large, rounds):
    print("ten times the installs:", census(json.loads(run(kitprobe, "kits", "--json", env=large))))
    for name, flags, count, most in (("warm", (), rounds, 7), ("cold", ("--no-cache",), 3, TIMES)):
        jobs = [partial(run_unseen, kitprobe, "kits", *flags, env=one) for one in (env, large)]
        usual, seconds = medians(count, *jobs)
        show(f"{name} kits, 10x", seconds, "the installs as they are", usual, most)
    # A cold run's peak would be that of the largest compiler which it starts.
    megabytes = peak_megabytes(kitprobe, "kits", env=large)
    print(f"warm kits, 10x  {megabytes:7.1f} MB, {against(megabytes, 50)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitprobe", type=Path)
    parser.add_argument("conan", type=Path)
    parser.add_argument("installs", type=Path, help="a directory of install prefixes")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    kitprobe, installs = options.kitprobe.resolve(), options.installs.resolve()

    with tempfile.TemporaryDirectory(dir=installs.parent) as home:
        os.chdir(home)
        env = {"PATH": os.environ["PATH"], "HOME": home, "KITPROBE_CACHE_DIR": f"{home}/cache"}
        env["KITPROBE_SEARCH_PATH"] = str(installs)
        found = census(json.loads(run(kitprobe, "kits", "--json", env=env)))
        print(f"{found}, {cores()} cores; medians of {options.rounds}")
        beside_conan(kitprobe, options.conan, env, options.rounds)
        at_scale(kitprobe, env, multiplied(installs, Path(home), env), options.rounds)


if __name__ == "__main__":
    main()
