"""A control-flow graph with its analyses, and the conversions between requirements, source lines and instructions."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from amdgpu_core.analysis.control_flow import build_control_flow_graph
from amdgpu_core.analysis.machine_instruction import UNBOUNDED, CodeContext, InstructionInfo, MachineInstruction
from amdgpu_core.analysis.shared_memory import find_memory_violations
from amdgpu_core.analysis.violations import (
    SuppressionCheck,
    Violation,
    WaitRequirements,
)
from amdgpu_core.analysis.wait_counters import find_counter_violations
from amdgpu_core.analysis.wait_states import find_distance_violations
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.passes import assemble_text
from amdgpu_core.checker.analyses import discover_code
from amdgpu_core.checker.messages import format_fix
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.hazards import Kind
from amdgpu_core.syntax.lexer import INSERTED_FILE
from amdgpu_core.transforms.graph_editing import GraphEditor, select_instructions
lazy from amdgpu_core.analysis.exits import find_open_hazards
lazy from amdgpu_core.checker.workgroups import build_kernel_context


class CodeGraph:
    """The code of one wave size. Raises Rejected."""

    def __init__(self, file: CheckedFile, wave_size: int, is_waived: SuppressionCheck) -> None:
        self._file, self._is_waived = file, is_waived
        self.cache = file.get_cache(wave_size)
        self.instruction_set = self.cache.decoder.instruction_set
        self.scheduling = self.instruction_set.scheduling
        self.discovery = discover_code(file, wave_size)
        self.cfg = build_control_flow_graph(self.discovery)
        self._fixes: dict[object, tuple[str, ...]] = {}
        self._decoded_lines: dict[str, MachineInstruction] = {}
        self._provided: dict[InstructionInfo, WaitRequirements] = {}

    @cached_property
    def editor(self) -> GraphEditor:
        return GraphEditor(self.cfg)

    def find_wait_violations(self) -> Sequence[Violation]:
        return find_counter_violations(self.cfg, self._is_waived)

    def find_memory_violations(self) -> Sequence[Violation]:
        return find_memory_violations(self.cfg, self._is_waived, lambda: build_kernel_context(self._file, self.cfg))

    def find_distance_violations(self) -> Sequence[Violation]:
        violations = find_distance_violations(self.cfg, self._is_waived)
        if self.discovery.indirect_transfers:
            return [*violations, *find_open_hazards(self.cfg, self._is_waived)]
        return violations

    ANALYSES = (find_wait_violations, find_memory_violations, find_distance_violations)
    """In the order in which to fix their violations: a wait can also order memory, and is also a wait state."""

    def may_separate_hazard(self, offsets: Iterable[int]) -> bool:
        """Whether an instruction at one of `offsets` adds to the distance of a hazard that can occur in this code."""
        infos = {item.info for offset in offsets for item in islice(self.iterate_instructions(offset), 1)}
        consumed = reduce(or_, (info.consumed_hazards for info in self.cfg.infos), 0)
        return any(
            info.hazards[hazard.hazard_index].distance_increment
            >= (1 if hazard.required_distance < UNBOUNDED else UNBOUNDED)
            for info in infos
            for producer in self.cfg.infos
            for hazard in producer.produced_hazards
            if consumed >> hazard.hazard_index & 1
        )

    def find_instructions(self, kind: Kind | None) -> list[MachineInstruction]:
        return [] if kind is None else select_instructions(self.discovery.instructions, self.discovery.infos, kind)

    def iterate_instructions(self, offset: int) -> Iterator[MachineInstruction]:
        """Yield the instructions from `offset` in address order, up to the first gap."""
        while self.discovery.is_instruction(offset):
            instruction = self.cache.decode_instruction(self.discovery.context, offset)
            assert instruction is not None
            yield instruction
            offset += instruction.size

    def format_lines(self, requirements: WaitRequirements) -> tuple[str, ...]:
        key = tuple(requirements.items())
        if (lines := self._fixes.get(key)) is None:
            lines = self._fixes[key] = tuple(self.scheduling.combine_waits(format_fix(requirements)))
        return lines

    def decode_line(self, line: str) -> MachineInstruction:
        """Return the instruction `line`, which is at offset 0 of a context of its own."""
        if line not in self._decoded_lines:
            target = self.instruction_set.target
            result = assemble_text(line.encode(), INSERTED_FILE, AssemblerOptions(target, target.wave_size))
            if result.object_file is None:
                message = f"a plugin's fix `{line}` is invalid for {target.name}: {result.diagnostics[0].message}"
                raise Rejected(message, code="plugin")
            context = CodeContext(result.object_file.sections[0].data, self.cache.decoder, self.cache.model.unit_map)
            instruction = self.cache.decode_instruction(context, 0)
            assert instruction is not None
            self._decoded_lines[line] = instruction
        return self._decoded_lines[line]

    def get_provided(self, instruction: MachineInstruction) -> WaitRequirements:
        """Return the requirements for which `format_lines` gives exactly `instruction`; empty if there are none."""
        if instruction.info not in self._provided:
            model = self.cfg.model
            counts = {queue.counter: queue.counter.awaited(instruction) for queue in model.queues}
            provided: WaitRequirements = {
                counter: count for counter, count in counts.items() if count is not None and count < counter.highest
            }
            measures = {model.execution.wait_states, *(hazard.measure for hazard in model.hazards if hazard.measure)}
            candidates = [provided]
            candidates += ({measure: int(measure.count(instruction))} for measure in measures)
            matches = (item for item in candidates if self._is_formatted_as(item, instruction))
            self._provided[instruction.info] = next(matches, {})
        return self._provided[instruction.info]

    def _is_formatted_as(self, requirements: WaitRequirements, instruction: MachineInstruction) -> bool:
        lines = self.format_lines(requirements)
        if len(lines) != 1 or lines[0].partition(" ")[0] != instruction.form.mnemonic:
            return False
        return self.decode_line(lines[0]).context.code.data == instruction.get_bytes()
