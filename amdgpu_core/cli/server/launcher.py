"""Runs the user's command with a supervisor beside it, and ends as the command does."""

import os
import shutil
import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from amdgpu_core.cli.console import print_diagnostics
from amdgpu_core.cli.entry import SOCKET_VARIABLE
from amdgpu_core.cli.module_cache import disable_caches
from amdgpu_core.diagnostics import Diagnostic, Location
lazy from amdgpu_core.cli.server.supervisor import Supervisor

_FORWARDED_SIGNALS = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
_EXIT_NOT_EXECUTABLE, _EXIT_NOT_FOUND = 126, 127


def run_with_server(command: list[str]) -> int:
    """Return the command's exit status. If a signal ended the command, end with the same signal."""
    signal_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*_FORWARDED_SIGNALS, signal.SIGCHLD})
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with _start_supervisor(signal_mask) as variables:
        try:
            process_id = os.posix_spawnp(
                command[0],
                command,
                _read_initial_environment() | variables,
                setsigmask=signal_mask,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these
            )
        except (OSError, ValueError) as error:
            message = f"cannot run {command[0]!r}: {getattr(error, 'strerror', error)}"
            print_diagnostics([Diagnostic("error", "file", message, Location("amdgpu"))])
            return _EXIT_NOT_FOUND if isinstance(error, FileNotFoundError) else _EXIT_NOT_EXECUTABLE
        status = _wait_for_command(process_id)
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {-status})
        signal.raise_signal(-status)
    return status


def _read_initial_environment() -> dict[bytes, bytes]:
    """`os.environ` differs from it in the C locale, where Python sets LC_CTYPE."""
    with open("/proc/self/environ", "rb") as file:
        entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    return {name: value for name, _, value in entries if name}


def _wait_for_command(process_id: int) -> int:
    while True:
        received = signal.sigwaitinfo({*_FORWARDED_SIGNALS, signal.SIGCHLD})
        if received.si_signo == signal.SIGCHLD:
            ended_id, wait_status = os.waitpid(process_id, os.WNOHANG)
            if ended_id:
                return os.waitstatus_to_exitcode(wait_status)
        elif received.si_pid:  # A terminal's signal has no sender, and has reached the command already.
            os.kill(process_id, received.si_signo)


@contextmanager
def _start_supervisor(signal_mask: set[int]) -> Iterator[dict[bytes, bytes]]:
    """Yield the environment variables that lead clients to it: none if its socket cannot be created."""
    directory = ""
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    try:
        directory = tempfile.mkdtemp(prefix="amdgpu-")
        listener.bind(socket_path := os.path.join(directory, "socket"))
        listener.listen(socket.SOMAXCONN)
    except OSError:
        shutil.rmtree(directory, ignore_errors=True)
        socket_path = ""
    if not socket_path:
        yield {}
        return
    shutdown_read, shutdown_write = os.pipe()
    if not (process_id := os.fork()):
        _run_supervisor(listener, shutdown_read, directory, signal_mask)
    listener.close()
    os.close(shutdown_read)
    try:
        yield {os.fsencode(SOCKET_VARIABLE): os.fsencode(socket_path)}
    finally:
        os.close(shutdown_write)
        os.waitpid(process_id, 0)
        shutil.rmtree(directory, ignore_errors=True)


def _run_supervisor(
    listener: socket.socket, shutdown_descriptor: int, directory: str, signal_mask: set[int]
) -> NoReturn:
    """Its own session keeps terminal signals from the workers. It also cleans up after a killed launcher."""
    try:
        os.setsid()
        disable_caches()
        signal.pthread_sigmask(signal.SIG_SETMASK, signal_mask)
        # Readers of the command's pipes must not wait for this process.
        null_descriptor = os.open(os.devnull, os.O_RDWR)
        for number in range(3):
            os.dup2(null_descriptor, number)
        for number in set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2, listener.fileno(), shutdown_descriptor}:
            with suppress(OSError):
                os.close(number)
        Supervisor(listener, shutdown_descriptor).serve_clients()
    finally:
        shutil.rmtree(directory, ignore_errors=True)
        os._exit(0)
