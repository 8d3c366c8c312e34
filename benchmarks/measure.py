"""Measures two implementations of one job, in alternating runs."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from . import tools

_MIN_SECONDS_PER_RUN = 0.4


class Job(NamedTuple):
    name: str
    commands: list
    exit_status: int = 0
    is_pinned: bool = True
    """Whether it is restricted to one core."""
    reports_time: bool = False
    """Whether it prints its own wall and CPU seconds."""


class Comparison(NamedTuple):
    inputs: list[Path]
    subject: Job
    baseline: Job
    verify_output: Callable[[Path], None]
    """Takes the file with the subject's standard output. Raises BenchmarkError."""


class Measurement(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def _measure_job(job, stdout_path):
    core = max(os.sched_getaffinity(0)) if job.is_pinned else None
    request = [job.commands, job.exit_status, core, stdout_path, stdout_path.with_suffix(".stderr")]
    timer = [sys.executable, "-IS", Path(__file__).with_name("timer.py")]
    wall, cpu, megabytes = json.loads(tools.run_command(timer, json.dumps(request, default=str)))
    if job.reports_time:
        wall, cpu = json.loads(stdout_path.read_text())
    return Measurement(wall, cpu, megabytes)


def measure_comparison(comparison, min_runs, output_directory):
    """Return the best measurements of the subject and the baseline. Raises BenchmarkError.

    Short jobs are the noisiest and the cheapest, so they get up to five times `min_runs` runs.
    """
    subject, baseline = [], []
    for run_count in range(1, 5 * min_runs + 1):
        subject.append(_measure_job(comparison.subject, output_directory / "subject.stdout"))
        baseline.append(_measure_job(comparison.baseline, output_directory / "baseline.stdout"))
        total_seconds = sum(measurement.wall for measurement in subject + baseline)
        if run_count >= min_runs and total_seconds > (min_runs - 1) * _MIN_SECONDS_PER_RUN:
            break
    comparison.verify_output(output_directory / "subject.stdout")
    return [Measurement(*map(min, zip(*measurements, strict=True))) for measurements in (subject, baseline)]
