"""First-fit allocation of registers."""

from typing import final

from amdgpu_core.asm.kernel_blocks.facts import RegisterMasks
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.kernel_abi import RegisterPool
from amdgpu_core.isa.registers import Register
from amdgpu_core.support.native import python_function

_MAX_LISTED_COUNT = 64


def get_register_mask(register: Register) -> int:
    return (1 << register.width) - 1 << register.first


def merge_masks(destination: dict[str, int], source: RegisterMasks) -> None:
    for file_name, mask in source.items():
        destination[file_name] = destination.get(file_name, 0) | mask


@final
class RegisterAllocator:
    """The allocations of one kernel block, or of the source outside the blocks."""

    _numbered: RegisterMasks
    _live: list[tuple[str, Register]]
    _live_masks: dict[str, int]
    used_masks: dict[str, int]
    """Every register that has been live."""

    def __init__(self, numbered: RegisterMasks, outer: RegisterAllocator | None = None) -> None:
        """No allocation overlaps the registers in `numbered`, or those that are live in `outer`."""
        self._numbered = numbered
        self._live = list(outer._live) if outer else []
        self._live_masks = dict(outer._live_masks) if outer else {}
        self.used_masks = dict(self._live_masks)

    def is_numbered(self, register: Register) -> bool:
        return bool(self._numbered.get(register.file.name, 0) & get_register_mask(register))

    def reserve_register(self, register: Register, name: str) -> None:
        if not self._live_masks.get(register.file.name, 0) & get_register_mask(register):
            self._live.append((name, register))
        masks = {register.file.name: get_register_mask(register)}
        merge_masks(self._live_masks, masks)
        merge_masks(self.used_masks, masks)

    def allocate_register(self, pool: RegisterPool, count: int, name: str, min_alignment: int = 1) -> Register:
        alignment = max(min(1 << (count - 1).bit_length(), pool.max_alignment), min_alignment)
        occupied_mask = self._numbered.get(pool.file.name, 0) | self._live_masks.get(pool.file.name, 0)
        first: int = 0
        while first + count <= pool.size:
            if not (overlap := occupied_mask >> first & (1 << count) - 1):
                register = Register(pool.file, first, count)
                self.reserve_register(register, name)
                return register
            first += overlap.bit_length()
            first += -first % alignment
        aligned = f", aligned to {alignment}" if alignment > 1 else ""
        extent = Register(pool.file, 0, pool.size)
        message = f"out of registers: {name} needs {count}{aligned}, and {extent} has no such free range"
        raise Rejected(message, self._list_allocations(pool), code="registers")

    @property
    def live_count(self) -> int:
        return len(self._live)

    def release_registers(self, live_count: int) -> None:
        """Release all but the first `live_count` allocations."""
        while len(self._live) > live_count:
            _, register = self._live.pop()
            self._live_masks[register.file.name] &= ~get_register_mask(register)

    @python_function
    def _list_allocations(self, pool: RegisterPool) -> str:
        file, mask = pool.file, self._numbered.get(pool.file.name, 0)
        ranges = [(name, register) for name, register in self._live if register.file.name == file.name]
        while mask:
            first = (mask & -mask).bit_length() - 1
            run = mask >> first
            register = Register(file, first, (run ^ run + 1).bit_length() - 1)
            ranges.append(("reserved by number", register))
            mask &= ~get_register_mask(register)
        items = [f"{register} {name}" for name, register in sorted(ranges, key=lambda item: item[1].first)]
        omitted = f", and {len(items) - _MAX_LISTED_COUNT} more" * (len(items) > _MAX_LISTED_COUNT)
        return f"allocated: {', '.join(items[:_MAX_LISTED_COUNT])}{omitted}" if items else ""
