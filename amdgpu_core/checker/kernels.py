"""Checks each kernel's code, with everything that it calls, against what its descriptor and metadata provide."""

from collections.abc import Iterator
from typing import Any

from amdgpu_core.analysis.block_usage import UsageTable
from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.code_discovery import CodeDiscovery
from amdgpu_core.analysis.kernel_usage import FunctionUsage
from amdgpu_core.analysis.machine_instruction import LDS_ROLE, PADDING_ROLE, SCRATCH_ROLE
from amdgpu_core.checker.findings import REGISTERS_CODE, Occurrence
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.descriptors import DescriptorLayout, EntryState, Resources
from amdgpu_core.isa.hazards import Dependence
from amdgpu_core.isa.registers import Register
from amdgpu_core.objects.code_object import FunctionInfo
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.kernel_summary import get_dispatch_resources, has_dynamic_lds, read_kernel_metadata
from amdgpu_core.support.records import Record
lazy from amdgpu_core.checker.launch import check_launch_data

_KERNARG_ALIGNMENT = 16
"""The segment is aligned to this many bytes, so compilers widen a load up to the next multiple."""
_MAX_LOAD_ALIGNMENT = 4
_PRELOAD_HINT = "put only the loads of the preloaded arguments before that entry, or preload none"


class _Kernel(Record):
    function: FunctionInfo
    layout: DescriptorLayout
    usage: FunctionUsage
    metadata: dict[Any, Any]
    resources: Resources
    """With the metadata's segment sizes, which a dispatch uses."""


class KernelChecker:
    """For a source, this omits what the assembler has checked."""

    def __init__(self, file: CheckedFile) -> None:
        self._file = file
        self._kernels = [function for function in file.functions if function.descriptor]
        self._used_counts: dict[str, dict[str, int]] = {}
        self._has_lds_symbols = any(symbol.section == model.SHN_AMDGPU_LDS for symbol in file.code_object.symbols)
        try:
            self._metadata = read_kernel_metadata(file.code_object)
        except Rejected:  # `check_metadata` or the assembler reports it.
            self._metadata = {}

    def check_code(self, discovery: CodeDiscovery, cfg: ControlFlowGraph, wave_size: int) -> Iterator[Occurrence]:
        table, usages, kernels = UsageTable(cfg), dict[int, FunctionUsage](), []
        for function in self._kernels:
            if function.wave_size != wave_size:
                continue
            if function.start not in cfg.main_blocks:
                if function.start == function.end:
                    message = f"kernel {function.name} has no instructions"
                    yield from self._file.report_file_finding("kernel-end", True, message, "", function.name)
                continue
            assert function.layout is not None
            usage = FunctionUsage(table, cfg.find_main_blocks(function.list_entries()), usages)
            metadata = self._metadata.get(function.name, {})
            kernel = _Kernel(function, function.layout, usage, metadata, get_dispatch_resources(function, metadata))
            kernels.append(kernel)
            yield from self._check_preload_entry(discovery, function)
            yield from self._check_registers(cfg, kernel)
            yield from self._check_end(cfg, kernel)
            yield from self._check_memory(kernel)
            if state := kernel.layout.get_entry_state(function.descriptor):
                yield from self._check_reads(cfg, kernel, state)
                yield from self._check_argument_loads(cfg, kernel, state)
        if kernels and kernels[0].layout.end_padding:
            yield from self._check_padding(kernels, cfg.model.execution.kernel_rules.end_padding)

    def check_metadata(self) -> Iterator[Occurrence]:
        """Call this after `check_code`, which counts the registers."""
        code_object = self._file.code_object
        if self._file.locations is None:
            yield from check_launch_data(self._file, self._kernels, self._used_counts)
        elif self._metadata and REGISTERS_CODE not in self._file.assembler_codes:
            # The assembler does not count the registers of instructions that are written as data.
            occurrences = check_launch_data(self._file, self._kernels, self._used_counts)
            yield from (occurrence for occurrence in occurrences if occurrence.finding.code == REGISTERS_CODE)
        if code_object.header.os_abi != model.OSABI_HSA or code_object.has_metadata():
            return
        for kernel in [kernel for kernel in self._kernels if kernel.symbol.binding != model.STB_LOCAL][:1]:
            message = f"the file has no metadata, so HIP and OpenCL cannot launch kernel {kernel.name}"
            hint = f"add {'.amd_amdgpu_hsa_metadata' if code_object.version == 2 else '.amdgpu_metadata'}"
            yield from self._file.report_file_finding("kernel-metadata", False, message, hint, kernel.name)

    def _check_preload_entry(self, discovery: CodeDiscovery, function: FunctionInfo) -> Iterator[Occurrence]:
        entry = function.start + function.preload_entry
        is_outside = entry > function.end or discovery.is_end_of_code(entry)
        if function.preload_entry and (is_outside or discovery.is_inside_instruction(entry)):
            position = "past the end of its code" if is_outside else "inside an instruction"
            message = f"{_describe_preload_entry(function)}, which is {position}"
            yield from self._file.report_finding("kernel-end", True, message, _PRELOAD_HINT, function.start)

    def _check_registers(self, cfg: ControlFlowGraph, kernel: _Kernel) -> Iterator[Occurrence]:
        function, unit_map, is_source = kernel.function, cfg.model.unit_map, self._file.locations is not None
        highest = {item.file.name: item for item in unit_map.list_highest(kernel.usage.used_registers)}
        counts = {"agpr": 0} if kernel.metadata and not kernel.metadata.get(".agpr_count") else {}
        counts |= {name: register.first + 1 for name, register in highest.items() if register.file.is_allocated}
        self._used_counts[function.name] = counts
        try:
            settings = kernel.layout.decode(function.descriptor, self._file.code_object.version)
        except Rejected as error:
            message = f"the descriptor of kernel {function.name} is not checked: {error.message}"
            yield from () if is_source else self._file.report_file_finding("kernel-symbol", False, message, "", "")
            return
        for violation in kernel.layout.faults(kernel.layout.resources(function.descriptor), settings, counts):
            report = f"kernel-{violation.code}", violation.is_error, f"in kernel {function.name}, {violation.message}"
            if violation.subject not in highest:
                yield from () if is_source else self._file.report_file_finding(*report, violation.hint, function.name)
            elif violation.is_error or REGISTERS_CODE not in self._file.assembler_codes:
                instruction = kernel.usage.find_register_use(unit_map.get_units([highest[violation.subject]]).mask)
                offset = instruction.offset if instruction else function.start
                yield from self._file.report_finding(*report, violation.hint, offset)

    def _check_end(self, cfg: ControlFlowGraph, kernel: _Kernel) -> Iterator[Occurrence]:
        function, blocks = kernel.function, kernel.usage.blocks
        if not (open_blocks := [block for block in blocks if block.runs_off]):
            return
        can_end = any(cfg.get_last_instruction(block).info.ends_wave and not block.runs_off for block in blocks)
        for block in open_blocks:
            block = _find_last_block_in(cfg, function, block)
            last = cfg.get_last_instruction(block)
            if last.info.roles & PADDING_ROLE and block.end - block.start > 1:
                last = cfg.instructions[block.end - 2]
            # A compiler branches to the end of a function for a case that it considers unreachable.
            is_error = not last.info.is_terminator or not can_end
            message = f"kernel {function.name} runs past the end of its code"
            hint = f"end every path with `{cfg.model.execution.kernel_rules.end_instruction}`"
            yield from self._file.report_finding("kernel-end", is_error, message, hint, last.offset)

    def _check_memory(self, kernel: _Kernel) -> Iterator[Occurrence]:
        name, resources = kernel.function.name, kernel.resources
        has_lds = resources.lds_size or self._has_lds_symbols or has_dynamic_lds(kernel.metadata)
        if not has_lds and (access := kernel.usage.find_role(LDS_ROLE)):
            message = f"{access.form.mnemonic} accesses LDS, but kernel {name} allocates none"
            hint = "set the group segment size in the descriptor and the metadata, unless every launch adds dynamic LDS"
            yield from self._file.report_finding("kernel-lds", False, message, hint, access.offset)
        has_scratch = (
            resources.scratch_size or resources.has_dynamic_stack or kernel.metadata.get(".uses_dynamic_stack")
        )
        if not (has_scratch and resources.enables_scratch) and (access := kernel.usage.find_role(SCRATCH_ROLE)):
            description = "does not enable it" if has_scratch else "allocates none"
            message = f"{access.form.mnemonic} accesses scratch memory, but kernel {name} {description}"
            hint = "enable the private segment in the descriptor, and set its size there and in the metadata"
            yield from self._file.report_finding("kernel-scratch", True, message, hint, access.offset)

    def _check_reads(self, cfg: ControlFlowGraph, kernel: _Kernel, state: EntryState) -> Iterator[Occurrence]:
        unit_map = cfg.model.unit_map
        for instruction, registers, dependence, is_skipped in kernel.usage.find_undefined_reads(state.register_counts):
            register = unit_map.get_first_range(registers)
            message = (
                f"{instruction.form.mnemonic} reads {register}, which no path in kernel {kernel.function.name} sets"
            )
            count = state.register_counts[register.file.name]
            hint = f"the descriptor initializes only {Register(register.file, 0, count)}" if count else ""
            if is_skipped:
                message, hint = f"{message}: {_describe_preload_entry(kernel.function)}", _PRELOAD_HINT
            is_error = dependence is Dependence.ADDRESS
            yield from self._file.report_finding("uninitialized", is_error, message, hint, instruction.offset)

    def _check_argument_loads(self, cfg: ControlFlowGraph, kernel: _Kernel, state: EntryState) -> Iterator[Occurrence]:
        size = kernel.resources.kernarg_size
        if state.kernarg_pointer is None or not (size or ".kernarg_segment_size" in kernel.metadata):
            return
        file_name, index = state.kernarg_pointer
        pointer = next(Register(file, index) for file in cfg.model.unit_map.files if file.name == file_name)
        for instruction, start, end in kernel.usage.find_argument_loads(pointer):
            if misalignment := start % min(end - start, _MAX_LOAD_ALIGNMENT):
                message = (
                    f"{instruction.form.mnemonic} loads from byte {start - misalignment} of the kernarg segment, "
                    f"not from byte {start}, because a scalar load ignores the low bits of its address"
                )
                hint = f"load from byte {start - misalignment}, and shift the result right by {8 * misalignment} bits"
                yield from self._file.report_finding("kernel-kernarg", True, message, hint, instruction.offset)
            elif start >= size or end > size + -size % _KERNARG_ALIGNMENT:
                message = (
                    f"{instruction.form.mnemonic} loads bytes {start} to {end - 1} of the kernarg segment, "
                    f"but kernel {kernel.function.name} has {size}"
                )
                hint = "the rest is undefined; correct the offset, or the size in the descriptor and the metadata"
                yield from self._file.report_finding("kernel-kernarg", False, message, hint, instruction.offset)

    def _check_padding(self, kernels: list[_Kernel], padding: str) -> Iterator[Occurrence]:
        """Check the last kernel of each section. An object needs one padded section, as the linker joins them."""
        image, required, reports = self._file.image, kernels[0].layout.end_padding, []
        last_kernels = {kernel.function.section: kernel for kernel in kernels}
        for section, kernel in last_kernels.items():
            mapped = image.sections[section]
            last = kernel.usage.find_last_instruction(mapped.start, mapped.end)
            if last is not None and (size := mapped.end - last.offset - last.size) < required:
                message = (
                    f"{size} bytes follow the last instruction of {section.name}, but the prefetcher reads {required}"
                )
                hint = f"end the section with `{padding}`"
                reports.append(self._file.report_finding("kernel-padding", False, message, hint, last.offset))
        if self._file.code_object.elf.is_linked or len(reports) == len(image.code_sections):
            for report in reports:
                yield from report


def _describe_preload_entry(kernel: FunctionInfo) -> str:
    return f"firmware that preloads arguments enters {kernel.name} at byte {kernel.preload_entry}"


def _find_last_block_in(cfg: ControlFlowGraph, function: FunctionInfo, block: BasicBlock) -> BasicBlock:
    """Go back from `block` through what follows the code of `function`, such as alignment padding."""
    visited = {block}
    while not function.start <= (first := cfg.instructions[block.start]).offset < function.end or (
        first.info.roles & PADDING_ROLE
    ):
        sources = [source for source in block.predecessors if source.is_reachable and source not in visited]
        if not sources:
            break
        visited.add(block := sources[0])
    return block
