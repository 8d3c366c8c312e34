"""`amdgpu analyze`."""

from typing import Annotated
lazy import json

from amdgpu_core.cli.console import STANDARD_STREAM, UsageError, get_input_name
from amdgpu_core.cli.inputs import IndexOption, RawOption, read_source_or_binary, require_raw_target
from amdgpu_core.cli.options import parse_assembler_options
from amdgpu_core.cli.outputs import open_outputs, protect_inputs
from amdgpu_core.cli.parameters import (
    CliArgument,
    CliOption,
    DefinesOption,
    IncludeDirsOption,
    SourceTargetOption,
    SourceWaveOption,
)
lazy from amdgpu_core.checker.files import Selection
lazy from amdgpu_core.cli.reports.dot import format_graphs
lazy from amdgpu_core.cli.reports.page import format_page
lazy from amdgpu_core.cli.reports.tables import format_kernel
lazy from amdgpu_core.inspection.kernels import analyze_input
lazy from amdgpu_core.inspection.results import KernelAnalysis
lazy from amdgpu_core.support.heap import prepare_large_heap
lazy from amdgpu_core.syntax.sources import read_regular_file


def run_analyze(
    file: Annotated[str, CliArgument(help="A source, or any binary that disasm reads; - is standard input.")],
    target: SourceTargetOption = None,
    wave: SourceWaveOption = None,
    include_dirs: IncludeDirsOption = None,
    defines: DefinesOption = None,
    raw: RawOption = False,
    kernel: Annotated[str | None, CliOption(metavar="NAME", help="Analyze only this kernel or function.")] = None,
    index: IndexOption = None,
    instructions: Annotated[
        bool, CliOption("--instructions", help="List each instruction with its live and free registers.")
    ] = False,
    as_json: Annotated[bool, CliOption("--json", help="Print a JSON list with an object for each kernel.")] = False,
    html: Annotated[str | None, CliOption(metavar="OUT", help="Write a self-contained HTML report.")] = None,
    dot: Annotated[str | None, CliOption(metavar="OUT", help="Write the control-flow graph for Graphviz.")] = None,
) -> None:
    """Show each kernel's live and free registers, what limits its occupancy, and the instruction mix of its loops."""
    prepare_large_heap()  # as in `check`
    options = parse_assembler_options(target, wave, None, include_dirs or (), defines or (), (), False)
    options = options._replace(read_include=_read_protected_include)
    require_raw_target(raw, options.target)
    paths = [path for path in (html, dot) if path is not None]
    if paths.count(STANDARD_STREAM) + as_json > 1:
        raise UsageError("only one of --json, --html and --dot can write to standard output")
    content, name = read_source_or_binary(file, options, raw), get_input_name(file)
    with open_outputs(paths if STANDARD_STREAM in paths else [*paths, STANDARD_STREAM]) as outputs:
        selection = Selection(raw, kernel, index)
        kernels = analyze_input(content, name, options, selection, instructions or bool(paths), html is not None)
        texts = [] if html is None else [format_page(kernels, name)]
        texts += [] if dot is None else [format_graphs(kernels)]
        if as_json:
            texts.append(_format_json(kernels, instructions))
        elif STANDARD_STREAM not in paths:
            texts.append("\n".join(format_kernel(item, instructions) for item in kernels))
        for output, text in zip(outputs, texts, strict=True):
            output.write_text(text)


def _read_protected_include(path: str) -> bytes | None:
    protect_inputs([path])
    return read_regular_file(path)


def _format_json(kernels: list[KernelAnalysis], lists_instructions: bool) -> str:
    """Omit the keys that only --html or --dot requested. Indentation would put each count on its own line."""
    omitted_keys = ("findings",) if lists_instructions else ("findings", "instructions", "blocks")
    objects = ({key: value for key, value in kernel.items() if key not in omitted_keys} for kernel in kernels)
    return "[" + ",\n".join(map(json.dumps, objects)) + "]\n"
