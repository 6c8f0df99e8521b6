"""Times a cold proof of six kits, and a cold full level, beside a cold quick level of one kit. It needs a GPU."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import cores, medians, run, show

KITS = 6


def usable_kits(kitprobe, *flags):
    report = json.loads(run(kitprobe, "kits", "--json", *flags))
    return [kit for kit in report["kits"] if kit["verdict"] == "untested" and kit["toolkit"]]


def flags_for_six_kits(kitprobe, scratch):
    """Adds copies of the best toolkit, each of which is built and run like any other, until there are six kits."""
    copies = scratch / "toolkits"
    copies.mkdir()
    flags = ["--compiler", "gcc", "--search", copies]
    while 0 < len(kits := usable_kits(kitprobe, *flags)) < KITS:
        run("cp", "-a", kits[0]["toolkit"], copies / f"cuda-{len(kits)}")
    if len(kits) != KITS:
        sys.exit(f"this machine's toolkits and GCCs make {len(kits)} kits, and not {KITS}")
    return flags


def prove_cold(kitprobe, cache, expected_kits, *flags):
    shutil.rmtree(cache, ignore_errors=True)
    kits = json.loads(run(kitprobe, "validate", "--json", *flags))["kits"]
    if (proven := sum(kit["verdict"] == "proven" for kit in kits)) != expected_kits:
        sys.exit(f"not the run that was to be timed: {proven} kits were proven")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitprobe", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    kitprobe = options.kitprobe.resolve()

    with tempfile.TemporaryDirectory() as name:
        os.chdir(scratch := Path(name))
        os.environ["KITPROBE_CACHE_DIR"] = str(cache := scratch / "cache")
        prove = partial(prove_cold, kitprobe, cache)
        six = partial(prove, KITS, "--all", *flags_for_six_kits(kitprobe, scratch))
        six()  # brings the tools into the page cache
        print(f"{usable_kits(kitprobe)[0]['name']}, {cores()} cores; medians of {options.rounds}")
        quick, of_six, full = medians(options.rounds, partial(prove, 1), six, partial(prove, 1, "--level", "full"))
        show("six kits", of_six, "one kit", quick, 2)
        show("full level", full, "quick level", quick, 4)


if __name__ == "__main__":
    main()
