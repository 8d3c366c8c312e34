"""A target's hazard declarations, compiled into a form that classifies instructions.

Declarations share their kinds, so each Kind becomes one _CachedPredicate, which is evaluated once per InstructionInfo.
"""

from collections.abc import Callable
from typing import Any, final

from amdgpu_core.analysis.machine_instruction import (
    READ,
    UNBOUNDED,
    WRITE,
    FormInfo,
    HazardInfo,
    InstructionInfo,
    MachineInstruction,
    OperandSelector,
)
from amdgpu_core.analysis.register_units import ALL_REGISTERS, RegisterUnitMap, RegisterUnits, get_summary_bit
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.hazards import (
    NOTHING,
    AccessKind,
    Counter,
    Execution,
    FormatKind,
    Hazard,
    Indirection,
    Kind,
    LaneSwitch,
    MnemonicKind,
    Queue,
    SharedMemory,
    Use,
)
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.support.native import i64, wrap_i64

_CALL_TEST, _MNEMONIC_TEST, _FORMAT_TEST, _ACCESS_TEST, _NOT_TEST, _AND_TEST, _OR_TEST = range(7)
_NO_UNITS = RegisterUnits(0, 0, 0)
_ALL_UNITS = RegisterUnits(ALL_REGISTERS, ALL_REGISTERS, 0)
_NO_OPERANDS: OperandSelector = OperandSelector.__new__(OperandSelector)
_NO_OPERANDS.operand_mask, _NO_OPERANDS.files, _NO_OPERANDS.implicit = 0, _NO_UNITS, _NO_UNITS


@final
class _CachedCallback:
    """A plugin's function of an instruction, with its result for the most recent InstructionInfo."""

    function: Callable[[Any], Any]
    cached_info: InstructionInfo | None
    result: Any

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function, self.cached_info = function, None

    def _get_result(self, instruction: MachineInstruction) -> Any:
        if self.cached_info is not instruction.info:
            self.result = self.function(instruction)
            self.cached_info = instruction.info
        return self.result


@final
class _CachedPredicate:
    """A Kind, with its result for the most recent InstructionInfo."""

    test: i64
    function: Callable[[Any], object]
    left: _CachedPredicate
    right: _CachedPredicate
    names: frozenset[str]
    access: i64
    file_mask: i64
    """The attributes from `function` to `file_mask` are set only if `test` reads them."""
    cached_info: InstructionInfo | None
    result: bool

    def __init__(self, model: HazardModel, kind: Kind) -> None:
        self.test, self.function, self.cached_info = _CALL_TEST, kind.holds, None
        if kind.parts:
            self.test = _NOT_TEST if len(kind.parts) == 1 else _OR_TEST if kind.is_union else _AND_TEST
            self.left, self.right = (
                model.get_predicate(kind.parts[0]),
                model.get_predicate(kind.parts[len(kind.parts) - 1]),
            )
        elif isinstance(kind, (MnemonicKind, FormatKind)):
            self.test, self.names = _FORMAT_TEST if isinstance(kind, FormatKind) else _MNEMONIC_TEST, kind.names
        elif isinstance(kind, AccessKind):
            self.test, self.access = _ACCESS_TEST, int(kind.access)
            self.file_mask = model.unit_map.get_file_units(kind.files).file_mask

    def _is_match(self, instruction: MachineInstruction) -> bool:
        if self.cached_info is not instruction.info:
            self.result = self._evaluate_test(instruction)
            self.cached_info = instruction.info
        return self.result

    def _evaluate_test(self, instruction: MachineInstruction) -> bool:
        if self.test == _AND_TEST:
            return self.left._is_match(instruction) and self.right._is_match(instruction)
        if self.test == _OR_TEST:
            return self.left._is_match(instruction) or self.right._is_match(instruction)
        if self.test == _NOT_TEST:
            return not self.left._is_match(instruction)
        if self.test == _MNEMONIC_TEST:
            return instruction.info.form_info.mnemonic in self.names
        if self.test == _FORMAT_TEST:
            return instruction.info.form_info.format_name in self.names
        if self.test == _ACCESS_TEST:
            return instruction.info.accesses_files(self.access, self.file_mask)
        return bool(self.function(instruction))


@final
class _AccessMatcher:
    """A Use, or a plain Kind, which is treated as a use of all registers."""

    predicate: _CachedPredicate
    access: i64
    files: RegisterUnits
    operand_names: tuple[str, ...]
    implicit: RegisterUnits
    implicit_filter: int
    """The mask of the registers that count among a form's implicit operands."""

    def __init__(self, model: HazardModel, use: Use | Kind) -> None:
        if isinstance(use, Kind):
            self.predicate, self.access, self.operand_names = model.get_predicate(use), 0, ()
            self.files, self.implicit, self.implicit_filter = _NO_UNITS, _ALL_UNITS, 0
        else:
            self.predicate = model.get_predicate(use.kind)
            self.access, self.operand_names = use.access.value, tuple(use.operands)
            self.files = model.unit_map.get_file_units(use.files)
            self.implicit = model.unit_map.get_implicit_units(use.unnamed)
            self.implicit_filter = self.files.mask & ~model.unit_map.get_implicit_units(use.except_implicit).mask

    def _match_operands(self, instruction: MachineInstruction) -> OperandSelector | None:
        """Return None if no instruction with the same InstructionInfo makes this access."""
        info: InstructionInfo = instruction.info
        is_possible: bool = self.implicit.summary != 0 or info.accesses_files(self.access, self.files.file_mask)
        return self._build_selector(info.form_info) if is_possible and self.predicate._is_match(instruction) else None

    def _build_selector(self, form_info: FormInfo) -> OperandSelector:
        selector: OperandSelector = OperandSelector.__new__(OperandSelector)
        selector.operand_mask, selector.files, selector.implicit = 0, self.files, self.implicit
        one: i64 = 1
        for name in self.operand_names:
            index: i64 = form_info.operand_indices.get(name, form_info.positional_count)
            selector.operand_mask |= wrap_i64(one << index) if index < form_info.positional_count else 0
        if not self.operand_names and self.access & READ:
            self._extend_selector(selector, form_info.read_operands, form_info.implicit_reads)
        if not self.operand_names and self.access & WRITE:
            self._extend_selector(selector, form_info.written_operands, form_info.implicit_writes)
        return selector

    def _extend_selector(self, selector: OperandSelector, operand_mask: i64, implicit: RegisterUnits) -> None:
        selector.operand_mask |= operand_mask
        if implicit.file_mask & self.files.file_mask and (mask := implicit.mask & self.implicit_filter):
            summary: i64 = selector.implicit.summary | implicit.summary
            selector.implicit = RegisterUnits(selector.implicit.mask | mask, summary, 0)


@final
class _QueueClassifier:
    holds: _AccessMatcher
    emptied_by: _CachedPredicate
    advanced_by: _CachedPredicate
    interlocked: _CachedPredicate
    enabled_by: _CachedPredicate
    disabled_by: _CachedPredicate
    only_with: _CachedPredicate
    wait_counts: list[_CachedCallback]
    implied_wait_counts: list[tuple[_CachedCallback, int]]
    """With the bit of the counter."""
    ordering_groups: list[_CachedPredicate]

    def __init__(self, model: HazardModel, queue: Queue) -> None:
        counters: list[Counter] = [queue.counter, *[counter for counter in queue.implied_by if not counter.counts]]
        self.holds, self.emptied_by = _AccessMatcher(model, queue.holds), model.get_predicate(queue.emptied_by)
        self.wait_counts = [model.get_callback(counter.awaited) for counter in counters]
        self.implied_wait_counts = [
            (model.get_callback(counter.awaited), model.get_counter_bit(counter.counts))
            for counter in queue.implied_by
            if counter.counts
        ]
        self.advanced_by = model.get_predicate(queue.advanced_by)
        self.interlocked = model.get_predicate(queue.interlocked)
        self.enabled_by = model.get_predicate(queue.enabled_by or NOTHING)
        self.disabled_by = model.get_predicate(queue.disabled_by)
        self.only_with = model.get_predicate(queue.only_with or NOTHING)
        self.ordering_groups = [model.get_predicate(kind) for kind in queue.successors]

    def _classify_instruction(self, instruction: MachineInstruction, queue_index: i64) -> None:
        info: InstructionInfo = instruction.info
        min_count: i64 = 0 if self.emptied_by._is_match(instruction) else UNBOUNDED
        callback: _CachedCallback
        for callback in self.wait_counts:
            count = callback._get_result(instruction)
            if count is not None:
                min_count = min(min_count, count)
        if min_count != UNBOUNDED:
            info.waits.append((queue_index, min_count))
        for callback, counter_bit in self.implied_wait_counts:
            count = callback._get_result(instruction)
            if count is not None:
                info.implied_waits.append((queue_index, count, counter_bit))
        if self.advanced_by._is_match(instruction):
            info.add_event(queue_index, _NO_OPERANDS)
        if self.holds.predicate._is_match(instruction):
            info.add_event(queue_index, self.holds._build_selector(info.form_info))
        is_enabled: bool = self.enabled_by._is_match(instruction)
        if is_enabled or self.disabled_by._is_match(instruction):
            info.queue_switches.append((queue_index, is_enabled))
        if is_enabled or self.only_with._is_match(instruction):
            shift: int = queue_index
            info.activated_queues |= 1 << shift
        info.is_interlocked.append(self.interlocked._is_match(instruction))
        group_mask: i64 = 0
        group: _CachedPredicate
        for group in self.ordering_groups:
            group_mask = 2 * group_mask + group._is_match(instruction)
        info.ordering_groups.append(group_mask)


@final
class _HazardClassifier:
    hazard_bit: int
    producer: _AccessMatcher
    consumer: _AccessMatcher
    primers: list[_AccessMatcher]
    distance: int | Callable[[Any], int]
    distance_increment: _CachedCallback
    occupancy: _CachedCallback | None
    until: _CachedPredicate
    across: _CachedPredicate
    guarded_by: _CachedPredicate

    def __init__(self, model: HazardModel, hazard: Hazard, hazard_index: int) -> None:
        self.hazard_bit = 1 << hazard_index
        self.producer, self.consumer = _AccessMatcher(model, hazard.cause), _AccessMatcher(model, hazard.effect)
        self.primers = [_AccessMatcher(model, use) for use in (hazard.primed.uses if hazard.primed else ())]
        self.distance = UNBOUNDED if hazard.distance is None else hazard.distance
        measure = hazard.measure or model.execution.wait_states
        self.distance_increment = model.get_callback(measure.count)
        self.occupancy = None if measure.occupancy is None else model.get_callback(measure.occupancy)
        self.until, self.across = model.get_predicate(hazard.until), model.get_predicate(hazard.across or NOTHING)
        self.guarded_by = model.get_predicate(hazard.guarded_by or NOTHING)

    def _classify_instruction(self, instruction: MachineInstruction) -> None:
        info: InstructionInfo = instruction.info
        hazard_info: HazardInfo = HazardInfo.__new__(HazardInfo)
        hazard_info.hazard_index = len(info.hazards)
        hazard_info.producer = self.producer._match_operands(instruction)
        hazard_info.consumer = self.consumer._match_operands(instruction)
        hazard_info.primer = None
        primer: _AccessMatcher
        for primer in self.primers:
            if hazard_info.primer is None:
                hazard_info.primer = primer._match_operands(instruction)
        if hazard_info.producer is None:
            hazard_info.required_distance = 0
        else:
            hazard_info.required_distance = self.distance(instruction) if callable(self.distance) else self.distance
        if self.until._is_match(instruction):
            hazard_info.distance_increment = UNBOUNDED
        else:
            hazard_info.distance_increment = self.distance_increment._get_result(instruction)
        hazard_info.pipeline_id = hazard_info.occupancy = 0
        if self.occupancy is not None and (occupancy := self.occupancy._get_result(instruction)):
            hazard_info.pipeline_id, hazard_info.occupancy = occupancy
        hazard_info.activates = self.across._is_match(instruction)
        hazard_info.is_guard = self.guarded_by._is_match(instruction)
        info.hazards.append(hazard_info)
        if hazard_info.required_distance > 0:
            info.produced_hazards.append(hazard_info)
            info.produced_summary |= get_summary_bit(hazard_info.hazard_index)
        if hazard_info.activates:
            info.activated_hazards |= self.hazard_bit
        if hazard_info.consumer is not None:
            info.consumed_hazards |= self.hazard_bit
            info.implicit_consumer_registers |= self.consumer.implicit.mask


@final
class HazardModel:
    """Not thread-safe. Raises Rejected if the target has no Execution declaration."""

    execution: Execution
    queues: list[Queue]
    hazards: list[Hazard]
    indirections: list[Indirection]
    shared_memory: SharedMemory | None
    memory_predicates: list[_CachedPredicate]
    lane_switch: Kind
    counter_bits: dict[Kind, int]
    """By `Counter.counts`."""
    unit_map: RegisterUnitMap
    predicates: dict[Kind, _CachedPredicate]
    callbacks: dict[object, _CachedCallback]
    queue_classifiers: list[_QueueClassifier]
    hazard_classifiers: list[_HazardClassifier]
    indirection_matchers: list[_AccessMatcher]
    role_predicates: list[_CachedPredicate]

    def __init__(self, instruction_set: InstructionSet) -> None:
        declarations = instruction_set.hazards
        executions = [declaration for declaration in declarations if isinstance(declaration, Execution)]
        if not executions:
            raise Rejected(f"no plugin declares the hazards of {instruction_set.target.name}", code="target")
        self.execution = executions[0]
        self.queues = [declaration for declaration in declarations if isinstance(declaration, Queue)]
        self.hazards = [declaration for declaration in declarations if isinstance(declaration, Hazard)]
        self.indirections = [declaration for declaration in declarations if isinstance(declaration, Indirection)]
        self.unit_map = RegisterUnitMap(instruction_set, self.execution.unnamed)
        self.lane_switch, self.shared_memory = NOTHING, None
        memory_roles = []
        for declaration in declarations:
            if isinstance(declaration, LaneSwitch):
                self.lane_switch |= declaration.kind
            elif isinstance(declaration, SharedMemory) and self.shared_memory is None:
                self.shared_memory = declaration
                memory_roles = [declaration.signals, declaration.waits, declaration.writes]
                memory_roles += [kind for hazard in declaration.hazards for kind in (hazard.cause, hazard.effect)]
        self.predicates, self.callbacks, self.counter_bits = {}, {}, {}
        self.queue_classifiers = [_QueueClassifier(self, queue) for queue in self.queues]
        self.hazard_classifiers = [_HazardClassifier(self, hazard, index) for index, hazard in enumerate(self.hazards)]
        self.indirections += self.execution.indirections
        self.indirection_matchers = [_AccessMatcher(self, mode.hides) for mode in self.indirections]
        rules = self.execution.kernel_rules
        roles = [self.execution.conventional_calls, self.execution.traps, self.execution.padding]
        roles += [rules.accumulates, rules.accesses_lds, rules.accesses_scratch, rules.argument_loads]
        self.memory_predicates = [self.get_predicate(kind) for kind in memory_roles]
        self.role_predicates = [self.get_predicate(kind) for kind in roles]

    def get_predicate(self, kind: Kind) -> _CachedPredicate:
        predicate: _CachedPredicate | None = self.predicates.get(kind)
        if predicate is None:
            predicate = self.predicates[kind] = _CachedPredicate(self, kind)
        return predicate

    def get_callback(self, function: Callable[[Any], Any]) -> _CachedCallback:
        return self.callbacks.setdefault(function, _CachedCallback(function))

    def get_counter_bit(self, members: Kind) -> int:
        counter_count: int = len(self.counter_bits)
        return self.counter_bits.setdefault(members, 1 << counter_count)

    def classify_instruction(self, instruction: MachineInstruction) -> None:
        """Compute the fields of `instruction.info`, which must be a new object."""
        info: InstructionInfo = instruction.info
        execution = self.execution
        info.is_barrier = self._has_kind(instruction, execution.stops)
        info.ends_wave = info.is_barrier and self._has_kind(instruction, execution.ends)
        info.is_call = self._has_kind(instruction, execution.calls)
        info.is_indirect_jump = self._has_kind(instruction, execution.indirect)
        info.is_return = self._has_kind(instruction, execution.returns)
        info.is_terminator = info.is_barrier or info.is_call or info.form_info.branch_operand is not None
        info.is_terminator = info.is_terminator or self._has_kind(instruction, execution.forks)
        info.roles = info.memory_roles = 0
        role: _CachedPredicate
        for role in reversed(self.role_predicates):
            info.roles = 2 * info.roles + role._is_match(instruction)
        for role in reversed(self.memory_predicates):
            info.memory_roles = 2 * info.memory_roles + role._is_match(instruction)

        info.waits, info.implied_waits, info.events, info.ordering_groups = [], [], [], []
        info.queue_switches, info.is_interlocked, info.activated_queues, info.counter_mask = [], [], 0, 0
        info.switches_lanes = self._has_kind(instruction, self.lane_switch)
        for kind, counter_bit in self.counter_bits.items():
            info.counter_mask |= counter_bit if self._has_kind(instruction, kind) else 0
        queue_index: i64
        for queue_index in range(len(self.queue_classifiers)):
            queue_classifier: _QueueClassifier = self.queue_classifiers[queue_index]
            queue_classifier._classify_instruction(instruction, queue_index)

        info.hazards, info.produced_hazards, info.produced_summary = [], [], 0
        info.consumed_hazards = info.activated_hazards = info.implicit_consumer_registers = 0
        hazard_classifier: _HazardClassifier
        for hazard_classifier in self.hazard_classifiers:
            hazard_classifier._classify_instruction(instruction)

        info.mode_changes = [self._get_mode_change(instruction, mode) for mode in self.indirections]
        info.indirect_operands = []
        matcher: _AccessMatcher
        for matcher in self.indirection_matchers:
            info.indirect_operands.append(matcher._match_operands(instruction))

    def _get_mode_change(self, instruction: MachineInstruction, mode: Indirection) -> bool | None:
        if self._has_kind(instruction, mode.starts):
            return True
        return False if self._has_kind(instruction, mode.stops) else None

    def _has_kind(self, instruction: MachineInstruction, kind: Kind) -> bool:
        return self.get_predicate(kind)._is_match(instruction)
