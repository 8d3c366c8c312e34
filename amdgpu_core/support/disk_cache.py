"""Disposable files in the user's cache directory. A missing, read-only or corrupt one only costs time.

A file has a checksummed, marshalled header, and then a payload whose parts the header's owner verifies. It is used only
if it belongs to the user and nobody else can write it. This module is on the start-up path of every command.
"""

import marshal
import os
import sys
import time
from _imp import source_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_FILE_COUNT = 64
_MIN_AGE_NS = 2_000_000_000
_START_TIME_NS = time.time_ns()
_PREFIX_SIZE = 16
"""The header's size and its checksum."""


exit_actions: list[Callable[[], None]] | None = None
"""The functions that write caches after a successful command. None in a process that does not call them."""


def run_exit_actions() -> None:
    for save_cache in exit_actions or ():
        save_cache()


def compute_checksum(content: bytes) -> bytes:
    """Return Python's 8-byte hash for bytecode files, which needs no import."""
    return source_hash(0, content)


type FileSignature = tuple[int, int, int] | None
_signatures: dict[str, FileSignature] = {}


def get_file_signature(path: str) -> FileSignature:
    """Return a value that changes whenever the file is written or replaced, or None if there is no file.

    A process keeps the first value that it saw, so whatever it derives from a later version is never taken for valid.
    """
    if path not in _signatures:
        try:
            status = os.stat(path)
            _signatures[path] = status.st_ctime_ns, status.st_size, status.st_ino
        except OSError:
            _signatures[path] = None
    return _signatures[path]


def are_signatures_stable(*signatures: FileSignature) -> bool:
    """Return whether the files are older than this process. A new one can change without getting another timestamp."""
    return all(signature is None or signature[0] < _START_TIME_NS - _MIN_AGE_NS for signature in signatures)


class CacheFile:
    """The file of one `kind` for this interpreter, module search path and `subject`.

    `format_module` is the path of the module that defines the contents, so that no other version of it reads them.
    """

    def __init__(self, kind: str, format_module: str, subject: str = "") -> None:
        self._descriptor = -1
        self._payload_start = 0
        directory = os.environ.get("AMDGPU_CACHE_DIR")
        if directory is None:
            base = os.environ.get("XDG_CACHE_HOME", "")
            directory = os.path.join(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "amdgpu")
        self._directory = directory if os.path.isabs(directory) and os.name == "posix" else ""
        versions = [get_file_signature(path) for path in (sys.executable, __file__, format_module)]
        key = repr((sys.executable, sys.version, tuple(sys.flags), sys.path, versions, subject)).encode()
        self._path = f"{self._directory}/{kind}-{compute_checksum(key).hex()}.cache"

    def read_header(self) -> object:
        """Open the file, and return its header, or None if there is no valid one."""
        if not self._directory:
            return None
        try:
            self._descriptor = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
            status = os.fstat(self._descriptor)
            if status.st_uid != os.geteuid() or status.st_mode & 0o022:
                return None
            prefix = os.read(self._descriptor, _PREFIX_SIZE)
            header = os.read(self._descriptor, min(int.from_bytes(prefix[:8]), status.st_size))
        except OSError:
            return None
        self._payload_start = _PREFIX_SIZE + len(header)
        return marshal.loads(header) if compute_checksum(header) == prefix[8:] else None

    def read_payload(self, offset: int, size: int, checksum: bytes) -> bytes | None:
        try:
            content = os.pread(self._descriptor, size, self._payload_start + offset)
        except OSError:
            return None
        return content if compute_checksum(content) == checksum else None

    def close_file(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1

    def is_writable(self) -> bool:
        """Create the directory if necessary. Another user's directory does not count, even for root."""
        try:
            os.makedirs(self._directory, 0o700, exist_ok=True)
            return os.stat(self._directory).st_uid == os.geteuid() and os.access(self._directory, os.W_OK)
        except OSError:
            return False

    def replace_file(self, header: object, payload: bytes = b"") -> None:
        """Write the file atomically, and remove the oldest files past the limit."""
        if not self.is_writable():
            return
        try:
            encoded = marshal.dumps(header)  # type: ignore[arg-type]
        except ValueError:  # a plugin's value has a type that cannot be stored
            return
        staging_path = f"{self._path}.{os.urandom(6).hex()}.cache"
        try:
            with open(os.open(staging_path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.writelines([len(encoded).to_bytes(8), compute_checksum(encoded), encoded, payload])
            os.replace(staging_path, self._path)
            self._remove_oldest_files()
        except OSError:
            if os.path.exists(staging_path):
                os.unlink(staging_path)

    def _remove_oldest_files(self) -> None:
        kind = os.path.basename(self._path).partition("-")[0]
        with os.scandir(self._directory) as entries:
            files = [entry for entry in entries if entry.name.startswith(f"{kind}-") and entry.name.endswith(".cache")]
        for entry in sorted(files, key=lambda entry: -entry.stat().st_mtime_ns)[_MAX_FILE_COUNT:]:
            os.unlink(entry.path)
