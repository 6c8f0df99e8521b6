"""Files far larger than any real one are read, or refused, with little work."""

import json

import pytest
from sandbox import BINARY, CPU, UNPROVED


def setup_on_a_budget(box, *words, status):
    """The limit is on processor time, which a busy machine does not use up, and is many times what is needed."""
    return box.run("sh", "-c", 'ulimit -t 30; exec "$@"', "sh", BINARY, "setup", *CPU, UNPROVED, *words, status=status)


def test_macros_that_would_expand_to_gigabytes_are_refused(box):
    copies = {f"COPY{number}": "$env{LONG}" for number in range(2000)}
    box.project_presets({"name": "base", "environment": {"LONG": "x" * 900_000, **copies}})
    done = setup_on_a_budget(box, "--inherit", "base", status=2)
    assert "16 MiB" in done.stdout + done.stderr


def test_a_cmakelists_of_megabytes_is_searched_once(box):
    box.write("CMakeLists.txt", b"cmake_minimum_required " * 100_000 + b" " * 1_000_000)
    setup_on_a_budget(box, status=0)


@pytest.mark.parametrize(
    ("vendor", "status", "says"),
    [
        ({"list": [{}] * 10_000}, 0, ""),
        ({"list": [{}] * 1_000_000}, 2, "more than 10000 members"),
        (dict.fromkeys(map(str, range(500_000)), 0), 2, "more than 10000 members"),
        ({"lists": [[0] * 1000] * 1000}, 2, "more than 250000 values"),
    ],
    ids=["longest-list", "long-list", "many-keys", "many-values"],
)
def test_json_past_a_limit_is_refused(box, vendor, status, says):
    box.write("CMakePresets.json", json.dumps({"version": 3, "vendor": vendor}))
    assert says in setup_on_a_budget(box, status=status).stderr
