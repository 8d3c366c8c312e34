"""What a kernel's code, with everything that it calls, needs from its launch."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

from amdgpu_core.analysis.block_usage import UsageTable, find_reachable_blocks
from amdgpu_core.analysis.cfg import BasicBlock
from amdgpu_core.analysis.machine_instruction import ARGUMENT_LOAD_ROLE, PADDING_ROLE, MachineInstruction
from amdgpu_core.analysis.register_units import ALL_REGISTERS
from amdgpu_core.isa.hazards import Dependence
from amdgpu_core.isa.operands import Access
from amdgpu_core.isa.registers import Register
from amdgpu_core.support.records import Record
lazy from amdgpu_core.analysis.register_values import Origin, Value, ValueTracker


class UndefinedRead(Record):
    instruction: MachineInstruction
    registers: int
    dependence: Dependence
    is_definition_skipped: bool = False
    """Whether a path from an earlier entry defines `registers`."""


class ArgumentLoad(Record):
    """A load of the bytes from `start` up to `end` of the kernarg segment. Of several paths, the lowest counts."""

    instruction: MachineInstruction
    start: int
    end: int


class FunctionUsage:
    """The code from a function's entry blocks. `functions` caches these objects by first entry, and gains this one."""

    def __init__(self, table: UsageTable, entries: list[BasicBlock], functions: dict[int, FunctionUsage]) -> None:
        self._table, self._cfg, self._functions, self.entries = table, table.cfg, functions, entries
        self.blocks = find_reachable_blocks(self._cfg, entries)
        self.own_registers = table.get_used_registers(self.blocks)
        self._callee_offsets = {offset for block in self.blocks for offset in block.callees}
        self._role_instructions: dict[int, list[tuple[BasicBlock, int]]] = {}
        functions[self._cfg.instructions[entries[0].start].offset] = self

    def _get_function(self, offset: int) -> FunctionUsage | None:
        if offset not in self._functions and offset in self._cfg.main_blocks:
            return FunctionUsage(self._table, [self._cfg.main_blocks[offset]], self._functions)
        return self._functions.get(offset)

    @cached_property
    def call_tree(self) -> list[FunctionUsage]:
        """This function, and then the conventional functions that it calls, directly or not."""
        functions, visited = [self], {self}
        for function in functions:
            for callee in map(self._get_function, sorted(function._callee_offsets)):
                if callee is not None and callee not in visited:
                    visited.add(callee)
                    functions.append(callee)
        return functions

    @cached_property
    def used_registers(self) -> int:
        used = 0
        for function in self.call_tree:
            used |= function.own_registers
        return used

    @cached_property
    def _has_unknown_callee(self) -> bool:
        return any(offset < 0 for function in self.call_tree for offset in function._callee_offsets)

    def find_register_use(self, registers: int) -> MachineInstruction | None:
        blocks = chain.from_iterable(function.blocks for function in self.call_tree)
        for block in blocks:
            for instruction in self._cfg.instructions[block.start : block.end] if block.summarized is None else ():
                if (instruction.reads | instruction.writes) & registers:
                    return instruction
        return None

    def find_role(self, role: int) -> MachineInstruction | None:
        """Return the first instruction with `role` in the call tree."""
        for function in self.call_tree:
            for _, index in function._find_own_instructions(role):
                return self._cfg.instructions[index]
        return None

    def _find_own_instructions(self, role: int) -> list[tuple[BasicBlock, int]]:
        if role not in self._role_instructions:
            self._role_instructions[role] = self._table.find_instructions(self.blocks, role)
        return self._role_instructions[role]

    def find_last_instruction(self, start: int, end: int) -> MachineInstruction | None:
        """Return the reachable instruction with the highest offset from `start` up to `end`, other than padding."""
        candidates = (
            instruction
            for block in self.blocks
            for instruction in self._cfg.instructions[max(block.start, block.end - 2) : block.end]
            if start <= instruction.offset < end and not instruction.info.roles & PADDING_ROLE
        )
        return max(candidates, key=lambda instruction: instruction.offset, default=None)

    # Kernel arguments

    def find_argument_loads(self, pointer: Register) -> Iterator[ArgumentLoad]:
        """Yield the loads at constant offsets from the address that is in `pointer` on entry."""
        if not (loads := self._find_own_instructions(ARGUMENT_LOAD_ROLE)):
            return
        rules, mask = self._cfg.model.execution.kernel_rules, self._cfg.model.unit_map.get_units([pointer]).mask
        tracker = ValueTracker(
            self._cfg, {(entry, mask & -mask): Value(Origin.KERNARG_SEGMENT) for entry in self.entries}
        )
        for block, index in loads:
            instruction = self._cfg.instructions[index]
            bases = tracker.get_values(block, index, instruction.registers(rules.load_base_operand))
            is_argument_load = bases and all(base.origin is Origin.KERNARG_SEGMENT for base in bases)
            if is_argument_load and (extent := rules.get_load_extent(instruction)):
                start = min(base.number for base in bases) + extent[0]
                yield ArgumentLoad(instruction, start, start + extent[1])

    # Undefined registers

    def find_undefined_reads(self, initialized_counts: Mapping[str, int]) -> Iterator[UndefinedRead]:
        """Yield the first read of each register that no path defines. Only the files in the mapping are checked."""
        unit_map = self._cfg.model.unit_map
        initialized = [
            Register(file, 0, min(initialized_counts.get(file.name, 0), file.size)) for file in unit_map.files
        ]
        checked = unit_map.get_file_units(initialized_counts).mask & ~unit_map.get_units(initialized).mask
        all_registers = unit_map.get_file_units(unit_map.file_positions).mask
        call_definitions = {block: self._get_call_definitions(block) for block in self.blocks if block.continuation}
        if any(block.leaves_analysis or block.invalid_successor is not None for block in self.blocks) and not all(
            source.is_reachable or source.owner for block in self.blocks for source in block.predecessors
        ):
            return  # The unanalyzed code may lead back through code that defines any register.
        reported, checked_blocks = 0, set[BasicBlock]()
        for entry in self.entries:
            states = self._table.compute_defined_registers(entry, all_registers ^ checked, call_definitions)
            for block in filter(states.__contains__, self.blocks):
                reads = self._table.get_usage(block).exposed_reads
                if reads & states[block] == reads:
                    continue
                undefined = all_registers & ~(states[block] | reported)
                for instruction, remaining in (
                    self._table.find_undefined_reads(block, undefined) if reads & undefined else ()
                ):
                    if read := self._check_operands(instruction, all_registers & ~remaining | reported):
                        yield read._replace(is_definition_skipped=block in checked_blocks)
                        reported |= read.registers
            checked_blocks.update(states)

    def _get_call_definitions(self, block: BasicBlock) -> int:
        definitions = 0
        for callee in map(self._get_function, block.callees):
            definitions |= ALL_REGISTERS if callee is None or callee._has_unknown_callee else callee.used_registers
        return definitions

    def _check_operands(self, instruction: MachineInstruction, defined: int) -> UndefinedRead | None:
        unit_map, shape = self._cfg.model.unit_map, instruction.form.shape
        operands = {
            item.name: instruction.registers(item.name) for item in shape.operands if Access.READ in item.access
        }
        operands |= {name: unit_map.get_implicit_units([name]).mask for name in shape.reads}
        defined = unit_map.extend_to_registers(defined)
        undefined, strongest = 0, Dependence.NONE
        for name, registers in operands.items():
            if registers & ~defined:
                dependence = self._cfg.model.execution.kernel_rules.get_dependence(instruction, name)
                if dependence > Dependence.ANY_PART or (dependence and not registers & defined):
                    undefined, strongest = undefined | registers & ~defined, max(strongest, dependence)
        return UndefinedRead(instruction, unit_map.extend_to_registers(undefined), strongest) if undefined else None
