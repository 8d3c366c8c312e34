"""Finds the instructions of a file by recursive traversal from known instruction offsets."""

from typing import Any, Final, final

from amdgpu_core.analysis.instruction_cache import InstructionCache
from amdgpu_core.analysis.machine_instruction import CodeContext, FormInfo, InstructionInfo, MachineInstruction
from amdgpu_core.mc.decoder import MAX_INSTRUCTION_SIZE
from amdgpu_core.mc.instruction import decode_branch_distance
from amdgpu_core.support.native import Buffer, i64, load_dword, no_gc, store_dword
from amdgpu_core.support.records import Record

_DWORD_SIZE: Final = 4
_SIZE_MASK: Final = 0x3F
_LEADER_FLAG: Final = 0x40
_STOP_FLAG: Final = 0x80
"""The fields of an offset's flags: the size of the instruction there, whether a block starts there, and whether a
section ends or a kernel starts there."""


class FunctionRange(Record):
    start: int
    end: int
    is_kernel: bool


@final
@no_gc
class Transfer:
    """Where a branch, jump or call continues. Immutable."""

    destinations: tuple[int, ...]
    is_incomplete: bool
    """Whether it may also continue at an unknown address."""
    is_return: bool
    """Whether it may also continue after the call that reached it."""

    def __init__(self, destinations: tuple[int, ...], is_incomplete: bool, is_return: bool) -> None:
        self.destinations, self.is_incomplete, self.is_return = destinations, is_incomplete, is_return

    def is_equal(self, other: Transfer) -> bool:
        has_same_flags: bool = self.is_incomplete == other.is_incomplete and self.is_return == other.is_return
        return has_same_flags and self.destinations == other.destinations


_NO_TRANSFER, _RETURN, UNKNOWN_TRANSFER = (
    Transfer((), False, False),
    Transfer((), False, True),
    Transfer((), True, False),
)


@final
class CodeDiscovery:
    """For the code of one wave size."""

    cache: InstructionCache
    image: Any
    """A CodeImage."""
    context: CodeContext
    functions: list[FunctionRange]
    """Those of every wave size, in offset order."""
    flag_storage: bytearray
    flags: Buffer
    """One for each byte of the code, and one for its end."""
    instructions: list[MachineInstruction]
    """Those of a basic block are consecutive."""
    index_storage: bytearray
    instruction_indices: Buffer
    """One dword for each dword of the code: the index in `instructions` of the one that starts there."""
    infos: set[InstructionInfo]
    entries: list[int]
    """The offsets at which control is known to enter the code."""
    roots: list[int]
    """The other offsets from which a traversal found new instructions."""
    transfers: dict[int, Transfer]
    """By instruction offset. `build_control_flow_graph` adds those of the indirect jumps and calls."""
    indirect_transfers: list[MachineInstruction]
    calls: list[MachineInstruction]
    section_start: i64
    section_end: i64
    relocations: dict[int, Any]
    """These three describe the section of the most recent sequence."""

    def __init__(self, cache: InstructionCache, image: Any, functions: list[FunctionRange]) -> None:
        self.cache, self.image, self.functions = cache, image, functions
        self.context = CodeContext(image.content, cache.decoder, cache.model.unit_map)
        self.flag_storage = bytearray(len(image.content) + 1)
        self.index_storage = bytearray(len(image.content))
        self.flags, self.instruction_indices = self.flag_storage, self.index_storage
        self.instructions, self.infos, self.entries, self.roots = [], set(), [], []
        self.transfers, self.indirect_transfers, self.calls = {}, [], []
        self.section_start, self.section_end, self.relocations = 0, 0, {}
        for section in image.code_sections:
            self._set_flags(section.end, _STOP_FLAG | _LEADER_FLAG)
        for function in functions:
            self._set_flags(function.start, _STOP_FLAG | _LEADER_FLAG if function.is_kernel else _LEADER_FLAG)
            self._set_flags(function.end, _LEADER_FLAG)

    def add_entry(self, offset: i64) -> None:
        self.entries.append(offset)
        self.add_destination(offset)

    def add_destination(self, offset: i64) -> None:
        """Start a block at `offset`, and decode all the instructions that are reachable from there."""
        worklist = [offset]
        while worklist:
            self._decode_sequence(worklist.pop(), worklist)

    def add_root(self, offset: i64) -> None:
        """Add an instruction that may be unreachable."""
        if not self._get_flags(offset) & _SIZE_MASK:
            self.add_destination(offset)
            if self._get_flags(offset) & _SIZE_MASK:
                self.roots.append(offset)

    def add_range(self, offset: i64, end: i64) -> None:
        """Add a range that contains only instructions, whether or not they are reachable."""
        while offset < end:
            self.add_root(offset)
            offset += self._get_flags(offset) & _SIZE_MASK or _DWORD_SIZE

    def get_transfer(self, instruction: MachineInstruction) -> Transfer:
        """Until it is resolved, an indirect jump is assumed to be a return, and any other transfer to be unknown."""
        if not instruction.info.is_terminator:
            return _NO_TRANSFER
        transfer: Transfer | None = self.transfers.get(instruction.offset)
        if transfer is not None:
            return transfer
        if instruction.info.ends_wave:
            return _NO_TRANSFER
        return _RETURN if instruction.info.is_indirect_jump else UNKNOWN_TRANSFER

    def is_instruction(self, offset: i64) -> bool:
        return self._get_flags(offset) & _SIZE_MASK != 0

    def is_inside_instruction(self, offset: i64) -> bool:
        """Whether an instruction covers `offset` without starting there."""
        distance: i64
        for distance in range(1, MAX_INSTRUCTION_SIZE):
            if self._get_flags(offset - distance) & _SIZE_MASK > distance:
                return True
        return False

    def is_leader(self, offset: i64) -> bool:
        return self._get_flags(offset) & _LEADER_FLAG != 0

    def find_leader(self, offset: i64) -> i64:
        """Return the index in `instructions` of the one that starts a block at `offset`, or -1."""
        is_block_start: bool = self.is_leader(offset) and self.is_instruction(offset)
        return load_dword(self.instruction_indices, offset) if is_block_start else -1

    def is_end_of_code(self, offset: i64) -> bool:
        """Whether a section ends or a kernel starts at `offset`, so that no instruction may fall through to it."""
        return self._get_flags(offset) & _STOP_FLAG != 0

    def _get_flags(self, offset: i64) -> i64:
        return self.flags[offset] if 0 <= offset < len(self.flag_storage) else 0

    def _set_flags(self, offset: i64, flags: i64) -> None:
        if 0 <= offset < len(self.flag_storage):
            self.flags[offset] |= flags

    def _decode_sequence(self, offset: i64, worklist: list[int]) -> None:
        """Decode from `offset` to the next terminator, and add that one's successors to `worklist`."""
        if not 0 <= offset < len(self.context.code.data) or offset % _DWORD_SIZE:
            return
        self._set_flags(offset, _LEADER_FLAG)
        if self.flags[offset] & _SIZE_MASK:
            return
        if not self.section_start <= offset < self.section_end:
            mapped = self.image.find_section(offset)
            self.section_start, self.section_end = mapped.start, mapped.end
            self.relocations = self.image.get_relocations(mapped)
        end: i64 = self.section_end
        previous_info: InstructionInfo | None = None
        while offset <= end - _DWORD_SIZE and not self.flags[offset] & _SIZE_MASK:
            instruction: MachineInstruction | None = self.cache.decode_instruction(self.context, offset)
            if instruction is None or offset + instruction.size > end:
                break
            self.flags[offset] |= instruction.size
            store_dword(self.instruction_indices, offset, len(self.instructions))
            self.instructions.append(instruction)
            if instruction.info is not previous_info:
                previous_info = instruction.info
                self.infos.add(previous_info)
            offset += instruction.size
            if instruction.info.is_terminator:
                if not instruction.info.is_barrier and not self.is_end_of_code(offset):
                    worklist.append(offset)
                self._add_transfer(instruction, worklist)
                return
            if self.flags[offset] & _STOP_FLAG:
                return
        self._set_flags(offset, _LEADER_FLAG)

    def _add_transfer(self, instruction: MachineInstruction, worklist: list[int]) -> None:
        if instruction.info.is_call:
            self.calls.append(instruction)
        if instruction.info.form_info.branch_operand is not None:
            distance: i64 = instruction.size + self._read_branch_distance(instruction)
            destination: i64 = instruction.offset + distance
            is_relocated: bool = bool(self.relocations) and instruction.offset - self.section_start in self.relocations
            if is_relocated or not self.section_start <= destination < self.section_end:
                destination = self.image.resolve_branch(instruction.offset, distance)
            self.transfers[instruction.offset] = Transfer((destination,), False, False)
            worklist.append(destination)
        elif not instruction.info.ends_wave:
            self.indirect_transfers.append(instruction)

    def _read_branch_distance(self, branch: MachineInstruction) -> i64:
        form_info: FormInfo = branch.info.form_info
        if form_info.branch_shift + form_info.branch_width < _DWORD_SIZE * 8:  # a fast path without Python integers
            field_value: i64 = load_dword(self.context.code.data, branch.offset) >> form_info.branch_shift
        else:
            assert form_info.branch_operand is not None
            field_value = branch.value(form_info.branch_operand.name)
        return decode_branch_distance(field_value, form_info.branch_width)  # ignores the bits above the field
