"""Fixtures: a sandbox with its servers, and a daemon of a CPU kit in it."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
pytest.register_assert_rewrite("sandbox", "site_of_servers")

from site_of_servers import Daemon, Site  # noqa: E402


@pytest.fixture
def site(tmp_path_factory):
    # Not tmp_path, whose long name leaves no room for a socket's.
    site = Site(tmp_path_factory.mktemp("site"), tmp_path_factory.getbasetemp() / "cache")
    yield site
    site.stop_all()


@pytest.fixture
def daemon(site):
    return Daemon(site)
