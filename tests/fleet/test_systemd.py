"""systemd's own tools read packaging/systemd. No unit is started."""

from fnmatch import fnmatch

import pytest
from site_of_servers import PACKAGING

UNIT = PACKAGING / "systemd/kitprobe.service"


def complaints(site, unit):
    # It exits 0 after a key or a value that it ignores, so only its silence counts.
    done = site.run("systemd-analyze", "verify", unit, status=None)
    return [line for line in (done.stdout + done.stderr).splitlines() if done.returncode or "kitprobe" in line]


def test_systemd_has_no_complaint_about_the_unit_but_has_one_about_a_misspelt_copy(site):
    assert complaints(site, UNIT) == []
    misspelt = site.write("kitprobe.service", UNIT.read_text().replace("ProtectHome=", "ProtectHouse="))
    assert "ProtectHouse" in " ".join(complaints(site, misspelt))


def test_sysusers_makes_the_user_that_the_unit_runs_as(site):
    root = site.directory / "root"
    site.write(root / "etc/group", "video:x:44:\n")
    site.run("systemd-sysusers", f"--root={root}", PACKAGING / "systemd/kitprobe.sysusers.conf")
    user = (root / "etc/passwd").read_text().split(":")[0]
    assert f"User={user}" in UNIT.read_text().splitlines()
    assert f"video:x:44:{user}" in (root / "etc/group").read_text().splitlines()


# nvgpu registers under its platform device's name (OE4T/linux-nvgpu, os/linux/ioctl.c), and the nodes are those of
# OE4T/meta-tegra's devices.csv. systemd.resource-control(5) matches a name of /proc/devices as a glob.
@pytest.mark.parametrize("device", ["/dev/nvmap", "char-17000000.gpu", "char-57000000.gpu", "/dev/dri/renderD128"])
def test_the_unit_allows_jetsons_devices(device):
    rules = [
        line.removeprefix("DeviceAllow=") for line in UNIT.read_text().splitlines() if line.startswith("DeviceAllow=")
    ]
    assert any(fnmatch(f"{device} rw", rule) for rule in rules)
