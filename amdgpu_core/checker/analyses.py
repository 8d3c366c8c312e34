"""Runs every analysis on a file's code."""

from collections.abc import Iterator
from operator import attrgetter

from amdgpu_core.analysis.cfg import ControlFlowGraph
from amdgpu_core.analysis.code_discovery import CodeDiscovery, FunctionRange
from amdgpu_core.analysis.code_image import MappedSection
from amdgpu_core.analysis.control_flow import build_control_flow_graph
from amdgpu_core.analysis.shared_memory import find_memory_violations
from amdgpu_core.analysis.violations import Violation
from amdgpu_core.analysis.wait_counters import find_counter_violations
from amdgpu_core.analysis.wait_states import find_distance_violations
from amdgpu_core.checker.coverage import check_coverage, report_missing_rules
from amdgpu_core.checker.findings import Occurrence, merge_occurrences
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.checker.statements import add_instruction_roots, find_misaligned_offsets
from amdgpu_core.objects.elf import model
lazy from amdgpu_core.analysis.block_usage import UsageTable
lazy from amdgpu_core.analysis.kernel_usage import FunctionUsage
lazy from amdgpu_core.checker.kernels import KernelChecker
lazy from amdgpu_core.checker.workgroups import build_kernel_context


def run_analyses(file: CheckedFile, function_name: str | None) -> list[Occurrence]:
    """Return the findings about the whole file, and then the others in offset order. Raises Rejected.

    If `function_name` is given, omit those in the functions that it does not reach.
    """
    occurrences = [*report_missing_rules(file), *_check_alignment(file)]
    kernel_checker = KernelChecker(file) if _has_loader_data(file) else None
    selected_names = {"", function_name}
    for wave_size in file.wave_sizes:
        discovery = discover_code(file, wave_size)
        cfg = build_control_flow_graph(discovery)
        file.analyzed_code.append((discovery, cfg))
        occurrences += map(file.locate_violation, _find_violations(file, cfg))
        occurrences += check_coverage(file, cfg)
        if kernel_checker is not None:
            occurrences += kernel_checker.check_code(discovery, cfg, wave_size)
        if function_name is not None:
            selected_names.update(_find_reached_names(file, cfg, function_name))
    if kernel_checker is not None:
        occurrences += kernel_checker.check_metadata()
    if function_name is not None:
        occurrences = [item for item in occurrences if item.finding.effect.function in selected_names]
    return merge_occurrences(sorted(occurrences, key=attrgetter("offset")), attrgetter("function", "offset"))


def _find_reached_names(file: CheckedFile, cfg: ControlFlowGraph, function_name: str) -> Iterator[str]:
    for function in file.functions:
        if function.name == function_name and function.start in cfg.main_blocks:
            for usage in FunctionUsage(UsageTable(cfg), cfg.find_main_blocks(function.list_entries()), {}).call_tree:
                yield from (file.get_function_name(cfg.instructions[block.start].offset) for block in usage.blocks)


def _has_loader_data(file: CheckedFile) -> bool:
    return any(function.descriptor for function in file.functions) or file.code_object.has_metadata()


def _find_violations(file: CheckedFile, cfg: ControlFlowGraph) -> Iterator[Violation]:
    yield from find_counter_violations(cfg, file.is_waived)
    yield from find_distance_violations(cfg, file.is_waived)
    yield from find_memory_violations(cfg, file.is_waived, lambda: build_kernel_context(file, cfg))


def _check_alignment(file: CheckedFile) -> Iterator[Occurrence]:
    """Report where a run of misaligned instructions starts. The other analyses skip it."""
    offsets = {function.start for function in file.functions if function.start % 4 and function.start < function.end}
    for mapped in file.image.code_sections if file.locations else ():
        assert file.locations is not None
        offsets.update(mapped.start + offset for offset in find_misaligned_offsets(file.locations[mapped.section]))
    for offset in offsets:
        mapped = file.image.find_section(offset)
        position = f"offset {offset - mapped.start} of {mapped.section.name}"
        message = f"this instruction is at {position}, which is not a multiple of 4"
        yield from file.report_finding("kernel-alignment", True, message, "put `.p2align 2` before it", offset)


def create_discovery(file: CheckedFile, wave_size: int) -> CodeDiscovery:
    ranges = [FunctionRange(function.start, function.end, bool(function.descriptor)) for function in file.functions]
    return CodeDiscovery(file.get_cache(wave_size), file.image, ranges)


def discover_code(file: CheckedFile, wave_size: int) -> CodeDiscovery:
    """Find the instructions of one wave size: those that an entry reaches, and then the unreachable ones."""
    discovery = create_discovery(file, wave_size)
    functions = [function for function in file.functions if function.wave_size == wave_size]
    for function in sorted(functions, key=lambda function: not function.descriptor):
        for entry in function.list_entries():
            discovery.add_entry(entry)
    sections_with_functions = {function.section for function in file.functions}
    plain_sections = [mapped for mapped in file.image.code_sections if mapped.section not in sections_with_functions]
    if wave_size != file.code_object.target.wave_size:
        plain_sections = []
    for mapped in plain_sections:
        discovery.add_entry(mapped.start)
    for offset in _find_exported_labels(file):
        if file.get_wave_size(offset) == wave_size:
            discovery.add_root(offset)
    if file.locations is None:  # Instructions fill each function, or a section without functions.
        for function in functions:
            discovery.add_range(function.start, function.end)
        for mapped in plain_sections:
            discovery.add_range(mapped.start, mapped.end)
    else:
        for mapped in file.image.code_sections:
            _add_statements(file, discovery, mapped, wave_size)
    return discovery


def _find_exported_labels(file: CheckedFile) -> Iterator[int]:
    for symbol in file.code_object.entry_symbols:
        if symbol.kind == model.STT_NOTYPE and symbol.binding != model.STB_LOCAL:
            mapped = file.image.sections.get(symbol.section)
            if mapped is not None and symbol.value < len(mapped.section.data):
                yield mapped.start + symbol.value


def _add_statements(file: CheckedFile, discovery: CodeDiscovery, mapped: MappedSection, wave_size: int) -> None:
    assert file.locations is not None
    is_selected = None if len(file.wave_sizes) == 1 else lambda offset: file.get_wave_size(offset) == wave_size
    add_instruction_roots(discovery, file.locations[mapped.section], mapped.start, is_selected)
