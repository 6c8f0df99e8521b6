"""Fixtures: whole Debian systems with Debian's own CUDA packages. They take root's rights, and about 6 GB each."""

import json
import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("KITPROBE", REPOSITORY / "build/dev/bin/kitprobe"))
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLCHAINS = Path(os.environ.get("KITPROBE_TEST_TOOLCHAINS", CACHE_HOME / "kitprobe-test-toolchains")).resolve()
SYSTEMS = CACHE_HOME / "kitprobe-test-systems"

# The mounts end with the command's namespace.
ENTER = """
root=$1 work=$2 toolchains=$3 && shift 3
mkdir -p "$root/work" "$root$toolchains"
mount --rbind /dev "$root/dev" && mount -t proc proc "$root/proc" && mount --bind "$work" "$root/work" &&
mount --bind -o ro "$toolchains" "$root$toolchains" &&
exec chroot "$root" env -i -C /work/project HOME=/work PATH=/usr/bin:/work/bin LD_LIBRARY_PATH=/work/bin "$@"
"""


def install(release):
    root = SYSTEMS / release
    if (root / ".installed").exists():
        return root
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    subprocess.run(
        ["debootstrap", "--variant=minbase", "--components=main,contrib,non-free", release, root], check=True
    )
    for name in ("hosts", "resolv.conf"):
        shutil.copy(f"/etc/{name}", root / "etc")
    packages = "nvidia-cuda-toolkit cmake ninja-build g++ systemd"
    apt = f"apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends {packages}"
    subprocess.run(["chroot", root, "sh", "-c", apt + " && apt-get clean"], check=True)
    (root / ".installed").touch()
    return root


class System:
    """Has the example as its project, and the tests' toolchains at their own paths."""

    toolchains = TOOLCHAINS

    def __init__(self, release, work):
        self.root, self.work = install(release), work
        shutil.copytree(REPOSITORY / "docs/example", work / "project")
        (work / "bin").mkdir()
        libraries = re.findall(r"=> (\S*lib(?:fmt|boost)\S*)", subprocess.check_output(["ldd", BINARY], text=True))
        for file in (BINARY, *libraries):
            shutil.copy(file, work / "bin")

    def run(self, *words, status=0):
        enter = ["unshare", "--mount", "sh", "-c", ENTER, "sh", self.root, self.work, TOOLCHAINS]
        done = subprocess.run([*enter, *words], capture_output=True, text=True, check=False, timeout=1800)
        assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
        return done.stdout

    def boot(self, script):
        """Starts systemd in a container with no network, runs the script in it, and gives what that printed."""
        (self.work / "script").write_text("exec >/work/printed 2>&1\n" + textwrap.dedent(script))
        unit = self.work / "script.service"
        unit.write_text(
            "[Unit]\nSuccessAction=exit-force\nFailureAction=exit-force\n"
            "[Service]\nType=oneshot\nExecStart=/bin/sh -e /work/script\n"
        )
        mounts = {
            self.work: "/work",
            unit: "/etc/systemd/system/script.service",
            REPOSITORY / "packaging": "/packaging",
        }
        command = [
            "systemd-nspawn",
            "--boot",
            "--volatile=overlay",
            "--private-network",
            "--register=no",
            "--keep-unit",
        ]
        command += ["--console=passive", f"--directory={self.root}", *(f"--bind={a}:{b}" for a, b in mounts.items())]
        subprocess.run([*command, "--", "--unit=script.service"], capture_output=True, check=False, timeout=600)
        return (self.work / "printed").read_text()

    def kitprobe(self, *words, variables=(), status=0):
        return json.loads(self.run(*variables, "kitprobe", *words, "--json", status=status))


@pytest.fixture
def debian(tmp_path):
    return lambda release: System(release, tmp_path)
