"""What only a real GPU shows. These take the machine's own toolkit and compiler."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from sandbox import BINARY, REPOSITORY, UNPROVED
from tools import eventually

pytestmark = pytest.mark.usefixtures("gpu")

KERNELS = {
    "launch",
    "memcpy-to-device",
    "memcpy-to-host",
    "memcpy-on-device",
    "saxpy",
    "reduce-atomic",
    "matmul-shared",
    "fp16",
    "device-link",
} | {f"instructions-{name}" for name in "float conversion integer load store atomic warp cxx".split()}


@pytest.fixture(autouse=True)
def toolkit(box):
    kits = box.kitprobe("kits")["kits"]
    if not kits or not kits[0]["toolkit"]:
        pytest.skip("this machine has no CUDA toolkit")
    return Path(kits[0]["toolkit"])


def child_of_kitprobe(box, **cache):
    box.setup(UNPROVED)
    content = box.user_file()
    content["configurePresets"].append({"name": "mine", "inherits": "kitprobe", "cacheVariables": cache})
    box.write("CMakeUserPresets.json", content)
    return ("--preset", "mine")


def test_setup_proves_every_kernel_on_every_gpu_and_the_example_runs(box):
    box.copy_project(REPOSITORY / "docs/example")
    report = box.setup()
    assert report.kit["verdict"] == "proven"
    passed = {(check.get("gpu"), check["name"]) for check in report.kit["checks"] if check["status"] == "passed"}
    assert {(gpu["ordinal"], name) for gpu in report["gpus"] for name in KERNELS} <= passed
    box.build()
    assert "Passed" in box.run("ctest", "--preset", "kitprobe").stdout
    warm = box.validate()
    assert warm.was_cached and warm.kit["verdict"] == "proven"


def test_gpu_off_is_only_built(box):
    assert box.validate("--gpu", "off").kit["verdict"] == "built"


def test_a_kernel_made_wrong_fails_its_check_and_no_other(box):
    header = box.write(
        "wrong.h", "#include <cuda_runtime.h>\n#include <cuda_fp16.h>\n#define __shfl_down_sync __shfl_up_sync\n"
    )
    report = box.validate(*child_of_kitprobe(box, CMAKE_CUDA_FLAGS=f"-include {header}"), status=1)
    assert report.errors == {"wrong-result"}
    assert [name for name, status in report.checks.items() if status != "passed"] == ["reduce-atomic"]


def test_fast_math_is_proven_with_a_note(box):
    report = box.validate(*child_of_kitprobe(box, CMAKE_CUDA_FLAGS="--use_fast_math"))
    assert report.kit["verdict"] == "proven" and "--use_fast_math" in report.says("relaxed-math")


def test_a_preset_that_asks_for_native_architectures_is_proven(box):
    assert box.validate(*child_of_kitprobe(box, CMAKE_CUDA_ARCHITECTURES="native")).kit["verdict"] == "proven"


def with_ptxas_that_edits(box, toolkit, expression):
    """The flags for a copy of the toolkit whose ptxas first applies a sed expression to its input."""
    copy = box.directory / "cuda"
    shutil.copytree(toolkit, copy, symlinks=True, copy_function=lambda real, link: Path(link).symlink_to(real))
    for name in ("nvcc", "ptxas"):
        (copy / "bin" / name).unlink()
    shutil.copy(toolkit / "bin/nvcc", copy / "bin/nvcc")
    edit = f"for word; do case $word in *.ptx) sed -i '{expression}' \"$word\";; esac; done"
    box.script(copy / "bin/ptxas", f'{edit}\nexec {toolkit}/bin/ptxas "$@"')
    return ("--cuda", copy)


def test_a_ptxas_that_subtracts_for_add_is_blamed(box, toolkit):
    report = box.validate(*with_ptxas_that_edits(box, toolkit, r"s/^\s*add\.f32/sub.f32/"), status=1)
    assert report.errors == {"wrong-result"}
    assert "add.f32 of 0x" in report.says("wrong-result") and "points at the toolkit" in report.says("wrong-result")


def test_a_bit_that_is_wrong_on_one_sm_names_that_sm(box, toolkit):
    flip = r"s/^add\.rz\.f32 d0, a, b;/& mov.u32 d1, %smid; setp.eq.u32 p, d1, 1; @p xor.b32 d0, d0, 1;/"
    report = box.validate(*with_ptxas_that_edits(box, toolkit, flip), status=1)
    assert "on SM 1 only, which points at the hardware" in report.says("wrong-result")


def test_a_build_with_no_code_for_the_gpu_fails(box):
    is_ampere = box.kitprobe("scan")["gpus"][0]["compute_capability"].startswith("8.")
    flags = child_of_kitprobe(box, CMAKE_CUDA_ARCHITECTURES="75-real" if is_ampere else "80-real")
    assert "no-kernel-image" in box.validate(*flags, status=1).errors


def test_hidden_devices_fail_a_kit_that_was_just_proven(box):
    box.validate()
    assert box.validate(env={"CUDA_VISIBLE_DEVICES": ""}, status=1).errors == {"devices-hidden"}


def test_the_toolkits_stub_in_the_drivers_place_is_named(box, toolkit):
    stub = next(toolkit.glob("**/stubs/libcuda.so"), None) or pytest.skip("the toolkit has no stub")
    (box.directory / "libcuda.so.1").symlink_to(stub)
    assert box.validate(env={"LD_LIBRARY_PATH": box.directory}, status=1).errors == {"driver-stub"}


def test_the_daemon_turns_ready_with_a_proven_kit_and_then_holds_no_gpu_memory(box, serve):
    def holdings():
        """In a container the process ids are the host's or hidden, so the memory in use is compared too."""
        queries = ("--query-compute-apps=pid", "--query-gpu=memory.used")
        pids, used = (box.run("nvidia-smi", query, "--format=csv,noheader,nounits").stdout.split() for query in queries)
        return set(pids), sum(int(mebibytes) for mebibytes in used if mebibytes.isdigit())

    pids_before, used_before = holdings()
    daemon = serve()
    assert daemon.status("--wait", 300).kit["verdict"] == "proven"
    assert daemon.is_ready()

    def holds_nothing():
        pids, used = holdings()
        return pids <= pids_before and used <= used_before + 32  # a context takes hundreds of MiB

    assert eventually(holds_nothing), holdings()


def test_the_health_readings_agree_with_nvidia_smi(box):
    query = ElementTree.XML(box.run("nvidia-smi", "-q", "-x").stdout)
    cards = {card.findtext("uuid"): card for card in query.iter("gpu")}
    for gpu in box.kitprobe("scan")["gpus"]:
        card = cards[gpu["uuid"]]

        def total(*paths, card=card):
            texts = [element.text for path in paths for element in card.findall(path) if element.text.isdigit()]
            return sum(map(int, texts)) if texts else None

        def flag(path, card=card):
            return {"Yes": True, "No": False}.get(card.findtext(path))

        errors = ("dram_uncorrectable", "sram_uncorrectable", "sram_uncorrectable_parity", "sram_uncorrectable_secded")
        slowdowns = [one.text for one in card.iter() if "_reason_" in one.tag and one.tag.endswith("slowdown")]
        action = card.findtext("gpu_recovery_action", "N/A")
        links = box.run("nvidia-smi", "nvlink", "-s", "-i", gpu["uuid"]).stdout
        assert {**gpu["health"], "active_links": gpu["health"]["active_links"] or 0} == {
            "uncorrected_errors": total(*(f"ecc_errors/volatile/{name}" for name in errors)),
            "remapped_rows": total("remapped_rows/remapped_row_corr", "remapped_rows/remapped_row_unc"),
            "remap_pending": flag("remapped_rows/remapped_row_pending"),
            "remap_failed": flag("remapped_rows/remapped_row_failure"),
            "past_sram_limit": flag("ecc_errors/aggregate/sram_threshold_exceeded"),
            "needs_reset": None if action == "N/A" else action != "None",
            "throttled": "Active" in slowdowns,
            "active_links": links.count("GB/s"),
        }
        assert card.findtext("pci/pci_bus_id").lower().endswith(gpu["pci_address"])


# Holds GPU 0 until the file that it is given exists, and then writes to a bad address there.
JOB = """
#include <cstdio>
#include <unistd.h>
__global__ void write_to(int* place) { *place = 1; }
int main(int, char** words) {
  if (cudaFree(nullptr) != cudaSuccess) return 1;
  std::puts("started");
  std::fflush(stdout);
  while (access(words[1], F_OK) != 0) usleep(10000);
  write_to<<<1, 1>>>(nullptr);
  return cudaDeviceSynchronize() == cudaErrorIllegalAddress ? 0 : 1;
}
"""


def test_the_daemon_runs_a_bundle_with_no_compiler_and_leaves_a_job_and_its_xid_alone(box, serve, toolkit):
    job, end = box.directory / "job", box.directory / "end"
    box.run(toolkit / "bin/nvcc", "-arch=native", box.write(box.directory / "job.cu", JOB), "-o", job)
    box.kitprobe("bundle", "-o", box.directory / "bundle")
    flags, bare = ("--bundle", box.directory / "bundle", "--poll", 1), {"PATH": "/nonexistent"}
    daemon = serve(*flags, env=bare)
    assert daemon.status("--wait", 120).kit["verdict"] == "proven"

    def first_gpu(*flags):
        return daemon.status(*flags)["daemon"]["gpus"][0]

    with box.start(job, end) as running, box.start(BINARY, "watch-events", "nvcc") as listener:
        try:
            assert running.stdout.readline() == "started\n"
            proved_at = first_gpu()["proved_at"]
            daemon.until(lambda: first_gpu()["busy"])
            assert first_gpu("--fresh")["proved_at"] == proved_at
            daemon.stop()
            daemon = serve(*flags, env=bare)
            assert first_gpu("--wait", 120)["proved_at"] == proved_at == first_gpu("--fresh")["proved_at"]
            end.touch()
            assert running.wait(60) == 0
            heard = next((line for _ in range(4) if (line := listener.stdout.readline()).startswith("xid")), "")
            assert heard.split()[1:2] in (["13"], ["31"], ["43"])
        finally:
            end.touch()
            listener.terminate()
    daemon.until(lambda: not first_gpu()["busy"])
    report = daemon.status("--fresh")
    assert report["daemon"]["gpus"][0]["proved_at"] > proved_at and report["daemon"]["history"] == []
