"""The worker process. A message is an 8-byte length and a pickle, on standard input or output."""

import gc
import os
import pickle
import signal
import sys
import traceback
from typing import BinaryIO
lazy import resource

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.registry.manager import get_registry

HEADER_SIZE = 8
OUT_OF_MEMORY_STATUS = 3
MEMORY_LIMIT = 2 << 30
_RESTART_SIZE = 1 << 30
"""After this peak size, the process is replaced, which returns its caches and its fragmented heap to the system."""
_FULL_COLLECTION_INTERVAL = 50


def encode_message(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(payload).to_bytes(HEADER_SIZE) + payload


def detach_standard_output() -> BinaryIO:
    """Return the standard output as a private stream. Whatever a plugin prints then goes to standard error."""
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return stream


def _describe_exception(error: Exception) -> Rejected:
    if known_error := error if isinstance(error, Rejected) else get_registry().make_plugin_error(error):
        return Rejected(known_error.message, known_error.hint, code=known_error.code)
    traceback.print_exception(error)
    return Rejected(f"the analysis failed with {error!r}", "the server's log has the traceback")


def _is_too_large() -> bool:
    return sys.platform == "linux" and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10 > _RESTART_SIZE


def serve_requests() -> None:
    """A request has the changed buffers, a function and its arguments. The reply has its result or a Rejected."""
    output, request_count = detach_standard_output(), 0
    buffers: dict[str, bytes] = {}
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "linux" and not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] <= MEMORY_LIMIT:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    gc.disable()  # The collections below run between jobs, where they delay no reply.
    while header := sys.stdin.buffer.read(HEADER_SIZE):
        changed_buffers, function, arguments = pickle.loads(sys.stdin.buffer.read(int.from_bytes(header)))
        buffers = {path: content for path, content in (buffers | changed_buffers).items() if content is not None}
        try:
            result = function(buffers, *arguments)
        except MemoryError:  # There is no memory for a reply.
            os._exit(OUT_OF_MEMORY_STATUS)
        except Exception as error:
            result = _describe_exception(error)
        output.write(encode_message((result, _is_too_large())))
        output.flush()
        request_count += 1
        gc.collect(0)
        gc.collect(1 if request_count % _FULL_COLLECTION_INTERVAL else 2)


if __name__ == "__main__":
    serve_requests()
