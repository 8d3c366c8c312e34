"""Runs a batch of assembly jobs in worker processes, with a progress bar."""

import gc
import os
import signal
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
lazy import multiprocessing
lazy import threading
lazy from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

lazy from rich.console import Console
lazy from rich.progress import track

from amdgpu_core.cli.console import collect_garbage
from amdgpu_core.cli.jobs import Job, JobResult, run_job
from amdgpu_core.diagnostics import Rejected


def run_batch(jobs: list[Job], process_count: int | None) -> Generator[JobResult]:
    """Yield the results in the order of `jobs`. Closing the generator terminates the workers."""
    gc.freeze()  # a collection would write to the start-up objects, and each forked worker would copy their pages
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _exit_on_signal)
    with _start_jobs(jobs, min(process_count or os.process_cpu_count() or 1, len(jobs))) as results:
        if sys.stderr.isatty():
            console = Console(stderr=True, soft_wrap=True)  # it also prints the diagnostics, which must not be wrapped
            yield from track(results, "Assembling", len(jobs), console=console, transient=True)
        else:
            yield from results


def _exit_on_signal(signal_number: int, _frame: object) -> None:
    """Unwind the stack, which removes the staging files of the batch."""
    raise SystemExit(128 + signal_number)


@contextmanager
def _start_jobs(jobs: list[Job], process_count: int) -> Iterator[Iterator[JobResult]]:
    if process_count == 1:
        yield map(_run_job_and_collect_garbage, jobs)
        return
    # `fork` is not the default start method. With the others, each worker repeats the start-up.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(process_count, context, initializer=_initialize_worker)
    try:
        # `map` forks the workers before the progress bar starts its thread; forking with threads can deadlock.
        yield pool.map(_run_job_and_collect_garbage, jobs, chunksize=max(1, len(jobs) // (16 * process_count)))
    except BrokenExecutor:
        raise Rejected("a worker process was killed", "if memory ran out, lower -j", code="limit") from None
    else:
        pool.shutdown()
    finally:  # a running worker could create a staging file after the cleanup
        for worker in multiprocessing.active_children():
            worker.kill()
            worker.join()


def _initialize_worker() -> None:
    """Ignore SIGINT, which the parent process handles, and exit when the parent exits, even on SIGKILL."""

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run_job_and_collect_garbage(job: Job) -> JobResult:
    result = run_job(job, frees_memory=True)
    collect_garbage()
    return result
