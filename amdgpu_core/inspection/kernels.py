"""Selects the kernels of an input, analyzes each, and attaches the checker's findings."""

from operator import attrgetter
from typing import Any

from amdgpu_core.analysis.control_flow import build_control_flow_graph
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.checker.analyses import create_discovery, run_analyses
from amdgpu_core.checker.files import AssembledObject, Selection, load_files
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.diagnostics import Rejected, make_file_error
from amdgpu_core.inspection.kernel_builder import AnalyzedGraph, KernelBuilder
from amdgpu_core.inspection.results import (
    KernelAnalysis,
)
from amdgpu_core.objects.code_object import FunctionInfo
from amdgpu_core.objects.elf.model import ElfSymbol
from amdgpu_core.objects.elf.reader import FileContent
from amdgpu_core.objects.kernel_summary import summarize_kernels
from amdgpu_core.objects.symbol_names import select_name


def analyze_input(
    content: FileContent | AssembledObject,
    name: str,
    options: AssemblerOptions,
    selection: Selection,
    lists_instructions: bool,
    lists_findings: bool,
) -> list[KernelAnalysis]:
    """Raise AssemblyError if `content` cannot be read or assembled."""
    try:
        return [
            analysis
            for member_index, file in load_files(content, name, options, selection)
            for analysis in _analyze_file(file, member_index, selection.kernel, lists_instructions, lists_findings)
        ]
    except Rejected as error:
        raise make_file_error(error, name) from None


def _analyze_file(
    file: CheckedFile, member_index: int, kernel: str | None, lists_instructions: bool, lists_findings: bool
) -> list[KernelAnalysis]:
    """Analyze `kernel`, or else each kernel, function or code section, whichever the file has first. Raise Rejected."""
    functions = select_functions(file, kernel)
    functions = [function for function in functions if function.descriptor] or functions
    summaries = {summary["name"]: summary for summary in summarize_kernels(file.code_object, False)}
    analyses: list[tuple[FunctionInfo, KernelAnalysis]] = []
    for wave_size in sorted({function.wave_size for function in functions}):
        selected = [function for function in functions if function.wave_size == wave_size]
        discovery = create_discovery(file, wave_size)
        for function in selected:
            for entry in function.list_entries() if function.start < function.end else ():
                discovery.add_entry(entry)
        graph = AnalyzedGraph(build_control_flow_graph(discovery))
        for function in selected:
            builder = KernelBuilder(file, graph, function)
            analyses.append((function, builder.build_analysis(member_index, summaries, lists_instructions)))
    analyses.sort(key=lambda item: item[0].start)
    if lists_findings:
        _add_findings(file, analyses, kernel)
    return [analysis for _, analysis in analyses]


def select_functions(file: CheckedFile, name: str | None) -> list[FunctionInfo]:
    """Return the function that `name` identifies, or else all of them and each code section that has none."""
    if name is not None:
        name = select_name([function.name for function in file.functions], name)
        return [function for function in file.functions if function.name == name]
    wave_size, covered_sections = file.code_object.target.wave_size, {function.section for function in file.functions}
    sections = [
        FunctionInfo(ElfSymbol(section.name), section, start, end, wave_size)
        for section, _, start, end in file.image.code_sections
        if section not in covered_sections
    ]
    return sorted([*file.functions, *sections], key=attrgetter("start"))


def _add_findings(file: CheckedFile, analyses: list[tuple[FunctionInfo, KernelAnalysis]], kernel: str | None) -> None:
    occurrences = run_analyses(file, None if kernel is None else analyses[0][0].name)
    by_offset: dict[int, list[dict[str, Any]]] = {}
    by_function: dict[str, list[tuple[int, dict[str, Any]]]] = {}
    for occurrence in occurrences:
        finding = occurrence.finding.as_json()
        by_offset.setdefault(occurrence.offset, []).append(finding)
        by_function.setdefault(occurrence.finding.effect.function, []).append((occurrence.offset, finding))
    for function, analysis in analyses:
        indices = {function.start + offset: index for index, offset in enumerate(analysis["offsets"])}
        own_findings = by_function.get("", []) + by_function.get(function.name, [])
        analysis["findings"] = [
            *(finding | {"instruction_index": None} for offset, finding in own_findings if offset not in indices),
            *(
                item | {"instruction_index": indices[offset]}
                for offset in indices
                for item in by_offset.get(offset, ())
            ),
        ]
