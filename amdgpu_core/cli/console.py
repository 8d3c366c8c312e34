"""Process exit, diagnostics, input and output for all commands."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
lazy import json

from amdgpu_core.cli.outputs import STANDARD_STREAM as STANDARD_STREAM
from amdgpu_core.cli.outputs import Chunk, clear_protected_inputs, open_outputs, protect_inputs
from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Location, Rejected, escape_unprintable, make_file_error
from amdgpu_core.diagnostics import UsageError as UsageError
from amdgpu_core.support import limits
lazy from amdgpu_core.registry.manager import get_registry
lazy from amdgpu_core.support.heap import prepare_large_heap
lazy from amdgpu_core.syntax.sources import read_file, read_view

EXIT_BAD_INPUT, EXIT_BAD_USAGE, EXIT_INTERRUPTED = 1, 2, 130
_LARGE_INPUT_BYTES = 1 << 20
_has_stderr_failed = False


@contextmanager
def convert_to_usage_error() -> Iterator[None]:
    """Convert a Rejected from the block to a UsageError."""
    try:
        yield
    except Rejected as error:
        raise UsageError(error.message, error.hint, code=error.code) from None


def run_command(command: Callable[[], object]) -> int:
    """Call `command`, print any error that it raises, and return the exit status, which an integer result sets."""
    global _has_stderr_failed
    _has_stderr_failed = False
    clear_protected_inputs()
    try:
        exit_status = command()
        sys.stdout.flush()
    except SystemExit as exit_request:
        exit_status = exit_request.code
    except AssemblyError as error:
        print_diagnostics(error.diagnostics)
        exit_status = EXIT_BAD_INPUT
    except Rejected as error:
        print_diagnostics(make_file_error(error, "amdgpu").diagnostics)
        exit_status = EXIT_BAD_USAGE if isinstance(error, UsageError) else EXIT_BAD_INPUT
    except KeyboardInterrupt:
        exit_status = EXIT_INTERRUPTED
    except BrokenPipeError:
        return EXIT_BAD_INPUT
    except Exception as error:
        if plugin_error := get_registry().make_plugin_error(error):
            print_diagnostics(make_file_error(plugin_error, "amdgpu").diagnostics)
        elif isinstance(error, OSError):  # such as help text written to a full device
            print_diagnostics([Diagnostic("error", "file", str(error), Location("amdgpu"))])
        else:
            raise
        exit_status = EXIT_BAD_INPUT
    with suppress(OSError):
        sys.stdout.flush()
    return (exit_status if isinstance(exit_status, int) else 0) or (EXIT_BAD_INPUT if _has_stderr_failed else 0)


def collect_garbage() -> None:
    """Free the previous input's objects. Automatic collection is disabled, so they are all in generation 0."""
    gc.collect(0)
    gc.collect(1)  # objects referenced by a `no_gc` object survived that collection and were promoted


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Print diagnostics. If standard error cannot be written, the command continues and then exits with 1."""
    global _has_stderr_failed
    use_color = sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if text := "".join(f"{diagnostic.format_text(use_color)}\n" for diagnostic in diagnostics):
        try:
            sys.stderr.write(text)
            sys.stderr.flush()
        except OSError:
            _has_stderr_failed = True


def format_table(rows: Sequence[Sequence[str]]) -> str:
    cells = [row if "".join(row).isprintable() else list(map(escape_unprintable, row)) for row in rows]
    widths = [*(max(map(len, column)) for column in [*zip(*cells, strict=True)][:-1]), 0]
    return "".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() + "\n" for row in cells)


def get_input_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def read_input(path: str) -> bytes:
    """Read `path` and protect it from being overwritten by an output. Raise AssemblyError on failure."""
    return _read_protected(path, read_file, limits.SOURCE_BYTES)


def read_input_view(path: str, size_limit: int = limits.SOURCE_BYTES) -> memoryview:
    """Like `read_input`, and faster for a large file."""
    return _read_protected(path, read_view, size_limit)


def tune_heap_for_input(content: Sized) -> None:
    if len(content) >= _LARGE_INPUT_BYTES:
        prepare_large_heap()


def _read_protected[T: Sized](path: str, read_content: Callable[[str | int, int], T], size_limit: int) -> T:
    protect_inputs([path])
    try:
        if path == STANDARD_STREAM and sys.stdin is None:
            raise Rejected("cannot read standard input: it is closed", code="file")
        content = read_content(sys.stdin.fileno() if path == STANDARD_STREAM else path, size_limit)
    except Rejected as error:
        raise make_file_error(error, get_input_name(path)) from None
    tune_heap_for_input(content)
    return content


def write_output(path: str, content: str | Iterable[Chunk]) -> None:
    """Write one text output, as `Output.write_text` does."""
    with open_outputs([path]) as (output,):
        output.write_text(content)


def print_json(document: object) -> None:
    write_output(STANDARD_STREAM, json.dumps(document, indent=2) + "\n")


def write_binary(path: str, chunks: Iterable[Chunk]) -> None:
    with open_outputs([path]) as (output,):
        output.write_binary(chunks)
