"""`amdgpu bundle`."""

from typing import Annotated

from amdgpu_core.cli.console import get_input_name, read_input_view, write_binary
from amdgpu_core.cli.parameters import CliArgument, CliOption
lazy from amdgpu_core.patching.containers import bundle_code_objects


def run_bundle(
    code_objects: Annotated[list[str], CliArgument(help="Code objects, each for a different target.")],
    output: Annotated[str, CliOption("--output", "-o", metavar="OUT", help="The bundle to write.")],
    compress: Annotated[bool, CliOption("--compress", help="Compress the bundle with zstd.")] = False,
) -> None:
    """Combine code objects into an offload bundle, from which HIP loads the one for the GPU."""
    files = [(get_input_name(path), read_input_view(path)) for path in code_objects]
    write_binary(output, [bundle_code_objects(files, compress)])
