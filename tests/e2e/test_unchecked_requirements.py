"""The few requirements that a command may leave unchecked. It then passes, with a warning."""

import pytest
from sandbox import CPU, UNPROVED

HARDWARE = [{"gpu": "require"}, {"driver": ">=9999"}, {"gpus": {"count": 8}}]


def warns(report):
    return report.finding("requirement-not-checked")["severity"] == "warning"


@pytest.mark.parametrize("config", HARDWARE[1:], ids=str)
@pytest.mark.parametrize("command", [("validate",), ("setup", UNPROVED), ("kits",)], ids=" ".join)
def test_gpu_off_leaves_the_hardware_unchecked(box, old_kit, command, config):
    box.write("kitprobe.json", config)
    assert warns(box.kitprobe(*command, *old_kit))


@pytest.mark.parametrize("config", HARDWARE, ids=str)
def test_a_typed_cuda_none_leaves_the_files_hardware_unchecked(box, config):
    box.write("kitprobe.json", config)
    assert warns(box.validate(*CPU))


@pytest.mark.parametrize("config", HARDWARE, ids=str)
def test_making_a_bundle_leaves_the_hardware_unchecked_unless_gpu_is_typed(box, gpus, cuda_kit, config):
    gpus.set()
    box.write("kitprobe.json", config)
    assert warns(box.kitprobe("bundle", *cuda_kit, "-o", "out"))
    assert "gpu-missing" in box.kitprobe("bundle", *cuda_kit, "-o", "out", "--gpu", "require", status=3).errors


@pytest.mark.parametrize("config", HARDWARE, ids=str)
def test_the_scan_of_an_image_leaves_the_hardware_unchecked(box, cuda12, config):
    assert warns(box.kitprobe("scan", "--root", "/", "--search", cuda12, "--config", box.write("needs.json", config)))


@pytest.mark.parametrize(
    "config",
    [{"cuda": "/opt/x"}, {"compiler": "/opt/x/g++"}, {"cmake": ">=99"}, {"visual_studio": 17}, {"match_python": "sh"}],
    ids=str,
)
def test_running_a_bundle_leaves_unchecked_what_it_cannot_tell(box, gpus, config):
    box.write("kitprobe.json", config)
    assert warns(box.validate(*gpus.bundle()))


def test_running_a_bundle_checks_what_its_manifest_tells(box, gpus):
    met = {"cuda": "12.4", "compiler": "gcc@8", "arch": ["80"], "std": 17, "with": ["cudnn?"], "generator": "Ninja"}
    box.write("kitprobe.json", met)
    assert "requirement-not-checked" not in box.validate(*gpus.bundle()).codes
    unmet = {"cuda": "13", "compiler": "gcc@9", "arch": "90", "std": 20, "with": "cudnn", "generator": "Unix Makefiles"}
    for key, value in unmet.items():
        box.write("kitprobe.json", met | {key: value})
        assert box.validate(*gpus.bundle(), status=3).errors, key


def test_architectures_do_not_apply_to_a_kit_without_cuda(box):
    box.write("kitprobe.json", {"cuda": "none", "arch": ["35"]})
    assert box.validate().kit["architectures"] == []


@pytest.mark.parametrize("command", [("scan",), ("lock", UNPROVED, *CPU)], ids=lambda words: words[0])
def test_scan_and_lock_read_kitprobe_json_only_when_it_is_named(box, command):
    box.write("kitprobe.json", {"compiler": "gcc@1"})
    assert not box.kitprobe(*command).errors
    assert "requirement-unmet" in box.kitprobe(*command, "--config", "kitprobe.json", status=3).errors
