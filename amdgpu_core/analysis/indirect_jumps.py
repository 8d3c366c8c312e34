"""Finds the destinations of the jumps and calls through registers."""

from itertools import count

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.code_discovery import UNKNOWN_TRANSFER, CodeDiscovery, Transfer
from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.analysis.register_values import UNKNOWN_VALUE, Origin, Value, Values, ValueTracker

_MAX_PLUGIN_SEQUENCE = 32
"""The number of instructions that `Execution.destination` is given."""
_TABLE_ORIGINS = (Origin.TABLE_ENTRY, Origin.TABLE_TARGET)


class JumpResolver:
    def __init__(self, cfg: ControlFlowGraph, discovery: CodeDiscovery) -> None:
        self._cfg, self._discovery, self._tracker = cfg, discovery, ValueTracker(cfg, {})
        self._link_registers = {call.writes for call in discovery.calls}
        self._table_starts: set[int] = set()
        self._destinations: dict[Value, list[int]] = {}
        self._transfers: dict[tuple[Values, bool, bool], Transfer] = {}

    def resolve_transfers(self) -> dict[MachineInstruction, Transfer]:
        """Return the transfer of each indirect jump and call, as far as this graph determines it."""
        jumps = set(self._discovery.indirect_transfers)
        addresses = {
            jump: self._get_addresses(block)
            for block in self._cfg.main_blocks.values()
            if (jump := self._cfg.get_last_instruction(block)) in jumps
        }
        self._table_starts = {value.table[0] for values in set(addresses.values()) for value in values}
        return {jump: self._get_transfer(jump, values) for jump, values in addresses.items()}

    def _get_addresses(self, block: BasicBlock) -> Values:
        info = self._cfg.get_last_instruction(block).info
        if not info.is_barrier and not info.is_call:  # a fork, whose destination is on a stack in registers
            return frozenset({UNKNOWN_VALUE})
        values = self._tracker.get_jump_addresses(block)
        if values and values != {UNKNOWN_VALUE}:
            # A generator's long branch in either direction has one jump for each sign of its distance.
            return frozenset() if self._tracker.is_bypassed(block) else values
        sequence = self._cfg.instructions[max(block.start, block.end - _MAX_PLUGIN_SEQUENCE) : block.end]
        distance = self._cfg.model.execution.destination(sequence) if sequence[-1].info.is_indirect_jump else None
        if distance is None:
            return frozenset({UNKNOWN_VALUE})
        return frozenset({Value(Origin.ADDRESS, self._cfg.image.get_address(sequence[0].offset) + distance)})

    def _get_transfer(self, jump: MachineInstruction, values: Values) -> Transfer:
        # A return address may have been saved where it is not tracked.
        may_return = jump.info.is_indirect_jump and (jump.info.is_return or jump.reads in self._link_registers)
        key = values, jump.info.is_indirect_jump, may_return
        if key not in self._transfers:
            self._transfers[key] = self._build_transfer(*key)
        return self._transfers[key]

    def _build_transfer(self, values: Values, is_jump: bool, may_return: bool) -> Transfer:
        destinations: set[int] = set()
        is_incomplete = is_return = False
        for value in values:
            if offsets := self._get_destinations(value):
                destinations.update(offsets)
            elif may_return or (value.origin is Origin.RETURN_ADDRESS and is_jump):
                is_return = True
            else:
                is_incomplete = True
        if len(destinations) > 1 and any(
            offset < 0 or self._discovery.is_inside_instruction(offset) for offset in destinations
        ):  # The code combines only some of the values, and the other combinations may be any of the destinations.
            return UNKNOWN_TRANSFER
        return Transfer(tuple(sorted(destinations)), is_incomplete, is_return)

    def _get_destinations(self, value: Value) -> list[int]:
        if value.origin is Origin.ADDRESS:
            return [self._cfg.image.get_offset(value.number)]
        if value.origin in _TABLE_ORIGINS and value not in self._destinations:
            self._destinations[value] = self._read_table(value)
        return self._destinations.get(value, [])

    def _is_instruction(self, offset: int) -> bool:
        """An instruction that is written as data has not been discovered yet."""
        if offset < 0 or offset % 4 or self._discovery.is_inside_instruction(offset):
            return False
        return self._discovery.cache.decoder.decode_instruction(self._cfg.image.content, offset) is not None

    def _read_table(self, value: Value) -> list[int]:
        """Code does not state a table's length, so read up to a symbol, another table or an entry that is invalid."""
        image, (start, size), destinations = self._cfg.image, value.table, list[int]()
        for address in count(start, size):
            entry = image.read_value(address, size)
            if entry is None or entry.is_address != (value.origin is Origin.TABLE_ENTRY):
                break
            is_boundary = address in self._table_starts or address in image.symbol_addresses or not entry.value
            offset = image.get_offset(value.number + entry.value)
            if (is_boundary and destinations) or not self._is_instruction(offset):
                break
            destinations.append(offset)
        return destinations
