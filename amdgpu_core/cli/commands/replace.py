"""`amdgpu replace`."""

import os
from contextlib import suppress
from typing import Annotated

from amdgpu_core.cli.console import STANDARD_STREAM, get_input_name, print_diagnostics, read_input_view
from amdgpu_core.cli.inputs import IndexOption
from amdgpu_core.cli.outputs import open_outputs
from amdgpu_core.cli.parameters import CliArgument, CliOption
from amdgpu_core.support import limits
lazy from amdgpu_core.patching.containers import replace_code_object


def run_replace(
    container: Annotated[str, CliArgument(help="An offload bundle, a HIP program or library, or a code object.")],
    code_object: Annotated[str, CliArgument(help="The new code object.")],
    output: Annotated[str, CliOption("--output", "-o", metavar="OUT", help="The patched copy of the container.")],
    index: IndexOption = None,
    kernel: Annotated[str | None, CliOption(metavar="NAME", help="Replace only this kernel.")] = None,
) -> None:
    """Replace a code object, or one of its kernels, in a bundle or a HIP program or library."""
    container_file, new_file = (
        (get_input_name(path), read_input_view(path, limits.BINARY_BYTES)) for path in (container, code_object)
    )
    with open_outputs([output]) as (output_file,):
        content, warnings = replace_code_object(container_file, new_file, index, kernel)
        print_diagnostics(warnings)
        output_file.write_binary([content])
        if output_file.staging_path and container != STANDARD_STREAM:
            _copy_execute_permission(container, output_file.staging_path)


def _copy_execute_permission(source_path: str, path: str) -> None:
    """Copy each execute bit of `source_path` for which `path` has the corresponding read bit."""
    with suppress(OSError):  # the file system has no modes
        mode = os.stat(path).st_mode
        os.chmod(path, mode | (os.stat(source_path).st_mode & 0o111 & mode >> 2))
