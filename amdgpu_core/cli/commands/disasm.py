"""`amdgpu disasm`."""

from typing import Annotated

from amdgpu_core.cli.console import STANDARD_STREAM, write_output
from amdgpu_core.cli.inputs import (
    BinaryFileArgument,
    IndexOption,
    RawOption,
    TargetIdOption,
    open_binary,
    require_raw_target,
)
from amdgpu_core.cli.options import parse_target_option
from amdgpu_core.cli.parameters import CliOption
lazy from amdgpu_core.api import generate_source


def run_disasm(
    file: BinaryFileArgument,
    target: TargetIdOption = None,
    output: Annotated[str, CliOption("--output", "-o", metavar="OUT", help="The output file.")] = STANDARD_STREAM,
    wave: Annotated[
        int | None, CliOption(metavar="32|64", help="The wave size of code that has no kernel descriptor.")
    ] = None,
    raw: RawOption = False,
    kernel: Annotated[
        str | None, CliOption(metavar="NAME", help="Disassemble only this kernel and what it references.")
    ] = None,
    index: IndexOption = None,
    addresses: Annotated[bool, CliOption("--addresses", help="Add addresses and dwords as comments.")] = False,
) -> None:
    """Disassemble a code object into source that can be edited and assembled again."""
    selected_target = parse_target_option(target, wave)
    require_raw_target(raw, selected_target)
    with open_binary(file) as data:
        write_output(output, generate_source(data, selected_target, wave, raw, kernel, index, addresses))
