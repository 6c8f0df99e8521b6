"""Breaks working kits at random, and counts how often a finding names the variable or the file. See README.md."""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cases import Case, Pool, draw_file, draw_variable, with_broken_file, with_variables
from pool import KITS, environment, load_pool

BINARY = Path(os.environ.get("KITPROBE", Path(__file__).parents[2] / "build/dev/bin/kitprobe")).resolve()
SEARCHING = "Looking for the cause"


def is_named(case: Case, findings: list[dict[str, str]]) -> bool:
    """Only an error's message and fix count, since its evidence may just quote a tool."""
    said = " ".join(f"{one['message']} {one['fix']}" for one in findings if one["severity"] == "error")
    said = said.replace("Look at LD_PRELOAD, LD_LIBRARY_PATH", "")  # said of every crash
    name = re.escape(Path(case.culprit).name)
    if case.kind != "variable" and "." not in name:  # a bare `nvcc` or `as` may be just a word
        name = rf"(?:\S*/|The file |lacks (?:\S+, )*){name}"
    return bool(re.search(rf"(?<![\w+.-]){name}(?![\w+/-]|\.\w)", said))


def clocks(pid: int) -> tuple[float, float]:
    """The time of day, and the processor time of a process with its children. The latter is fair on a busy machine."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return time.monotonic(), sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def prove(case: Case, pool: Pool, timeout: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        is_variable = case.kind == "variable"
        command = [str(BINARY), "validate", "--json", "--timeout", timeout, *KITS[case.kit].flags()]
        with open(home / "report", "w") as out:
            process = subprocess.Popen(
                command if is_variable else with_broken_file(home, case) + command,
                env=with_variables(home, pool, [case]) if is_variable else environment(home),
                cwd=home,
                stdout=out,
                stderr=subprocess.PIPE,
            )
            started = [clocks(process.pid) for line in process.stderr or () if line.startswith(SEARCHING.encode())]
            ended = clocks(process.pid)
            status = process.wait()
        seconds, cpu = (round(end - start, 1) for start, end in zip((started or [ended])[0], ended, strict=True))
        text = (home / "report").read_text(errors="replace")
    findings = json.loads(text)["findings"] if text.startswith("{") else None
    if findings is None:
        outcome = "no report"  # kitprobe itself could not start
    else:
        outcome = "passed" if status == 0 else "named" if is_named(case, findings) else "missed"
    return dict(case=asdict(case), outcome=outcome, exit=status, seconds=seconds, cpu=cpu, findings=findings)


def read_results(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def draw(seed: int, pool: Pool, earlier: list[Case]) -> Iterator[Case]:
    """No file is broken in the same way twice, and no variable gets the same value twice."""

    def key(case: Case) -> tuple[str, str]:
        return case.culprit, case.detail if case.kind == "variable" else case.kind

    chance = random.Random(seed)
    seen = set(map(key, earlier))
    while True:
        case = (draw_variable if chance.random() < 0.5 else draw_file)(chance, pool)
        if case and key(case) not in seen:
            seen.add(key(case))
            yield case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="gets one line of JSON for each case")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--failures", type=int, default=40, help="stop after this many cases that fail")
    parser.add_argument("--pool", type=Path, default=Path("build/breakages.json"), help="made if it is missing")
    parser.add_argument("--without", type=Path, nargs="*", default=[], help="leave out the cases of these results")
    parser.add_argument("--replay", type=Path, help="run the failing cases of these results, and draw none")
    parser.add_argument("--timeout", default="20", help="kitprobe's, half of which is for experiments")
    options = parser.parse_args()

    pool = load_pool(BINARY, options.pool)
    cases = draw(options.seed, pool, [Case(**one["case"]) for file in options.without for one in read_results(file)])
    if options.replay:
        cases = (Case(**one["case"]) for one in read_results(options.replay) if one["outcome"] in ("named", "missed"))
    counts: Counter[str] = Counter()
    with open(options.results, "w") as results:
        for case in cases:
            result = prove(case, pool, options.timeout)
            print(json.dumps(result), file=results, flush=True)
            print(
                f"{result['outcome']:9} {result['seconds']:4} s {result['cpu']:4} s", *asdict(case).values(), flush=True
            )
            counts[result["outcome"]] += 1
            if counts["named"] + counts["missed"] == options.failures:
                break
    print(f"named {counts['named']} of {counts['named'] + counts['missed']} failures;", dict(counts))


if __name__ == "__main__":
    main()
