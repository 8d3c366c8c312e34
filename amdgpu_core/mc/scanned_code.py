"""The bytes of a section, with the instruction boundaries that a linear scan has recorded."""

from typing import Final, final

from amdgpu_core.mc.decoder import MAX_INSTRUCTION_SIZE
from amdgpu_core.mc.operand_decoder import OperandRange, load_bounded_word
from amdgpu_core.support.native import Buffer, i64, load_dword, store_dword

TEMPLATE_SIZE_BITS: Final = 6
"""A template ID has the instruction size in this many low bits, and the template's index above them."""
TEMPLATE_SIZE_MASK: Final = (1 << TEMPLATE_SIZE_BITS) - 1


@final
class ScannedCode:
    data: bytes
    size: i64
    """The length of `data`, rounded down to whole dwords."""
    storage: bytearray
    template_ids: Buffer
    """One dword for each dword of `data`: the template ID of the instruction that starts there, or 0."""

    def __init__(self, data: bytes) -> None:
        self.data, self.size = data, len(data) & ~3
        self.storage = bytearray(self.size)
        self.template_ids = self.storage

    def get_template_id(self, offset: i64) -> i64:
        return 0 if offset & 3 or not 0 <= offset < self.size else load_dword(self.template_ids, offset)

    def get_instruction_size(self, offset: i64) -> i64:
        """Return the size of the instruction that starts at `offset`, or 0 if none was scanned there."""
        return self.get_template_id(offset) & TEMPLATE_SIZE_MASK

    def clear_range(self, start: i64, end: i64) -> None:
        """Discard the scan of the instructions that start from `start` to `end`."""
        offset: i64
        for offset in range(max(start, 0) + 3 & ~3, min(end, self.size), 4):
            store_dword(self.template_ids, offset, 0)

    def find_instruction_start(self, offset: i64) -> i64:
        """Return the offset of the instruction that contains `offset`, or -1."""
        start: i64
        for start in range(offset & ~3, offset - MAX_INSTRUCTION_SIZE, -4):
            if self.get_instruction_size(start):
                return start if offset < start + self.get_instruction_size(start) else -1
        return -1

    def extract_operand_index(self, operand_range: OperandRange, offset: i64) -> i64:
        """Return the register index or integer that the instruction at `offset` has in the field of `operand_range`."""
        return operand_range.extract_index(
            load_bounded_word(self.data, offset, self.size), load_bounded_word(self.data, offset + 8, self.size)
        )
