"""Follows the program counter through registers and branches, to find every distance that the code depends on.

This is a forward dataflow analysis over the low halves of addresses, whose control-flow graph grows as jumps resolve.
A literal or a jump table entry that is added to an address becomes a `Distance`. Any other offset from an address in
code is a dependency on the layout. The uses are recorded in a last pass over the converged states.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from itertools import product

from amdgpu_core.disasm.address_values import (
    UNKNOWN,
    AbstractValue,
    Address,
    Anchor,
    Carry,
    Constant,
    Opaque,
    RegisterState,
    TableEntry,
    TableTarget,
    ValueSet,
    join_values,
    merge_state,
)
from amdgpu_core.disasm.effects import LITERAL, Effect
from amdgpu_core.disasm.image import Image
from amdgpu_core.disasm.jump_tables import JumpTable, read_jump_table
from amdgpu_core.disasm.section_map import Region, SectionMap
from amdgpu_core.isa.addressing import AddressOperation
from amdgpu_core.support.records import Record

_MAX_RESULTS = 80
"""After this many distinct results, an addition is in a loop, and its offset becomes an unknown index."""


class Distance(Record):
    """The literal or table entry is `sign * (target - base.anchor) + addend`."""

    base: Address
    target: int | None
    """None if it is in another object."""
    size: int
    sign: int
    addend: int


@dataclass
class AddressUses:
    distances: dict[int, set[Distance]] = field(default_factory=lambda: defaultdict(set))
    """By the address of the literal or table entry."""
    shared_sites: set[int] = field(default_factory=set)
    """The literals that also have a use other than as a distance."""
    high_sites: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """For each literal, the literals that hold its high half."""
    fixed_offsets: set[Address] = field(default_factory=set)
    """The addresses whose `offset` is a number in the code."""
    unresolved_readers: set[int] = field(default_factory=set)
    """The instructions whose program counter is used with an unknown offset."""


class _Block(Record):
    section_map: SectionMap
    effects: list[tuple[int, Effect]]
    end: int


class AddressTracker:
    """`scan_pending_regions` scans the regions that `image` has queued."""

    def __init__(self, image: Image, scan_pending_regions: Callable[[], None]) -> None:
        self._image, self._scan_pending_regions = image, scan_pending_regions
        self._blocks: dict[int, _Block] = {}
        self._states: dict[int, RegisterState] = {}
        self._worklist: list[int] = []
        self._queued: set[int] = set()
        self._visited: set[int] = set()
        """The addresses of the instructions with an effect in `_blocks`."""
        self._results: dict[int, set[AbstractValue]] = defaultdict(set)
        self._tables: dict[TableTarget, JumpTable] = {}
        self._indexed_loads: set[Address] = set()
        self._uses = AddressUses()

    def track_addresses(self, regions: Iterable[tuple[Region, list[int]]]) -> AddressUses:
        """Analyze each region, given with the offsets of the instructions in it that read the program counter."""
        for region, reader_offsets in regions:
            section_address = region.section_map.address
            self._solve_from(section_address + region.code_start)
            for offset in reader_offsets:
                if section_address + offset not in self._visited:
                    self._solve_from(section_address + offset)
        # Uses that were recorded before convergence are incomplete.
        self._uses, self._indexed_loads = AddressUses(), set()
        for address, state in list(self._states.items()):
            self._execute_block(self._blocks[address], dict(state))
        self._record_tables()
        return self._uses

    # Control flow

    def _solve_from(self, entry: int) -> None:
        self._add_edge(entry, {})
        while self._worklist:
            address = heappop(self._worklist)
            self._queued.remove(address)
            self._execute_block(self._blocks[address], dict(self._states[address]))

    def _add_edge(self, address: int, state: RegisterState) -> None:
        if address in self._states:
            if not merge_state(self._states[address], state):
                return
        elif block := self._scan_block(address):
            self._blocks[address], self._states[address] = block, dict(state)
        else:
            return
        if address not in self._queued:
            self._queued.add(address)
            heappush(self._worklist, address)

    def _scan_block(self, address: int) -> _Block | None:
        region = self._image.find_region(address)
        if region is None or region.printer is None:
            return None
        section_map = region.section_map
        offset = address - section_map.address
        self._image.include_offset(section_map, offset)
        self._scan_pending_regions()
        effects: list[tuple[int, Effect]] = []
        end = region.printer.effects.scan_block(section_map.code, offset, region.end, section_map.annotations, effects)
        self._visited.update(section_map.address + effect_offset for effect_offset, _ in effects)
        return _Block(section_map, effects, end) if end > offset else None

    def _execute_block(self, block: _Block, state: RegisterState) -> None:
        falls_through = True
        for offset, effect in block.effects:
            falls_through = self._execute_instruction(block.section_map, offset, effect, state)
        # With --kernel, the region that follows a function's end is not part of it.
        if falls_through and block.section_map.find_region(block.end).is_included:
            self._add_edge(block.section_map.address + block.end, state)

    def _execute_instruction(self, section_map: SectionMap, offset: int, effect: Effect, state: RegisterState) -> bool:
        """Update `state`, and add the edges of a branch. Return whether the next instruction can follow."""
        address, operation = section_map.address + offset, effect.operation
        if operation is None:
            for register in effect.reads:
                self._record_escapes(state.get(register, ()))
            for register in effect.writes:
                state.pop(register, None)
            if effect.reads_pc:
                self._uses.unresolved_readers.add(address)
            if effect.branch_distance is not None:
                self._add_branch_edge(section_map, offset, effect, state)
            return True

        sources = [self._read_source(section_map, offset, effect, source, state) for source in effect.sources]
        pc = Address(address, Anchor.PC, address + effect.size)
        result, condition = self._evaluate_operation(effect, pc, sources)
        conditions = [state.get(register, UNKNOWN) for register in effect.implicit_reads]
        if operation is AddressOperation.ADD_HIGH:
            self._record_high_half(address + effect.size - effect.literal_size, effect, conditions)
        for register in effect.writes:
            state.pop(register, None)
        if result != UNKNOWN and effect.results:
            state[effect.results[0]] = result
        if condition != UNKNOWN:
            state.update(dict.fromkeys(effect.implicit_writes, condition))

        is_branch = operation is AddressOperation.BRANCH_IF_SET
        if effect.branch_distance is not None:
            if not (is_branch and {Constant(0)} in conditions):
                self._add_branch_edge(section_map, offset, effect, state)
        elif effect.ends_block and sources:
            is_relative = operation is AddressOperation.RELATIVE_JUMP
            self._add_jump_edges(result if is_relative else sources[0], operation is AddressOperation.CALL, state)
        if operation is AddressOperation.CALL:  # The callee may overwrite any register.
            state.update({register: join_values(values, UNKNOWN) for register, values in state.items()})
        return effect.falls_through and not (is_branch and {Constant(1)} in conditions)

    def _add_branch_edge(self, section_map: SectionMap, offset: int, effect: Effect, state: RegisterState) -> None:
        if (relocation := section_map.relocations.get(offset)) is None:
            self._add_edge(section_map.address + offset + effect.size + effect.branch_distance, state)
        elif target_map := self._image.section_maps.get(relocation.symbol.section):  # type: ignore[arg-type]
            self._add_edge(target_map.address + relocation.symbol.value + relocation.addend, state)

    def _add_jump_edges(self, destinations: ValueSet, is_call: bool, state: RegisterState) -> None:
        # A function is analyzed with its callers only if they pass it an address inside code.
        enters_functions = not is_call or any(
            isinstance(value, Address)
            and value.anchor_kind is not Anchor.RETURN_ADDRESS
            and self._is_inside_code(value)
            for values in state.values()
            for value in values
        )
        for value in destinations:
            for target in self._resolve_jump(value):
                if enters_functions or not self._image.is_function_start(target):
                    self._add_edge(target, state)

    def _resolve_jump(self, value: AbstractValue) -> Iterable[int]:
        match value:
            case TableTarget():
                if value not in self._tables:
                    self._tables[value] = read_jump_table(self._image, value)
                return self._tables[value].targets.values()
            case Address(is_indexed=True):
                self._uses.unresolved_readers.add(value.reader)
            case Address(anchor_kind=Anchor.LABEL | Anchor.PC):  # A return continues at its call's fall-through edge.
                self._record_offset(value)
                return [value.anchor + value.offset]
        return ()

    # Values

    def _read_source(
        self, section_map: SectionMap, offset: int, effect: Effect, source: object, state: RegisterState
    ) -> ValueSet:
        if isinstance(source, list):
            for register in source[1:]:  # Only low halves are tracked, so this one is not part of the same value.
                self._record_escapes(state.get(register, ()))
            return state.get(source[0], UNKNOWN)
        if source == LITERAL:
            site = offset + effect.size - effect.literal_size
            value = self._image.read_distance(section_map, site, effect.literal_size)
            return frozenset({Constant(value, section_map.address + site, effect.literal_size)})
        return frozenset({Constant(source)}) if isinstance(source, int) else UNKNOWN

    def _evaluate_operation(self, effect: Effect, pc: Address, sources: list[ValueSet]) -> tuple[ValueSet, ValueSet]:
        """Return the values of the result and of the implicit outputs."""
        match effect.operation, sources:
            case AddressOperation.READ_PC, _:
                return frozenset({pc}), UNKNOWN
            case AddressOperation.CALL, _:
                return frozenset({replace(pc, anchor_kind=Anchor.RETURN_ADDRESS)}), UNKNOWN
            case AddressOperation.SELECT, [first, *others]:
                for values in others:
                    first = join_values(first, values)
                return first, UNKNOWN
            case AddressOperation.ADD | AddressOperation.SUBTRACT, [left, right]:
                return self._add_sets(pc.reader, left, right, 1 if effect.operation is AddressOperation.ADD else -1)
            case AddressOperation.RELATIVE_JUMP, [distance]:
                return self._add_sets(pc.reader, frozenset({pc}), distance, 1)
            case AddressOperation.ABSOLUTE, [values] if all(map(_is_known_constant, values)):
                return frozenset(map(_take_absolute, values)), UNKNOWN  # type: ignore[arg-type]
            case AddressOperation.COMPARE_AT_LEAST, [values, bound] if bound == {Constant(0)}:
                if all(map(_is_known_constant, values)):
                    return UNKNOWN, frozenset(Constant(int(value.value >= 0)) for value in values)  # type: ignore[union-attr,operator]
            case AddressOperation.LOAD | AddressOperation.LOAD_DWORD_OFFSET, [bases, *offsets]:
                return frozenset(self._load_entries(effect, bases, offsets)), UNKNOWN
            case AddressOperation.HINT | AddressOperation.JUMP | AddressOperation.RETURN, _:
                return UNKNOWN, UNKNOWN
        # The literal of an ADD_HIGH is recorded with its low half.
        for values, source in zip(sources, effect.sources, strict=True):
            self._record_escapes(() if source == LITERAL else values)
        return UNKNOWN, UNKNOWN

    def _add_sets(self, instruction: int, left: ValueSet, right: ValueSet, sign: int) -> tuple[ValueSet, ValueSet]:
        if left is UNKNOWN is right:
            return UNKNOWN, UNKNOWN
        earlier_results = self._results[instruction]
        results: set[AbstractValue] = set()
        carries: set[AbstractValue] = set()
        for first, second in product(left, right):
            if sign > 0 and isinstance(second, Address | TableTarget):
                first, second = second, first
            result = self._add_values(first, second, sign)
            if isinstance(first, Address) and result not in earlier_results and len(earlier_results) > _MAX_RESULTS:
                result = replace(first, offset=0, is_indexed=True)
            results.add(result)
            is_distance = isinstance(first, Address) and isinstance(second, Constant)
            carries.add(Carry(second.site) if is_distance else Opaque.UNKNOWN)  # type: ignore[union-attr]
        earlier_results |= results
        return frozenset(results), frozenset(carries)

    def _add_values(self, left: AbstractValue, right: AbstractValue, sign: int) -> AbstractValue:
        match left, right:
            case Address(anchor_kind=Anchor.LABEL | Anchor.PC), Constant():
                return self._add_constant(left, right, sign)
            case Address(anchor_kind=Anchor.LABEL | Anchor.PC, is_indexed=False), TableEntry() if sign > 0:
                return TableTarget(left, right)
            case Address() | TableTarget(), _:
                self._record_escapes([right])
                return replace(left.base if isinstance(left, TableTarget) else left, is_indexed=True)
            case Constant(value=int(first)), Constant(value=int(second)) if min(left.site, right.site) < 0:
                literal = left if left.site >= 0 else replace(right, sign=sign * right.sign)
                return (
                    replace(literal, value=first + sign * second)
                    if literal.site >= 0
                    else Constant(first + sign * second)
                )
        self._record_escapes([left, right])
        return Opaque.UNKNOWN

    def _add_constant(self, base: Address, constant: Constant, sign: int) -> AbstractValue:
        if constant.value is None:
            self._uses.distances[constant.site].add(Distance(base, None, constant.size, sign, -base.offset))
            return Opaque.UNKNOWN
        target = base.anchor + base.offset + sign * constant.value
        site_map = self._image.find_section(constant.site)
        if site_map is None or not self._is_in_code(base) or self._image.find_section(target) is None:
            self._uses.shared_sites.add(constant.site)
            return replace(base, offset=target - base.anchor)
        literal = self._image.read_distance(site_map, constant.site - site_map.address, constant.size) or 0
        sign *= constant.sign
        addend = literal - sign * (target - base.anchor)
        anchor = replace(base, offset=0, is_indexed=False)
        self._uses.distances[constant.site].add(Distance(anchor, target, constant.size, sign, addend))
        return Address(base.reader, Anchor.LABEL, target, 0, base.is_indexed)

    def _load_entries(self, effect: Effect, bases: ValueSet, offsets: list[ValueSet]) -> Iterator[AbstractValue]:
        displacement, is_indexed = 0, False
        for values, source in zip(offsets, effect.sources[1:], strict=True):
            self._record_escapes(values)
            constant, *others = values
            if isinstance(source, list) or others or not isinstance(constant, Constant) or constant.value is None:
                is_indexed = True
            else:
                displacement += constant.value * (4 if effect.operation is AddressOperation.LOAD_DWORD_OFFSET else 1)
        for base in bases:
            if isinstance(base, Address):
                address = replace(base, offset=base.offset + displacement, is_indexed=base.is_indexed or is_indexed)
                self._record_offset(address)
                if address.is_indexed and self._is_in_code(address):
                    self._indexed_loads.add(address)
                yield TableEntry(address, 4 * len(effect.results))
            else:
                self._record_escapes([base])
                yield Opaque.UNKNOWN

    # Uses

    def _is_in_code(self, address: Address) -> bool:
        region = self._image.find_region(address.anchor)
        return address.anchor_kind is not Anchor.LABEL or (region is not None and not region.is_data())

    def _is_inside_code(self, address: Address) -> bool:
        """Whether `address` is in code, and is neither a function pointer nor a return address."""
        is_entry = address.anchor_kind is Anchor.RETURN_ADDRESS or (
            address.anchor_kind is Anchor.LABEL and self._image.is_function_start(address.anchor)
        )
        return self._is_in_code(address) and bool(address.offset or address.is_indexed or not is_entry)

    def _record_offset(self, address: Address) -> None:
        """An offset inside one data object does not depend on the layout."""
        find_region = self._image.find_region
        is_object_offset = not self._is_in_code(address) and (
            address.is_indexed or find_region(address.anchor) is find_region(address.anchor + address.offset)
        )
        if address.offset and not is_object_offset:
            self._uses.fixed_offsets.add(address)

    def _record_escapes(self, values: Iterable[AbstractValue]) -> None:
        """Record that `values` flow into an instruction whose result is not tracked."""
        for value in values:
            match value:
                case Constant():
                    self._uses.shared_sites.add(value.site)
                case Address() if self._is_inside_code(value):
                    self._uses.unresolved_readers.add(value.reader)
                case Address():
                    self._record_offset(value)
                case TableTarget(base, entry) if self._is_in_code(base) or base.anchor == entry.address.anchor:
                    self._uses.unresolved_readers.add(base.reader)

    def _record_high_half(self, site: int, effect: Effect, conditions: list[ValueSet]) -> None:
        for values in conditions:
            if effect.literal_size and len(values) == 1 and isinstance(carry := next(iter(values)), Carry):
                self._uses.high_sites[carry.site].add(site)

    def _record_tables(self) -> None:
        entries = {site for table in self._tables.values() for site in table.targets}
        for value, table in self._tables.items():
            base = replace(value.base, offset=0)
            for site, target in table.targets.items():
                self._uses.distances[site].add(Distance(base, target, value.entry.size, 1, -value.base.offset))
            if table.is_complete and (table.next_entry is None or table.next_entry in entries):
                self._indexed_loads.discard(value.entry.address)
            else:
                self._uses.unresolved_readers.add(base.reader)
        self._uses.unresolved_readers.update(address.reader for address in self._indexed_loads)


def _is_known_constant(value: AbstractValue) -> bool:
    return isinstance(value, Constant) and value.value is not None


def _take_absolute(constant: Constant) -> Constant:
    value = constant.value or 0
    return replace(constant, value=-value, sign=-constant.sign) if value < 0 else constant
