"""memory_limit.py MEGABYTES COMMAND...: does for one command what the kernel does for a cgroup with a memory limit.

While the command's processes together hold more than the limit, the largest of them is killed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def descendants(pid):
    """Each as (resident bytes, process id)."""
    found = []
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
                found += [(pages * os.sysconf("SC_PAGE_SIZE"), child), *descendants(child)]
    return found


with subprocess.Popen(sys.argv[2:]) as command:
    while command.poll() is None:
        processes = descendants(command.pid)
        if sum(size for size, _ in processes) > int(sys.argv[1]) << 20:
            with contextlib.suppress(ProcessLookupError):
                os.kill(max(processes)[1], signal.SIGKILL)
        time.sleep(0.05)
sys.exit(command.returncode)
