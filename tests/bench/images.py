"""Packs this machine's toolchains into an image, and times `kitprobe scan --root` beside `tar -t` on its layers."""

import argparse
import hashlib
import itertools
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from timing import against

MOST_RATIO = 1.5
MOST_MEGABYTES = 200
LAYERS = 8
COMPRESSORS = {"zstd": ["zstd", "-q", "-c"], "gzip": ["gzip", "-1", "-c"]}


def paths_under(directories):
    for directory in directories:
        for parent, dirs, files in os.walk(directory):
            dirs.sort()
            yield from (Path(parent, name) for name in [*dirs, *sorted(files)])


def write_layers(directories, scratch, size):
    """Real files at their own paths. If they are too few, they come again under /srv."""
    prefixes = itertools.chain([""], (f"srv/{number}" for number in itertools.count()))
    left = ((path, prefix + str(path)) for prefix in prefixes for path in paths_under(directories))
    layers, count, written = [scratch / f"{number}.tar" for number in range(LAYERS)], 0, 0
    for number, layer in enumerate(layers, 1):
        with tarfile.open(layer, "w", format=tarfile.GNU_FORMAT) as archive:
            while written + archive.offset < size * number / LAYERS:
                path, name = next(left)
                if os.access(path, os.R_OK) or path.is_symlink():
                    archive.add(path, name, recursive=False)
                    count += 1
        written += layer.stat().st_size
    print(f"{written / 1e9:.1f} GB in {LAYERS} layers, {count} files")
    return layers


def write_layout(directory, layers):
    """Moves the layers there, and returns where they are. Their digests are made up, since nothing checks them."""
    blobs = directory / "blobs/sha256"
    blobs.mkdir(parents=True)

    def add(file):
        blob = file.rename(blobs / hashlib.sha256(file.name.encode()).hexdigest())
        return {"digest": f"sha256:{blob.name}", "size": blob.stat().st_size}

    def add_json(name, content):
        (directory / name).write_text(json.dumps(content))
        return add(directory / name)

    listed = [add(layer) for layer in layers]
    rootfs = {"diff_ids": [one["digest"] for one in listed]}
    config = add_json("config", {"os": "linux", "architecture": "amd64", "rootfs": rootfs})
    manifest = add_json("manifest", {"config": config, "layers": listed})
    (directory / "index.json").write_text(json.dumps({"manifests": [manifest]}))
    (directory / "oci-layout").write_text("{}")
    return [blobs / one["digest"].partition(":")[2] for one in listed]


def measure(*command):
    """Seconds, seconds of CPU and peak megabytes. A direct child would count Python's memory as its own."""
    words = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        errors = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(words)} failed: {errors}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, int(errors.split()[-1]) * 1024 / 1e6


def compare(form, kitprobe, image, layers, rounds):
    """Returns the inventory. The first scan also brings the image into the page cache."""
    report = json.loads(subprocess.check_output([kitprobe, "scan", "--root", image, "--json"]))
    ours, tars = [], []
    for _ in range(rounds):
        ours.append(measure(kitprobe, "scan", "--root", image))
        tars.append([sum(column) for column in zip(*(measure("tar", "-tf", one) for one in layers), strict=True)])
    (seconds, cpu, _), (tar_seconds, tar_cpu, _) = (
        map(statistics.median, zip(*runs, strict=True)) for runs in (ours, tars)
    )
    peak, ratio = max(run[2] for run in ours), seconds / tar_seconds
    print(
        f"{form:<14}{seconds:6.2f} s, tar -t{tar_seconds:6.2f} s: {ratio:.2f}x, {against(ratio, MOST_RATIO)}; "
        f"CPU{cpu:6.2f} s and{tar_cpu:6.2f} s: {cpu / tar_cpu:.2f}x; {peak:.0f} MB, {against(peak, MOST_MEGABYTES)}",
        flush=True,
    )
    return {key: report[key] for key in ("toolkits", "compilers", "build_tools", "libraries")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitprobe")
    parser.add_argument("--gigabytes", type=float, default=5, help="it needs twice this on the temporary disk")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--compress", nargs="*", choices=COMPRESSORS, default=list(COMPRESSORS))
    options = parser.parse_args()

    toolkits = sorted({path.resolve() for path in Path("/usr/local").glob("cuda*")})
    directories = [
        "/usr/bin",
        "/usr/include",
        "/usr/lib/gcc",
        *Path("/usr/share").glob("cmake*"),
        *toolkits,
        "/usr/share",
        "/usr/lib",
    ]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        layers = write_layout(scratch / "plain", write_layers(directories, scratch, options.gigabytes * 1e9))
        archive = scratch / "image.tar"
        subprocess.run(["tar", "-cf", archive, "-C", scratch / "plain", "."], check=True)
        os.sync()
        expected = compare("plain archive", options.kitprobe, archive, layers, options.rounds * 5)
        print(", ".join(f"{len(found)} {kind}" for kind, found in expected.items()))
        archive.unlink()
        for form in options.compress:
            packed = [scratch / f"{number}.{form}" for number in range(LAYERS)]
            for layer, file in zip(layers, packed, strict=True):
                with open(file, "wb") as out:
                    subprocess.run([*COMPRESSORS[form], layer], stdout=out, check=True)
            packed = write_layout(scratch / form, packed)
            if compare(f"{form} layout", options.kitprobe, scratch / form, packed, options.rounds) != expected:
                sys.exit(f"the {form} layout gave another inventory")


if __name__ == "__main__":
    main()
