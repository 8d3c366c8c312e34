"""`amdgpu info`."""

from typing import Annotated, Any

from amdgpu_core.cli.console import STANDARD_STREAM, format_table, print_json, write_output
from amdgpu_core.cli.inputs import BinaryFileArgument, TargetIdOption, open_binary
from amdgpu_core.cli.options import parse_target_option
from amdgpu_core.cli.parameters import CliOption
lazy from amdgpu_core.objects.kernel_summary import summarize_container

_COLUMNS = frozendict(
    INDEX="index",
    TARGET="target",
    BYTES="code_size",
    WAVE="wave_size",
    VGPRS="allocated_vgprs",
    SGPRS="allocated_sgprs",
    LDS="lds_size",
    SCRATCH="scratch_size",
    KERNARG="kernarg_size",
)
"""The key of the kernel summary for each column heading."""


def run_info(
    file: BinaryFileArgument,
    target: TargetIdOption = None,
    as_json: Annotated[bool, CliOption("--json", help="Print a JSON list with additional fields.")] = False,
    arguments: Annotated[bool, CliOption("--arguments", help="List each kernel's arguments under the table.")] = False,
) -> None:
    """Show each kernel's target, size, registers, LDS, scratch and arguments, and the occupancy that they allow."""
    selected_target = parse_target_option(target)
    with open_binary(file) as data:
        kernels = summarize_container(data, selected_target, as_json or arguments)
    if as_json:
        print_json(kernels)
        return
    table = format_table([[*_COLUMNS, "ARGS", "OCCUPANCY", "KERNEL"], *map(_format_row, kernels)])
    write_output(STANDARD_STREAM, "".join([table, *map(_format_arguments, kernels if arguments else ())]))


def _format_row(kernel: dict[str, Any]) -> list[str]:
    """Return the table cells of `kernel`. The occupancy cell names the first limiting resource."""
    limits, wave_count = kernel["occupancy_limits"], kernel["occupancy"]
    occupancy = f"{wave_count} ({min(limits, key=limits.get)})" if limits else "-"
    cells = ["-" if kernel[key] is None else str(kernel[key]) for key in _COLUMNS.values()]
    return [*cells, str(len(kernel["arguments"])), occupancy, kernel["demangled_name"]]


def _format_arguments(kernel: dict[str, Any]) -> str:
    keys = ("offset", "size", "kind", "type", "name")
    rows = [["-" if argument[key] is None else str(argument[key]) for key in keys] for argument in kernel["arguments"]]
    return (
        "\n"
        + format_table([[f"{kernel['demangled_name']} ({kernel['target']})"]])
        + format_table([[*map(str.upper, keys)], *rows])
    )
