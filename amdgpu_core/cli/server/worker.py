"""Runs clients' commands one after another in one process, so that the tables built for a target are reused."""

import fcntl
import marshal
import os
import signal
import socket
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from amdgpu_core.cli.console import EXIT_BAD_INPUT, EXIT_INTERRUPTED, collect_garbage, run_command
from amdgpu_core.cli.main import run_program
from amdgpu_core.cli.server.client import ACCEPTED, MAX_DESCRIPTOR, MAX_DESCRIPTOR_COUNT, get_process_identity
from amdgpu_core.registry.entry_points import compute_distribution_fingerprint

IDLE = b"i"
"""The message with which a worker asks the supervisor for another connection."""
_POLL_INTERVAL_SECONDS = 0.02
_MAX_RESIDENT_PAGES = 1 << 16
"""A worker that has grown past this exits after its job, so that one large source does not hold memory for a build."""
_STATEFUL_MODULES = frozenset({"typer", "rich", "multiprocessing", "logging"})
"""So does one that has imported any of these: they keep a client's environment, or its warnings about plugins."""


def move_socket(descriptor: int) -> socket.socket:
    """Renumber a socket so that a client's descriptors can keep their own numbers."""
    moved = socket.socket(fileno=fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, MAX_DESCRIPTOR + 1))
    os.close(descriptor)
    return moved


def run_worker(control: socket.socket) -> NoReturn:
    """Serve the connections that arrive on `control` until it closes."""
    try:
        identity, fingerprint = get_process_identity(), compute_distribution_fingerprint()
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            with move_socket(descriptors[0]) as connection:
                if compute_distribution_fingerprint() != fingerprint:
                    break
                status = _serve_connection(connection, identity)
                is_reusable = status != EXIT_INTERRUPTED and _is_state_reusable()
                with suppress(OSError):
                    if is_reusable:  # First, so that the client's successor finds this worker idle.
                        control.send(IDLE)
                with suppress(OSError):
                    if status is not None:
                        connection.send(bytes([status]))
            if not is_reusable:
                break
            collect_garbage()
    finally:
        os._exit(0)


def _is_state_reusable() -> bool:
    with open("/proc/self/statm", "rb", buffering=0) as statistics:
        return int(statistics.read().split()[1]) <= _MAX_RESIDENT_PAGES and _STATEFUL_MODULES.isdisjoint(sys.modules)


def _serve_connection(connection: socket.socket, identity: object) -> int | None:
    """Return the job's exit status, or None if the client has to run it itself."""
    header, received, _, _ = socket.recv_fds(connection, 4, MAX_DESCRIPTOR_COUNT + 1)
    descriptors = [fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, MAX_DESCRIPTOR + 1) for descriptor in received]
    for descriptor in received:
        os.close(descriptor)
    try:
        request = connection.recv(int.from_bytes(header), socket.MSG_WAITALL)
        client_identity, program, arguments, environment, umask, numbers = marshal.loads(request)
        if client_identity != identity:
            return None
        os.fchdir(descriptors[-1])
        os.umask(umask)
        _replace_environment(environment)
        sys.argv = arguments
        connection.send(ACCEPTED)
        with _adopt_descriptors(dict(zip(numbers, descriptors[:-1], strict=True))):
            return _run_job(connection, program)
    finally:
        os.chdir("/")
        for descriptor in descriptors:
            os.close(descriptor)


def _replace_environment(environment: dict[bytes, bytes]) -> None:
    current = dict(os.environb)
    for name in current.keys() - environment.keys():
        del os.environb[name]
    os.environb.update(environment.items() - current.items())


@contextmanager
def _adopt_descriptors(descriptors: dict[int, int]) -> Iterator[None]:
    """Give each descriptor the number that it has in the client, and create the standard streams as Python does."""
    for number, descriptor in descriptors.items():
        os.dup2(descriptor, number)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, buffering, stream.encoding, stream.errors, closefd=False)  # noqa: SIM115
        for number, mode, buffering, stream in (
            (0, "r", -1, sys.stdin),
            (1, "w", -1, sys.stdout),
            (2, "w", 1, sys.stderr),
        )
    )
    try:
        yield
    finally:
        for stream in sys.stdout, sys.stderr:
            with suppress(OSError):  # `run_command` has reported a failed write
                stream.close()
        null_descriptor = os.open(os.devnull, os.O_RDWR)
        for number in descriptors:
            if number > 2:
                os.close(number)
            else:
                os.dup2(null_descriptor, number)
        os.close(null_descriptor)


def _run_job(connection: socket.socket, program: str) -> int:
    """The client sends nothing after its request, so a readable `connection` means that it was interrupted or killed.

    A timer polls it. A single SIGIO would be lost if it arrived just before a blocking read.
    """

    def interrupt_job(*_: object) -> None:
        with suppress(BlockingIOError):
            connection.recv(1, socket.MSG_DONTWAIT)
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            raise KeyboardInterrupt

    try:
        signal.signal(signal.SIGALRM, interrupt_job)
        signal.setitimer(signal.ITIMER_REAL, _POLL_INTERVAL_SECONDS, _POLL_INTERVAL_SECONDS)
        interrupt_job()
        return run_command(lambda: run_program(program))
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except Exception:
        traceback.print_exc()
        return EXIT_BAD_INPUT
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
