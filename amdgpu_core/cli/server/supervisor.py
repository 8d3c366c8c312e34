"""Accepts clients, and passes each to an idle worker or to a newly forked one."""

import os
import select
import socket
from contextlib import suppress
from importlib import import_module

from amdgpu_core.cli.server.worker import IDLE, move_socket, run_worker

_MAX_WORKER_COUNT = 256
"""Further concurrent clients run their jobs themselves."""
_PRELOADED_MODULES = ("amdgpu_core.cli.compat.cc", "amdgpu_core.cli.jobs")


class Supervisor:
    """Serves `listener` until the pipe `shutdown_descriptor` closes."""

    def __init__(self, listener: socket.socket, shutdown_descriptor: int) -> None:
        self._listener, self._shutdown_descriptor = listener, shutdown_descriptor
        self._process_ids: dict[socket.socket, int] = {}
        """By each worker's control socket."""
        self._idle_workers: list[socket.socket] = []
        """The most recently used one is last, and gets the next job because its tables are the most complete."""

    def serve_clients(self) -> None:
        for name in _PRELOADED_MODULES:
            import_module(name)
        while True:
            sources: list[socket.socket | int] = [self._shutdown_descriptor, self._listener, *self._process_ids]
            ready = select.select(sources, [], [])[0]
            for control in self._process_ids.keys() & ready:
                self._receive_worker_state(control)
            if self._shutdown_descriptor in ready:
                break
            if self._listener in ready:
                with suppress(OSError), self._listener.accept()[0] as connection:
                    self._dispatch_connection(connection)
        self._listener.close()
        # A busy worker serves a client that outlives the command, and exits when that job ends.
        for control in list(self._idle_workers):
            self._remove_worker(control)

    def _receive_worker_state(self, control: socket.socket) -> None:
        with suppress(OSError):
            if control.recv(1) == IDLE:
                self._idle_workers.append(control)
                return
        self._remove_worker(control)

    def _remove_worker(self, control: socket.socket) -> None:
        if control in self._idle_workers:
            self._idle_workers.remove(control)
        process_id = self._process_ids.pop(control)
        control.close()
        os.waitpid(process_id, 0)

    def _dispatch_connection(self, connection: socket.socket) -> None:
        if self._idle_workers or len(self._process_ids) < _MAX_WORKER_COUNT:
            control = self._idle_workers.pop() if self._idle_workers else self._fork_worker(connection)
            socket.send_fds(control, [b"c"], [connection.fileno()])

    def _fork_worker(self, connection: socket.socket) -> socket.socket:
        control, worker_end = socket.socketpair()
        with worker_end:
            if process_id := os.fork():
                self._process_ids[control] = process_id
                return control
            try:
                for inherited in (self._listener, connection, control, *self._process_ids):
                    inherited.close()
                os.close(self._shutdown_descriptor)
                run_worker(move_socket(worker_end.detach()))
            finally:
                os._exit(1)
