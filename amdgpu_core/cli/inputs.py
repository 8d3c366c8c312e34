"""The parameters and the input handling of the commands that read binaries."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from amdgpu_core.cli.console import UsageError, get_input_name, read_input_view
from amdgpu_core.cli.parameters import CliArgument, CliOption
from amdgpu_core.diagnostics import Rejected, make_file_error
from amdgpu_core.support import limits
lazy from amdgpu_core.asm.options import AssemblerOptions
lazy from amdgpu_core.cli.preprocessor import preprocess_if_needed
lazy from amdgpu_core.isa.targets import Target
lazy from amdgpu_core.syntax.sources import PREPROCESSED_SUFFIXES

type BinaryFileArgument = Annotated[
    str, CliArgument(help="A code object, an object, an offload bundle, an archive, or a HIP program or library.")
]
type TargetIdOption = Annotated[
    str | None, CliOption("--target", "-t", metavar="ID", help="Select code objects by target ID, such as gfx90a.")
]
type RawOption = Annotated[bool, CliOption("--raw", help="Read the input as raw machine code for --target.")]
type IndexOption = Annotated[int | None, CliOption(metavar="N", help="Select a code object by its index in `extract`.")]


def require_raw_target(raw: bool, target: Target | None) -> None:
    if raw and target is None:
        raise UsageError("--raw needs --target", "raw machine code has no header that identifies its target")


@contextmanager
def open_binary(path: str) -> Iterator[memoryview]:
    """Yield the contents of `path`. Convert a Rejected from the block to an AssemblyError located in that file."""
    data = read_input_view(path, limits.BINARY_BYTES)
    try:
        yield data
    except UsageError:
        raise
    except Rejected as error:
        raise make_file_error(error, get_input_name(path)) from None


def read_source_or_binary(path: str, options: AssemblerOptions, raw: bool) -> memoryview:
    """Return the contents of `path`, preprocessed if its suffix requires that. Raise AssemblyError on failure."""
    content = read_input_view(path, limits.BINARY_BYTES)
    if raw or not path.endswith(PREPROCESSED_SUFFIXES):
        return content
    try:
        return memoryview(preprocess_if_needed(bytes(content), path, options, (), defines_symbols=True).text)
    except Rejected as error:
        raise make_file_error(error, path) from None
