"""What the benchmarks share: running a command, timing jobs side by side, and printing a ratio."""

import os
import statistics
import subprocess
import sys
import time


def run(*command, env=None):
    done = subprocess.run([str(word) for word in command], capture_output=True, env=env)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def run_unseen(*command, env):
    """For runs so short that pipes and a fork of Python would show in their time."""
    words, discard = [str(word) for word in command], [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(words[0], words, env, file_actions=[*discard, (os.POSIX_SPAWN_DUP2, 1, 2)])
    if os.waitpid(child, 0)[1] != 0:
        sys.exit(f"{' '.join(words)} failed")


def peak_megabytes(*command, env=None):
    """GNU time starts it, because a child of Python would count Python's memory as its own."""
    words = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=env)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def medians(rounds, *jobs, prepare=lambda: None):
    """The jobs take turns, so that a change in the machine's load falls on all of them."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for seconds, job in zip(times, jobs, strict=True):
            prepare()
            start = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds) for seconds in times]


def cores():
    return len(os.sched_getaffinity(0))


def against(value, most):
    return f"at most {most}: {'met' if value <= most else 'MISSED'}"


def show(work, seconds, peer, peer_seconds, most):
    ratio = seconds / peer_seconds
    print(f"{work:<16}{seconds:7.3f} s   {peer:<32}{peer_seconds:7.3f} s   {ratio:.3f}x, {against(ratio, most)}")
