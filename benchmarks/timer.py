"""Runs the commands on standard input, and prints their wall seconds, CPU seconds and peak megabytes.

This is a separate, small process because a child's peak memory starts at that of its parent.
"""

import json
import os
import sys
import time

commands, expected_status, core, stdout_path, stderr_path = json.load(sys.stdin)
if core is not None:
    os.sched_setaffinity(0, {core})
flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
file_actions = [
    (os.POSIX_SPAWN_OPEN, descriptor, path, flags, 0o600) for descriptor, path in ((1, stdout_path), (2, stderr_path))
]
cpu, peak_kilobytes, start = 0, 0, time.perf_counter()
for command in commands:
    _, wait_status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=file_actions), 0)
    if os.waitstatus_to_exitcode(wait_status) != expected_status:
        with open(stderr_path, errors="replace") as stderr:
            sys.exit(f"{command[0]} exited with status {os.waitstatus_to_exitcode(wait_status)}: {stderr.read(500)}")
    cpu, peak_kilobytes = cpu + usage.ru_utime + usage.ru_stime, max(peak_kilobytes, usage.ru_maxrss)
print([time.perf_counter() - start, cpu, peak_kilobytes / 1024])
