"""Writes output files atomically, and never over an input.

A regular file is written to a staging file in its directory, which is renamed when the command has read all its
inputs. A descriptor, device or pipe is written directly. Files are compared by device and inode, not by path.
"""

import errno
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
lazy import re

from amdgpu_core.diagnostics import Rejected, UsageError, make_file_error
from amdgpu_core.support.records import Record

STANDARD_STREAM = "-"
type Chunk = bytes | bytearray | memoryview

_MAX_SYMLINK_DEPTH = 40
_SOURCE_SUFFIXES = (".s", ".sx", ".asm", ".inc")
_DESCRIPTOR_DIRECTORY_PATTERN = r"/dev/fd|/proc/(\d+)(?:/task/\d+)?/fd"
_CONTROL_CHARACTER_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))}

_input_names: dict[tuple[int, int], str] = {}
"""The inputs of the running command, by file identity."""


def protect_inputs(paths: Iterable[str]) -> None:
    """Make it an error for the running command to write to any of these files. `-` is standard input."""
    for path in paths:
        if identity := _get_file_identity(0 if path == STANDARD_STREAM else path):
            _input_names.setdefault(identity, "standard input" if path == STANDARD_STREAM else path)


def clear_protected_inputs() -> None:
    _input_names.clear()


def _get_file_identity(file: str | int) -> tuple[int, int] | None:
    """Return the device and inode, or None unless `file` stores data: a terminal may be both input and output."""
    try:
        file_status = os.stat(file)
    except OSError:
        return None
    has_storage = stat.S_ISREG(file_status.st_mode) or stat.S_ISBLK(file_status.st_mode)
    return (file_status.st_dev, file_status.st_ino) if has_storage else None


def _is_text_file(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        first_block = file.read(4096)
        return bool(first_block) and b"\0" not in first_block
    return False


class Output(Record):
    """One output of `open_outputs`. Worker processes may write it. The write methods raise AssemblyError."""

    name: str
    """The path as the user gave it."""
    destination: str | int
    """The path with its final symbolic links resolved, or a descriptor of this process."""
    staging_path: str = ""
    """Empty if the destination is written directly."""

    def write_text(self, text: str | Iterable[Chunk]) -> None:
        """Write a string, escaping control characters on a terminal, or chunks that are known to be printable."""
        self._write_content(text, is_binary=False)

    def write_binary(self, chunks: Iterable[Chunk]) -> None:
        if self.staging_path and self.name.lower().endswith(_SOURCE_SUFFIXES) and _is_text_file(self.name):
            # In `-o *.s` the first source becomes the output, and so is not an input.
            raise UsageError(f"binary output would replace the source file {self.name}", "choose another output file")
        self._write_content(chunks, is_binary=True)

    def _write_content(self, content: str | Iterable[Chunk], is_binary: bool) -> None:
        is_path = isinstance(self.destination, str)
        if not self.staging_path:  # a staged output is checked when it is committed
            self.require_not_input()
        with _convert_os_errors(self.name):
            try:
                # Append mode avoids truncating the file of another process's descriptor.
                mode = "xb" if self.staging_path else "ab" if is_path else "wb"
                with open(self.staging_path or self.destination, mode, closefd=is_path) as file:
                    if self.staging_path:
                        with suppress(OSError):  # the destination does not exist, or the file system has no modes
                            os.chmod(self.staging_path, os.stat(self.destination).st_mode & 0o777)
                    if is_binary and file.isatty():
                        raise UsageError("cannot write binary output to a terminal", "specify an output file with -o")
                    if isinstance(content, str):
                        text = content.translate(_CONTROL_CHARACTER_ESCAPES) if file.isatty() else content
                        content = [text.encode(errors="surrogateescape")]
                    file.writelines(content)
            except BaseException:
                self.discard_staging_file()
                raise

    def require_not_input(self) -> None:
        if (identity := _get_file_identity(self.destination)) in _input_names:
            message = f"the output {_get_display_name(self.name)} would replace an input, {_input_names[identity]}"
            raise UsageError(message, "choose another output file")

    def discard_staging_file(self) -> None:
        if self.staging_path:
            with suppress(OSError):
                os.unlink(self.staging_path)


@contextmanager
def open_outputs(paths: Sequence[str]) -> Iterator[list[Output]]:
    """Yield an Output for each path, and commit those that the block wrote. An exception discards all of them.

    Raise UsageError, and replace no file, if an output is another output or a protected input.
    """
    outputs = [_resolve_output(path) for path in paths]
    for output in outputs:
        output.require_not_input()
    staged_outputs = [output for output in outputs if output.staging_path]
    if len(staged_outputs) > 1:
        _require_distinct_destinations(staged_outputs)
    try:
        yield outputs
        for output in staged_outputs:  # the block may have protected more inputs
            output.require_not_input()
        _commit_outputs(staged_outputs)
    except BaseException:
        for output in staged_outputs:
            output.discard_staging_file()
        raise


def _resolve_output(name: str) -> Output:
    """Resolve the symbolic links of the path `name` one at a time.

    `realpath` would resolve `/dev/fd/N` to the descriptor's file. It would also normalize `missing/../k.s` and `k.s/`,
    which the operating system rejects, to `k.s`.
    """
    if name == STANDARD_STREAM:
        return Output(name, 1)
    path = name
    with _convert_os_errors(name):
        for _ in range(_MAX_SYMLINK_DEPTH):
            directory, filename = os.path.split(path)
            if filename.isdecimal() and (
                match := re.fullmatch(_DESCRIPTOR_DIRECTORY_PATTERN, os.path.realpath(directory))
            ):
                is_own_descriptor = match[1] is None or os.path.samefile(f"/proc/{match[1]}", "/proc/self")
                return Output(name, int(filename) if is_own_descriptor and os.path.lexists(path) else path)
            if not os.path.islink(path):
                if not filename or (os.path.exists(path) and not os.path.isfile(path)):
                    return Output(name, path)
                return Output(name, path, os.path.join(directory, f".amdgpu-{os.urandom(6).hex()}.partial"))
            path = os.path.join(directory, os.readlink(path))
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _require_distinct_destinations(outputs: list[Output]) -> None:
    """Compare directory entries, not inodes: hard links are replaced independently of each other."""
    outputs_by_entry: dict[tuple[int, int, str], Output] = {}
    for output in outputs:
        directory, filename = os.path.split(str(output.destination))
        with suppress(OSError):  # the write reports a missing directory
            file_status = os.stat(directory or os.curdir)
            first_output = outputs_by_entry.setdefault((file_status.st_dev, file_status.st_ino, filename), output)
            if first_output is not output:
                raise _make_collision_error(first_output, output)


def _commit_outputs(outputs: list[Output]) -> None:
    committed_outputs: dict[tuple[int, int], Output] = {}
    for output in outputs:
        if identity := _get_file_identity(output.staging_path):
            # On a case-insensitive file system, different names can still be one directory entry.
            if (replaced_identity := _get_file_identity(output.destination)) in committed_outputs:
                raise _make_collision_error(committed_outputs[replaced_identity], output)
            with _convert_os_errors(output.name):
                os.replace(output.staging_path, str(output.destination))
            committed_outputs[identity] = output


def _make_collision_error(first: Output, second: Output) -> UsageError:
    return UsageError(f"the outputs {first.name} and {second.name} are the same file", "choose another output file")


def _get_display_name(path: str) -> str:
    return "<stdout>" if path == STANDARD_STREAM else path


@contextmanager
def _convert_os_errors(path: str) -> Iterator[None]:
    """Convert an OSError to an AssemblyError. BrokenPipeError propagates, so that the command exits silently."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        file_error = Rejected(f"cannot write the file: {error.strerror}", code="file")
        raise make_file_error(file_error, _get_display_name(path)) from None
