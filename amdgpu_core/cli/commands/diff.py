"""`amdgpu diff`."""

from typing import Annotated

from amdgpu_core.cli.console import EXIT_BAD_INPUT, STANDARD_STREAM, UsageError, get_input_name, write_output
from amdgpu_core.cli.inputs import IndexOption, RawOption, read_source_or_binary, require_raw_target
from amdgpu_core.cli.options import parse_assembler_options
from amdgpu_core.cli.parameters import (
    CliArgument,
    CliOption,
    DefinesOption,
    IncludeDirsOption,
    SourceTargetOption,
    SourceWaveOption,
)
from amdgpu_core.support import disk_cache
lazy from amdgpu_core.checker.files import Selection
lazy from amdgpu_core.inspection.comparison import compare_inputs


def run_diff(
    old: Annotated[str, CliArgument(help="A source, or any binary that disasm reads; - is standard input.")],
    new: Annotated[str, CliArgument(help="The source or binary to compare with it.")],
    target: SourceTargetOption = None,
    wave: SourceWaveOption = None,
    include_dirs: IncludeDirsOption = None,
    defines: DefinesOption = None,
    raw: RawOption = False,
    kernel: Annotated[
        str | None, CliOption(metavar="NAME", help="Compare only this kernel and what it references.")
    ] = None,
    index: IndexOption = None,
) -> None:
    """Compare the instructions, descriptors, metadata and resources of two files. Exit with 1 if they differ."""
    options = parse_assembler_options(target, wave, None, include_dirs or (), defines or (), (), False)
    require_raw_target(raw, options.target)
    if old == new == STANDARD_STREAM:
        raise UsageError("standard input cannot be both OLD and NEW")
    old_input, new_input = ((get_input_name(path), read_source_or_binary(path, options, raw)) for path in (old, new))
    if differences := compare_inputs(old_input, new_input, options, Selection(raw, kernel, index)):
        write_output(STANDARD_STREAM, "".join(difference.text for difference in differences))
        disk_cache.run_exit_actions()  # The comparison itself has succeeded.
        raise SystemExit(EXIT_BAD_INPUT)
