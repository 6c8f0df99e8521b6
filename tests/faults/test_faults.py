"""Produces each fault with real tools, and cures it. KITPROBE_KEEP_LOGS=1 saves the logs as samples."""

import os
from pathlib import Path

import of_compilers
import of_drivers
import of_libraries
import of_projects
import of_toolkits
import pytest
from machine import HERE, Machine, flat

LOGS = HERE.parent / "samples/logs"
TABLES = (of_compilers, of_toolkits, of_drivers, of_libraries, of_projects)
SCENARIOS = [scenario for table in TABLES for scenario in table.SCENARIOS]
HAS_GPU = any(Path("/dev").glob("nvidia[0-9]*")) or Path("/dev/dxg").exists()


@pytest.mark.skipif(HAS_GPU, reason="the scenarios are of a machine without a GPU")
@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_fault_is_produced_and_cured(scenario, tmp_path):
    machine = Machine(scenario, tmp_path)
    status, log = machine.attempt()
    (tmp_path / "failed.log").write_text(log)
    assert status != 0, log
    assert scenario.tell in flat(log), log

    if cure := scenario.cure:
        machine.apply(cure)
        status, output = machine.attempt()
        assert scenario.tell not in flat(output), output
        assert cure.leaves in flat(output) if cure.leaves else status == 0, output

    if os.environ.get("KITPROBE_KEEP_LOGS") == "1":
        LOGS.mkdir(exist_ok=True)
        (LOGS / f"{scenario.name}.log").write_bytes(machine.neutral(log).encode())


def test_each_scenario_has_its_log():
    assert sorted(log.stem for log in LOGS.glob("*.log")) == sorted(scenario.name for scenario in SCENARIOS)
