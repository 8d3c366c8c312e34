"""Evaluates the address in a scalar register on demand, from its reaching definitions.

Only the low dword of an address is followed, and arithmetic does not wrap.
"""

import enum
from itertools import product

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.code_image import StoredValue
from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.analysis.reaching_definitions import ENTRY_DEFINITION, Definition, ReachingDefinitions
from amdgpu_core.isa.addressing import AddressOperation
from amdgpu_core.isa.arguments import Named
from amdgpu_core.isa.operands import Access
from amdgpu_core.support.records import Record

_MAX_DEPTH = 48
_MAX_VALUES = 1024
"""A value that is past either limit is unknown."""
_DWORD_SIZE = 4
_LOADS = (AddressOperation.LOAD, AddressOperation.LOAD_DWORD_OFFSET)


class Origin(enum.IntEnum):
    """What `Value.number` is relative to. An IntEnum is hashed without a Python call."""

    UNKNOWN = enum.auto()
    CONSTANT = enum.auto()
    ADDRESS = enum.auto()
    INDEXED_ADDRESS = enum.auto()
    """An address plus an unknown index."""
    RETURN_ADDRESS = enum.auto()
    KERNARG_SEGMENT = enum.auto()
    TABLE_ENTRY = enum.auto()
    """Any entry of `Value.table`."""
    TABLE_TARGET = enum.auto()
    """Such an entry, where `Value.number` is an address."""


class Value(Record):
    origin: Origin
    number: int = 0
    table: tuple[int, int] = (0, 0)
    """The address of the first entry, and the size of each."""


type Values = frozenset[Value]

UNKNOWN_VALUE = Value(Origin.UNKNOWN)
_UNKNOWN_VALUES = frozenset({UNKNOWN_VALUE})
_SUMS = {
    (Origin.ADDRESS, Origin.UNKNOWN): Origin.INDEXED_ADDRESS,
    (Origin.ADDRESS, Origin.TABLE_ENTRY): Origin.TABLE_TARGET,
    (Origin.INDEXED_ADDRESS, Origin.UNKNOWN): Origin.INDEXED_ADDRESS,
}


class _Literal(Record):
    size: int


class _Semantics(Record):
    """What the instructions with the same bytes compute."""

    operation: AddressOperation | None
    sources: list[Values | _Literal | str]
    """A string is the name of an operand."""
    result_name: str
    """Empty if the result is implicit."""


class ValueTracker:
    """`entry_values` has the known values on entry to a block, by block and the mask of a register's low half."""

    def __init__(self, cfg: ControlFlowGraph, entry_values: dict[tuple[BasicBlock, int], Value]) -> None:
        self._cfg, self._entry_values = cfg, entry_values
        self._definitions: dict[int, ReachingDefinitions] = {}
        self._results: dict[tuple[int, int], Values] = {}
        self._merged_values: dict[tuple[frozenset[Definition], int], Values] = {}
        self._semantics: dict[bytes, _Semantics] = {}
        self._depth = 0

    def get_values(self, block: BasicBlock, index: int, registers: int) -> Values:
        """Return the values of the first of `registers` before the instruction at `index`. In dead code, none."""
        unit = registers & -registers
        if unit not in self._definitions:
            self._definitions[unit] = ReachingDefinitions(self._cfg, unit)
        definitions = self._definitions[unit].find_definitions(block, index)
        if definitions is None or self._depth > _MAX_DEPTH:
            return _UNKNOWN_VALUES
        if (definitions, unit) in self._merged_values:
            return self._merged_values[definitions, unit]
        values: set[Value] = set()
        for source, source_index in definitions:
            if source_index == ENTRY_DEFINITION:
                values.add(self._entry_values.get((source, unit), UNKNOWN_VALUE))
            else:
                values |= self._get_result(source, source_index, unit)
        merged = frozenset(values) if len(values) <= _MAX_VALUES else _UNKNOWN_VALUES
        if not self._depth:  # A nested evaluation may have read a placeholder from `_results`.
            self._merged_values[definitions, unit] = merged
        return merged

    def get_jump_addresses(self, block: BasicBlock) -> Values:
        """Return the values of the address to which the last instruction of `block` jumps."""
        index, jump = block.end - 1, self._cfg.get_last_instruction(block)
        semantics = self._get_semantics(jump)
        sources = self._read_sources(block, index, semantics)
        if not sources:
            return _UNKNOWN_VALUES
        if semantics.operation is AddressOperation.RELATIVE_JUMP:
            return _add_value_sets(frozenset({self._get_next_address(jump)}), sources[0], 1)
        return sources[0]

    def is_bypassed(self, block: BasicBlock) -> bool:
        """Whether the only branch to `block` has a constant condition that leads elsewhere."""
        source = block.get_single_predecessor()
        if source is None or len(source.successors) != 2:
            return False
        branch = self._cfg.get_last_instruction(source)
        if self._get_semantics(branch).operation is not AddressOperation.BRANCH_IF_SET:
            return False
        is_fallthrough = self._cfg.instructions[block.start].offset == branch.offset + branch.size
        return self.get_values(source, source.end - 1, branch.reads) == {Value(Origin.CONSTANT, is_fallthrough)}

    def _get_result(self, block: BasicBlock, index: int, unit: int) -> Values:
        if (index, unit) not in self._results:
            self._results[index, unit] = _UNKNOWN_VALUES  # for a value that depends on itself
            self._depth += 1
            self._results[index, unit] = self._evaluate_instruction(block, index, unit)
            self._depth -= 1
        return self._results[index, unit]

    def _evaluate_instruction(self, block: BasicBlock, index: int, unit: int) -> Values:
        instruction = self._cfg.instructions[index]
        semantics = self._get_semantics(instruction)
        operation = semantics.operation
        result = instruction.registers(semantics.result_name) if semantics.result_name else instruction.writes
        if operation is None or unit != result & -result:
            return _UNKNOWN_VALUES
        if operation is AddressOperation.CALL:
            return frozenset({Value(Origin.RETURN_ADDRESS)})
        match operation, self._read_sources(block, index, semantics):
            case AddressOperation.READ_PC, _:
                return frozenset({self._get_next_address(instruction)})
            case AddressOperation.SELECT, sources:
                return frozenset().union(*sources)
            case AddressOperation.ADD | AddressOperation.SUBTRACT, [left, right]:
                return _add_value_sets(left, right, 1 if operation is AddressOperation.ADD else -1)
            case AddressOperation.ABSOLUTE, [values] if _are_constants(values):
                return frozenset(Value(Origin.CONSTANT, abs(value.number)) for value in values)
            case AddressOperation.COMPARE_AT_LEAST, [left, right] if _are_constants(left | right):
                return frozenset(Value(Origin.CONSTANT, a.number >= b.number) for a, b in product(left, right))
            case _, [addresses, *offsets] if operation in _LOADS:
                scale = _DWORD_SIZE if operation is AddressOperation.LOAD_DWORD_OFFSET else 1
                for values in offsets:
                    addresses = _add_value_sets(addresses, values, scale)
                return frozenset(self._load_value(address, 2 * result.bit_count()) for address in addresses)
        return _UNKNOWN_VALUES

    def _get_semantics(self, instruction: MachineInstruction) -> _Semantics:
        code = instruction.get_bytes()
        if code not in self._semantics:
            self._semantics[code] = _decode_semantics(instruction)
        return self._semantics[code]

    def _read_sources(self, block: BasicBlock, index: int, semantics: _Semantics) -> list[Values]:
        instruction, sources = self._cfg.instructions[index], []
        for source in semantics.sources:
            if isinstance(source, str):
                registers = instruction.registers(source)
                source = self.get_values(block, index, registers) if registers else _UNKNOWN_VALUES
            elif isinstance(source, _Literal):
                address = self._get_next_address(instruction).number - source.size
                source = frozenset({_convert_stored(self._cfg.image.read_value(address, source.size))})
            sources.append(source)
        return sources

    def _get_next_address(self, instruction: MachineInstruction) -> Value:
        return Value(Origin.ADDRESS, self._cfg.image.get_address(instruction.offset) + instruction.size)

    def _load_value(self, address: Value, size: int) -> Value:
        if address.origin not in (Origin.ADDRESS, Origin.INDEXED_ADDRESS):
            return UNKNOWN_VALUE
        if self._cfg.image.is_writable(address.number):
            return UNKNOWN_VALUE
        if address.origin is Origin.INDEXED_ADDRESS:
            return Value(Origin.TABLE_ENTRY, 0, (address.number, size))
        return _convert_stored(self._cfg.image.read_value(address.number, size))


def _decode_semantics(instruction: MachineInstruction) -> _Semantics:
    decoded = instruction.decode_instruction()
    sources: list[Values | _Literal | str] = []
    for operand, decoded_operand in zip(decoded.form.all_operands, decoded.operands, strict=True):
        argument = decoded_operand.argument
        if argument is None or Access.READ not in operand.access:
            continue
        if decoded_operand.literal_size:
            sources.append(_Literal(decoded_operand.literal_size))
        elif isinstance(constant := argument.value if isinstance(argument, Named) else argument, int):
            sources.append(frozenset({Value(Origin.CONSTANT, constant)}))
        elif operand in decoded.form.shape.operands:
            sources.append(operand.name)
    result_name = next((operand.name for operand in decoded.form.shape.operands if Access.WRITE in operand.access), "")
    return _Semantics(decoded.instruction_set.addressing.classify_instruction(decoded), sources, result_name)


def _convert_stored(stored: StoredValue | None) -> Value:
    if stored is None:
        return UNKNOWN_VALUE
    return Value(Origin.ADDRESS if stored.is_address else Origin.CONSTANT, stored.value)


def _are_constants(values: Values) -> bool:
    return all(value.origin is Origin.CONSTANT for value in values)


def _add_value_sets(left: Values, right: Values, factor: int) -> Values:
    if len(left) * len(right) > _MAX_VALUES:
        return _UNKNOWN_VALUES
    return frozenset(_add_values(first, second, factor) for first, second in product(left, right))


def _add_values(left: Value, right: Value, factor: int) -> Value:
    """Return `left + factor * right`."""
    if right.origin is Origin.CONSTANT and left.origin not in (Origin.UNKNOWN, Origin.RETURN_ADDRESS):
        return left._replace(number=left.number + factor * right.number)
    if factor < 0:
        return UNKNOWN_VALUE
    if left.origin is Origin.CONSTANT and right.origin not in (Origin.UNKNOWN, Origin.RETURN_ADDRESS):
        return right._replace(number=left.number + right.number)
    for base, addend in (left, right), (right, left):
        if origin := _SUMS.get((base.origin, addend.origin)):
            return Value(origin, base.number + addend.number, addend.table)
    return UNKNOWN_VALUE
