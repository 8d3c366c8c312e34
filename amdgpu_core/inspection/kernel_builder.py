"""Computes one kernel's register pressure, loops and instruction mix from its control-flow graph."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from amdgpu_core.analysis.block_usage import UsageTable, find_reachable_blocks, list_successors
from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.kernel_usage import FunctionUsage
from amdgpu_core.analysis.liveness import KernelLiveness, is_exit_unknown, sample_instructions, summarize_operands
from amdgpu_core.analysis.loops import Loop, find_loops
from amdgpu_core.analysis.register_units import ALL_REGISTERS
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.inspection.kernel_code import KernelCode
from amdgpu_core.inspection.occupancy import find_occupancy_step
from amdgpu_core.inspection.results import (
    BlockAnalysis,
    InstructionAnalysis,
    KernelAnalysis,
    LoopAnalysis,
    RegisterRanges,
)
from amdgpu_core.isa.registers import Register, RegisterFile
from amdgpu_core.objects.code_object import FunctionInfo
from amdgpu_core.objects.symbol_names import demangle_name

_OTHER_CATEGORY = "other"


class AnalyzedGraph:
    """The liveness, register masks and instruction categories that the kernels of one graph share."""

    def __init__(self, cfg: ControlFlowGraph) -> None:
        self.cfg, self.unit_map, self.table = cfg, cfg.model.unit_map, UsageTable(cfg)
        self.liveness, self.usages = KernelLiveness(self.table), dict[int, FunctionUsage]()
        files = {file.name: file for file in self.unit_map.files if file.is_allocated and file.prefixes}
        self.files = [
            files[name] for name in dict.fromkeys([*cfg.model.execution.lane_rules.files, *files]) if name in files
        ]
        self.file_masks = {file.name: self.unit_map.get_file_units([file.name]).mask for file in self.files}
        self.special_mask = ~self.unit_map.get_file_units(self.file_masks).mask
        kinds = cfg.model.execution.categories
        self.category_names = [*kinds, _OTHER_CATEGORY]
        self.categories = {
            info: next((index for index, kind in enumerate(kinds.values()) if kind.holds(instruction)), len(kinds))
            for info, instruction in sample_instructions(cfg).items()
        }
        """Maps each InstructionInfo to an index into `category_names`."""
        self.list_ranges, self.list_names = cache(self._list_ranges), cache(self._list_names)

    def get_prefix_mask(self, counts: dict[str, int]) -> int:
        """Return the mask of the first `counts[name]` registers of each file."""
        files = [file for file in self.unit_map.files if counts.get(file.name, 0) > 0]
        return self.unit_map.get_units([Register(file, 0, min(counts[file.name], file.size)) for file in files]).mask

    def describe_mix(self, counts: Iterable[int]) -> dict[str, int]:
        return {name: count for name, count in zip(self.category_names, counts, strict=True) if count}

    def _iterate_ranges(self, mask: int) -> Iterator[Register]:
        while mask:
            register = self.unit_map.get_first_range(mask)
            yield register
            mask &= ~self.unit_map.get_units([register]).mask

    def _list_ranges(self, name: str, mask: int) -> RegisterRanges:
        """Return the index ranges in `mask`, which must have only whole registers of the file `name`."""
        mask >>= 2 * self.unit_map.file_positions[name][0]
        edges, indices = mask ^ mask << 1, []
        while edges:
            indices.append(edges.bit_length() // 2)
            edges ^= 1 << 2 * indices[-1]
        return tuple([(first, end - 1) for first, end in zip(indices[::-2], indices[-2::-2], strict=True)])

    def _list_names(self, mask: int) -> tuple[str, ...]:
        return tuple(map(str, self._iterate_ranges(mask)))


def _select_entry(cfg: ControlFlowGraph, function: FunctionInfo) -> BasicBlock | None:
    """Prefer the entry for preloaded arguments, unless the code before it leads there."""
    entries = cfg.find_main_blocks(function.list_entries()) if function.start < function.end else []
    if len(entries) > 1 and entries[1] not in find_reachable_blocks(cfg, entries[:1]):
        return entries[1]
    return entries[0] if entries else None


class KernelBuilder:
    def __init__(self, file: CheckedFile, graph: AnalyzedGraph, function: FunctionInfo) -> None:
        self._file, self._graph, self._function, cfg = file, graph, function, graph.cfg
        self._entry = _select_entry(cfg, function)
        self._code = KernelCode(cfg, self._entry, graph.categories)
        self._blocks, self._instructions, self._starts = self._code.blocks, self._code.instructions, self._code.starts

        registers, files_written = summarize_operands(self._instructions)
        if self._entry and self._code.has_callees:
            registers |= FunctionUsage(graph.table, [self._entry], graph.usages).used_registers
        used_counts = {item.file: item.first + 1 for item in graph.unit_map.list_highest(registers)}
        self._used = {item.name: used_counts.get(item, 0) for item in graph.files}
        usable_counts = function.layout and function.layout.get_usable_counts(
            function.layout.resources(function.descriptor), self._used
        )
        self._available = {
            item.name: min((usable_counts or self._used).get(item.name, 0), item.size) for item in graph.files
        }
        self._available_mask = graph.get_prefix_mask(self._available)
        written_files = [name for name, (_, bit) in graph.unit_map.file_positions.items() if bit & files_written]
        self._special_mask = graph.unit_map.get_file_units(written_files).mask & graph.special_mask

        # Unknown code, a call or an indexed access makes registers live that the kernel does not have.
        self._existing_mask = self._available_mask | graph.get_prefix_mask(self._used) | self._special_mask
        self._masks = self._list_live_masks()
        self._counts = {item.name: self._count_registers(item) for item in graph.files}

    def _count_registers(self, file: RegisterFile) -> list[int]:
        if not (count := max(self._used[file.name], self._available[file.name])):
            return [0] * len(self._masks)
        registers = self._graph.unit_map.get_units([Register(file, 0, count)])
        return self._graph.liveness.count_registers(self._blocks, self._masks, registers)

    def _list_live_masks(self) -> list[int]:
        if self._entry is None:
            return []
        graph, layout, initialized = self._graph, self._function.layout, ALL_REGISTERS
        if state := layout and layout.get_entry_state(self._function.descriptor):
            undefined = graph.unit_map.get_file_units(state.register_counts).mask
            initialized = ~undefined | graph.get_prefix_mask(dict(state.register_counts))
        return graph.liveness.list_live_registers(self._entry, self._blocks, initialized)

    def build_analysis(
        self, member_index: int, summaries: dict[str, dict[str, Any]], lists_instructions: bool
    ) -> KernelAnalysis:
        graph, function = self._graph, self._function
        max_live = {name: max(counts, default=0) for name, counts in self._counts.items()}
        loops = self._sort_loops(find_loops(self._entry)) if self._entry else {}
        analysis: KernelAnalysis = {
            "index": member_index,
            "target": self._file.code_object.target.id,
            "name": function.name,
            "demangled_name": demangle_name(function.name),
            "is_complete": not any(map(is_exit_unknown, self._blocks))
            and (self._entry is not None or function.start == function.end),
            "instruction_count": len(self._instructions),
            "mix": graph.describe_mix(self._code.count_categories(len(graph.category_names))),
            "prefixes": {file.name: file.prefixes[0] for file in graph.files},
            "available": self._available,
            "used": self._used,
            "max_live": max_live,
            "peaks": {
                name: self._describe_instruction(self._counts[name].index(count))
                for name, count in max_live.items()
                if count
            },
            "occupancy": None,
            "occupancy_limits": {},
            "next_occupancy": None,
            "loops": self._describe_loops(loops),
            "offsets": self._code.list_offsets(function.start),
            "live_counts": self._counts,
        }
        if function.layout and (summary := summaries.get(function.name)):
            resources = function.layout.resources(function.descriptor)._replace(lds_size=summary["lds_size"])
            step = find_occupancy_step(function.layout, resources, summary["occupancy_workgroup_size"] or 0)
            analysis["occupancy"], analysis["occupancy_limits"] = summary["occupancy"], summary["occupancy_limits"]
            analysis["next_occupancy"] = step
        if lists_instructions:
            analysis["instructions"] = list(map(self._describe_instruction, range(len(self._instructions))))
            analysis["blocks"] = self._describe_blocks(loops)
        return analysis

    def _describe_instruction(self, index: int) -> InstructionAnalysis:
        graph, offset = self._graph, self._instructions[index].offset
        site, live = (
            self._file.get_site(offset),
            graph.unit_map.extend_to_registers(self._masks[index] & self._existing_mask),
        )
        free = self._available_mask & ~live
        return {
            "offset": offset - self._function.start,
            "text": site.instruction,
            "file": site.location.file,
            "line": site.location.line or None,
            "call_line": site.chain[-1].location.line if site.chain else None,
            "live": {name: graph.list_ranges(name, live & mask) for name, mask in graph.file_masks.items()},
            "free": {name: graph.list_ranges(name, free & mask) for name, mask in graph.file_masks.items()},
            "live_special": graph.list_names(live & self._special_mask),
        }

    def _sort_loops(self, loops: list[Loop]) -> dict[Loop, int]:
        """Number the loops in preorder, with siblings in offset order."""
        children: dict[Loop | None, list[Loop]] = {}
        for loop in sorted(loops, key=lambda loop: -self._starts[loop.header]):
            children.setdefault(loop.parent, []).append(loop)
        indices, stack = dict[Loop, int](), children.get(None, [])
        while stack:
            indices[loop := stack.pop()] = len(indices)
            stack += children.get(loop, ())
        return indices

    def _describe_loops(self, loops: dict[Loop, int]) -> list[LoopAnalysis]:
        inner_first = list(reversed(loops))
        mixes = self._code.count_loop_categories(inner_first, len(self._graph.category_names))
        maxima = {name: self._code.find_loop_maxima(inner_first, counts) for name, counts in self._counts.items()}
        results: list[LoopAnalysis] = []
        for loop in loops:
            offset = self._instructions[self._starts[loop.header]].offset
            parent = None if loop.parent is None else loops[loop.parent]
            results.append(
                {
                    "offset": offset - self._function.start,
                    "line": self._file.get_line(offset) or None,
                    "parent": parent,
                    "depth": 1 if parent is None else results[parent]["depth"] + 1,
                    "instruction_count": sum(mixes[loop]),
                    "mix": self._graph.describe_mix(mixes[loop]),
                    "max_live": {name: values[loop] for name, values in maxima.items()},
                }
            )
        return results

    def _describe_blocks(self, loops: dict[Loop, int]) -> list[BlockAnalysis]:
        """The successors of a call are its subroutine and its continuation."""
        indices = {block: index for index, block in enumerate(self._blocks)}
        loop_indices = {block: index for loop, index in loops.items() for block in loop.blocks}

        def list_targets(block: BasicBlock) -> list[int]:
            successors = (item.successors if item.summarized else [item] for item in list_successors(block))
            return sorted({indices[target] for targets in successors for target in targets})

        return [
            {
                "start": start,
                "end": start + block.end - block.start,
                "successors": list_targets(block),
                "loop": loop_indices.get(block),
            }
            for block, start in self._starts.items()
        ]
