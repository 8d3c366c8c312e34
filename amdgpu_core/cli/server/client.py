"""Sends this process's command to a worker. It imports only built-in modules, since start-up is its whole cost.

The request is a 4-byte length and a marshalled tuple, with every open descriptor and the working directory attached.
The worker answers ACCEPTED and then a byte with the exit status, or closes the connection to decline.
"""

import _socket
import marshal
import os
import sys

ACCEPTED = b"+"
MAX_DESCRIPTOR_COUNT = 128
MAX_DESCRIPTOR = 255
"""A worker keeps its own descriptors above this number."""
_INTERPRETER_VARIABLES = (b"PYTHON", b"LANG", b"LC_")


def get_process_identity() -> tuple[object, ...]:
    """Return the process state that a worker cannot adopt for one job, and that must therefore equal the client's."""
    root = os.stat("/")
    with open("/proc/self/limits", "rb", buffering=0) as limits:
        resource_limits = limits.read()
    return (
        (sys.prefix, __file__, tuple(sys.flags), sys.path),
        sorted(item for item in os.environb.items() if item[0].startswith(_INTERPRETER_VARIABLES)),
        (os.geteuid(), os.getegid(), os.getgroups(), os.process_cpu_count()),
        (root.st_dev, root.st_ino, os.readlink("/proc/self/ns/mnt")),
        resource_limits,
    )


def _list_descriptors() -> list[int]:
    descriptors = []
    for name in os.listdir("/proc/self/fd"):
        try:
            if os.get_inheritable(int(name)):
                descriptors.append(int(name))
        except OSError:  # the descriptor of the listing itself
            pass
    return descriptors


def _send_request(connection: _socket.socket, socket_path: str, program: str) -> bool:
    """Return whether a worker has accepted the job."""
    descriptors = _list_descriptors()
    if (
        not {0, 1, 2} <= set(descriptors)
        or len(descriptors) > MAX_DESCRIPTOR_COUNT
        or max(descriptors) > MAX_DESCRIPTOR
    ):
        return False
    umask = os.umask(0)
    os.umask(umask)
    request = marshal.dumps((get_process_identity(), program, sys.argv, dict(os.environb), umask, descriptors))  # type: ignore[arg-type]
    connection.connect(socket_path)
    directory = os.open(".", os.O_PATH)
    try:
        rights = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in (*descriptors, directory))
        connection.sendmsg([len(request).to_bytes(4)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
    finally:
        os.close(directory)
    connection.sendall(request)
    return connection.recv(1) == ACCEPTED


def run_on_server(socket_path: str, program: str) -> None:
    """Exit with the job's status, or return if no worker takes the job."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    is_accepted = False
    try:
        is_accepted = _send_request(connection, socket_path, program)
        status = connection.recv(1) if is_accepted else b""
    except OSError:
        status = b""
    except KeyboardInterrupt:
        # The end of the request stream interrupts the worker, which removes its partial outputs before it answers.
        try:
            connection.shutdown(_socket.SHUT_WR)
            while connection.recv(2):
                pass
        finally:
            os._exit(130)
    if status:
        os._exit(status[0])
    if is_accepted:
        try:
            os.write(2, b"amdgpu: error: the server's worker process ended during this job [limit]\n")
        finally:
            os._exit(1)
    connection.close()
