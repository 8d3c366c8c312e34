"""Sets of registers as bit masks.

A *unit* is one 16-bit half of a register, and a register mask has one bit for each unit. Such integers are long, so the
analyses first compare *summaries*: 64-bit masks with a bit for each register's index modulo 64. If the summaries of two
masks are disjoint, so are the masks.
"""

from collections.abc import Iterable, Mapping
from typing import Final, final

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.hazards import Use
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.registers import Register, RegisterFile
from amdgpu_core.support.native import Words, as_words, i64, no_gc, python_function, wrap_i64

ALL_REGISTERS: Final = -1
"""Valid as a register mask, as a summary and as a file mask."""
_MAX_FILE_COUNT: Final = 63


def get_summary_bit(index: i64) -> i64:
    one: i64 = 1
    return wrap_i64(one << (index & 63))


@final
@no_gc
class RegisterUnits:
    """A register mask with its summary. Instructions share these objects, so they are never modified."""

    mask: int
    summary: i64
    file_mask: i64
    """One bit for each register file that the registers belong to."""
    word_storage: bytearray
    words: Words
    first_word: i64
    word_count: i64
    """The 64-bit words of `mask` from the lowest non-zero one. The count is -1 until `count_words` is called."""

    def __init__(self, mask: int, summary: i64, file_mask: i64) -> None:
        self.mask, self.summary, self.file_mask, self.word_count = mask, summary, file_mask, -1

    def count_words(self) -> i64:
        if self.word_count < 0:
            self._split_mask()
        return self.word_count

    def _split_mask(self) -> None:
        self.first_word = max((self.mask & -self.mask).bit_length() - 1, 0) // 64
        window: int = self.mask >> 64 * self.first_word
        self.word_count = (window.bit_length() + 63) // 64
        self.word_storage = bytearray(window.to_bytes(8 * self.word_count, "little"))
        self.words = as_words(self.word_storage)


@final
class RegisterSet:
    """A mutable register mask. An update changes only the words of its operand, and allocates no integer."""

    storage: bytearray
    words: Words

    def __init__(self, unit_map: RegisterUnitMap) -> None:
        self.storage = bytearray((unit_map.low_halves.bit_length() // 64 + 1) * 8)
        self.words = as_words(self.storage)

    def add_units(self, units: RegisterUnits, excluded: RegisterSet | None) -> None:
        """Add the registers of `units` that are not in `excluded`."""
        index: i64
        for index in range(units.count_words()):
            excluded_word: i64 = 0 if excluded is None else excluded.words[units.first_word + index]
            self.words[units.first_word + index] |= units.words[index] & ~excluded_word

    def remove_units(self, units: RegisterUnits) -> None:
        index: i64
        for index in range(units.count_words()):
            self.words[units.first_word + index] &= ~units.words[index]

    def take_mask(self) -> int:
        """Return the registers, and empty the set."""
        mask = int.from_bytes(self.storage, "little")
        index: i64
        for index in range(len(self.storage) >> 3):
            self.words[index] = 0
        return mask


@final
class RegisterUnitMap:
    """Assigns bit positions to the registers of all the files of a target."""

    implicit_registers: Mapping[str, Register]
    files: list[RegisterFile]
    file_positions: dict[str, tuple[int, int]]
    """By file name: the global index of the file's first register, which is even, and its bit in a file mask."""
    even_registers: int
    low_halves: int
    file_units_cache: dict[tuple[str, ...], RegisterUnits]

    def __init__(self, instruction_set: InstructionSet, aliases: Mapping[str, str]) -> None:
        registers = instruction_set.implicit_registers
        self.implicit_registers = {**registers, **{alias: registers[name] for alias, name in aliases.items()}}
        self.files = [file for file in instruction_set.register_files if file.size]
        if len(self.files) > _MAX_FILE_COUNT:
            raise Rejected(f"a target with more than {_MAX_FILE_COUNT} register files cannot be checked", code="target")
        self.file_positions, self.file_units_cache = {}, {}
        base: int = 0
        file_bit: int = 1
        for file in self.files:
            self.file_positions[file.name] = base, file_bit
            base, file_bit = base + file.size + file.size % 2, 2 * file_bit
        self.even_registers = int("0" + "0011" * (base // 2), 2)
        self.low_halves = int("0" + "01" * base, 2)

    def get_units(self, registers: Iterable[Register]) -> RegisterUnits:
        units: RegisterUnits = RegisterUnits(0, 0, 0)
        index: i64
        for register in registers:
            base, file_bit = self.file_positions[register.file.name]
            first = base + register.first
            units.mask |= ((1 << 2 * register.width) - 1 if register.half is None else 1 << register.half) << 2 * first
            units.file_mask |= file_bit
            for index in range(first, first + min(register.width, 64)):
                units.summary |= get_summary_bit(index)
        return units

    def get_implicit_units(self, register_names: Iterable[str]) -> RegisterUnits:
        return self.get_units([self.implicit_registers[name] for name in register_names])

    def get_file_units(self, file_names: Iterable[str]) -> RegisterUnits:
        """Return the units of every register in the named files."""
        key = tuple(file_names)
        if key not in self.file_units_cache:
            registers = [Register(file, 0, file.size) for file in self.files if file.name in key]
            self.file_units_cache[key] = self.get_units(registers)
        return self.file_units_cache[key]

    def get_file_mask(self, use: Use) -> i64:
        """Return the mask of the files whose registers `use` can select."""
        return self.get_file_units(use.files).file_mask | self.get_implicit_units(use.unnamed).file_mask

    def extend_to_pairs(self, mask: int) -> int:
        """Add to `mask` the other register of each aligned pair."""
        even: int = mask & self.even_registers
        return mask | even << 2 | (mask ^ even) >> 2

    def extend_to_registers(self, mask: int) -> int:
        """Add to `mask` the other half of each register."""
        return mask | (mask & self.low_halves) << 1 | mask >> 1 & self.low_halves

    def extend_to_file_end(self, mask: int) -> int:
        """Return the registers from the lowest in `mask` to the end of its file."""
        if not mask:
            return 0
        first = self.get_first_range(mask)
        return self.get_units([Register(first.file, first.first, first.file.size - first.first)]).mask

    def list_highest(self, mask: int) -> list[Register]:
        """Return the highest register in `mask` of each file."""
        registers = []
        for file in self.files:
            if units := mask & self.get_file_units([file.name]).mask:
                registers.append(Register(file, (units.bit_length() - 1) // 2 - self.file_positions[file.name][0]))
        return registers

    @python_function
    def get_first_range(self, mask: int) -> Register:
        """Return the lowest range of consecutive registers in `mask`, which must not be empty."""
        lowest = ((mask & -mask).bit_length() - 1) // 2
        file = next(file for file in reversed(self.files) if self.file_positions[file.name][0] <= lowest)
        shifted, first = mask >> 2 * lowest | 0b11, lowest - self.file_positions[file.name][0]
        return Register(file, first, min((~shifted & shifted + 1).bit_length() // 2, file.size - first))
