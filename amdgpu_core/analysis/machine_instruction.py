"""The representation of instructions in the analyses.

A MachineInstruction stores little more than its offset, and creates an MCInst only on request. It shares a FormInfo
with all the instructions of its form, an InstructionInfo with those that no hazard declaration distinguishes from it,
and each operand's RegisterUnits with all the operands that name the same registers.
"""

from collections.abc import Iterable
from typing import Final, final

from amdgpu_core.analysis.register_units import RegisterUnitMap, RegisterUnits, get_summary_bit
from amdgpu_core.isa.arguments import Argument
from amdgpu_core.isa.fields import Field
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.operands import Access, Operand
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import Borrowed, has_common_bits, i64, no_gc, wrap_i64

UNBOUNDED: Final = 1 << 30
"""An infinite distance: only an instruction that ends the hazard covers it."""
PREFETCH_DISTANCE: Final = 16
"""In instructions. A pass over a large kernel is otherwise bound by cache misses."""
READ: Final = 1
WRITE: Final = 2
"""The bits of an Access."""
CONVENTIONAL_CALL_ROLE: Final = 1
TRAP_ROLE: Final = 2
PADDING_ROLE: Final = 4
ACCUMULATE_ROLE: Final = 8
LDS_ROLE: Final = 16
SCRATCH_ROLE: Final = 32
ARGUMENT_LOAD_ROLE: Final = 64
"""The bits of `InstructionInfo.roles`, in the order of `HazardModel.role_predicates`."""
BARRIER_SIGNAL_ROLE: Final = 1
BARRIER_WAIT_ROLE: Final = 2
MEMORY_WRITE_ROLE: Final = 4
MEMORY_HAZARD_ROLE: Final = 8
"""The bits of `InstructionInfo.memory_roles`. From the last, two for each MemoryHazard: its cause and its effect."""


@final
class FormInfo:
    """The properties that the instructions of one form share."""

    form: Form
    mnemonic: str
    format_name: str
    operands: tuple[Operand, ...]
    operand_indices: dict[str, int]
    positional_count: i64
    read_operands: i64
    written_operands: i64
    """Bit masks over the indices of the positional operands."""
    implicit_reads: RegisterUnits
    implicit_writes: RegisterUnits
    implicit_summary: i64
    branch_operand: Operand | None
    branch_shift: i64
    branch_width: i64
    """The position of its field, in bits."""
    key_mask0: i64
    key_mask1: i64
    """The instruction bits that any declaration has inspected in an instruction of the form, as two 64-bit words."""
    info_cache: IntPairMap
    """InstructionInfo objects by the masks of the files read and written, and then by the bits under the key mask."""

    def __init__(self, form: Form, unit_map: RegisterUnitMap) -> None:
        self.form, self.operands, self.positional_count = form, form.all_operands, len(form.shape.operands)
        self.mnemonic, self.format_name = form.mnemonic, form.format.name
        self.operand_indices = {operand.name: index for index, operand in enumerate(self.operands)}
        self.implicit_reads = unit_map.get_implicit_units(form.shape.reads)
        self.implicit_writes = unit_map.get_implicit_units(form.shape.writes)
        self.implicit_summary = self.implicit_reads.summary | self.implicit_writes.summary
        self.read_operands = self.written_operands = self.key_mask0 = self.key_mask1 = 0
        self.branch_operand, self.branch_shift, self.branch_width, self.info_cache = None, 0, 0, IntPairMap()
        for operand in reversed(form.shape.operands):
            access = int(operand.access)
            self.read_operands = wrap_i64(self.read_operands << 1) | (access & READ != 0)
            self.written_operands = wrap_i64(self.written_operands << 1) | (access & WRITE != 0)
            if operand.relative:
                self.branch_operand, self.branch_width = operand, operand.mask.bit_count()
                self.branch_shift = operand.mask.bit_length() - self.branch_width


@final
@no_gc
class OperandSelector:
    """A Use, resolved against the operands of one form."""

    operand_mask: i64
    """One bit for the index of each selected operand."""
    files: RegisterUnits
    """The register files to which the selection is restricted."""
    implicit: RegisterUnits


@final
@no_gc
class HazardInfo:
    """The properties of an instruction with respect to one hazard."""

    hazard_index: i64
    producer: OperandSelector | None
    consumer: OperandSelector | None
    primer: OperandSelector | None
    required_distance: i64
    """The distance that must separate it, as a producer, from a consumer."""
    distance_increment: i64
    """What it adds to the distance when it is between the two."""
    pipeline_id: i64
    occupancy: i64
    """From `Measure.occupancy`, or 0."""
    activates: bool
    """Whether it matches `Hazard.across`."""
    is_guard: bool
    """Whether it matches `Hazard.guarded_by`."""


@final
class InstructionInfo:
    """The control-flow, wait-counter and hazard properties of an instruction. HazardModel computes them."""

    form_info: FormInfo
    files_read: i64
    files_written: i64
    inspected_bits: int
    """The instruction bits that the declarations' callbacks have read."""
    is_barrier: bool
    """Whether control never falls through to the next instruction."""
    ends_wave: bool
    is_call: bool
    is_indirect_jump: bool
    is_return: bool
    is_terminator: bool
    """Whether it ends a basic block."""
    roles: i64
    memory_roles: i64
    waits: list[tuple[int, int]]
    """The index of each queue that it waits for, with the count."""
    implied_waits: list[tuple[int, int, int]]
    """The same for a wait that covers only the operations of another counter, with that counter's bit."""
    counter_mask: i64
    """The bit of each counter whose `Counter.counts` it matches."""
    events: list[tuple[int, OperandSelector]]
    """The index of each queue that it enters, with the registers that it holds there."""
    event_summary: i64
    """Has a bit for the index of each queue in `events`, modulo 64."""
    queue_switches: list[tuple[int, bool]]
    """The index of each queue that it enables or disables, with the new state."""
    activated_queues: int
    """One bit for the index of each queue whose `enabled_by` or `only_with` it matches."""
    is_interlocked: list[bool]
    """By queue index."""
    switches_lanes: bool
    ordering_groups: list[int]
    """By queue index: one bit for each kind in `Queue.successors` that it matches."""
    hazards: list[HazardInfo]
    """By hazard index."""
    produced_hazards: list[HazardInfo]
    """Those with a positive `required_distance`."""
    consumed_hazards: int
    activated_hazards: int
    """Bit masks over the hazard indices."""
    produced_summary: i64
    """A bit for the index of each of `produced_hazards`, modulo 64."""
    implicit_consumer_registers: int
    """The registers that it consumes in any hazard by `Use.unnamed`, or all of them if a consumer is a plain Kind."""
    mode_changes: list[bool | None]
    """For each Indirection: True if it enables the mode, and False if it disables it."""
    indirect_operands: list[OperandSelector | None]
    """For each Indirection: the operands that the mode redirects."""

    def __init__(self, form_info: FormInfo, files_read: i64, files_written: i64) -> None:
        self.form_info, self.files_read, self.files_written = form_info, files_read, files_written
        self.inspected_bits = self.event_summary = 0

    def add_event(self, queue_index: i64, selector: OperandSelector) -> None:
        self.events.append((queue_index, selector))
        self.event_summary |= get_summary_bit(queue_index)

    def accesses_files(self, access: i64, file_mask: i64) -> bool:
        accessed: i64 = (self.files_read if access & READ else 0) | (self.files_written if access & WRITE else 0)
        return accessed & file_mask != 0


@final
class CodeContext:
    """The state that the instructions of one section share."""

    code: ScannedCode
    decoder: Decoder
    unit_map: RegisterUnitMap
    operand_units: list[RegisterUnits]
    """For each positional operand of each instruction."""
    indirect_accesses: dict[int, int]
    indirect_writes: dict[int, int]
    """By offset, for an instruction with an unknown register index: all the registers that it may access, and write."""

    def __init__(self, content: bytes, decoder: Decoder, unit_map: RegisterUnitMap) -> None:
        self.code, self.decoder, self.unit_map = ScannedCode(content), decoder, unit_map
        self.operand_units, self.indirect_accesses, self.indirect_writes = [], {}, {}

    def add_indirect_access(self, offset: i64, base: RegisterUnits, is_write: bool) -> None:
        registers = self.unit_map.extend_to_file_end(base.mask)
        self.indirect_accesses[offset] = self.indirect_accesses.get(offset, 0) | registers
        if is_write:
            self.indirect_writes[offset] = self.indirect_writes.get(offset, 0) | registers


@final
@no_gc
class MachineInstruction:
    """An instruction at an offset in a section. It implements the `isa.hazards.Instruction` protocol."""

    info: InstructionInfo
    context: CodeContext
    offset: i64
    size: i64
    operand_start: i64
    """The index of its first operand in `context.operand_units`."""
    summary: i64
    """Of all the registers that it reads or writes."""

    def get_reads(self) -> int:
        """`reads`, which compiled code calls directly. A property costs it an attribute lookup."""
        return self._merge_operands(self.info.form_info.read_operands, None, self.info.form_info.implicit_reads.mask)

    def get_writes(self) -> int:
        form_info: FormInfo = self.info.form_info
        return self._merge_operands(form_info.written_operands, None, form_info.implicit_writes.mask)

    def select_registers(self, selector: OperandSelector) -> int:
        return self._merge_operands(selector.operand_mask, selector.files, selector.implicit.mask)

    def select_summary(self, selector: OperandSelector) -> i64:
        summary: i64 = selector.implicit.summary
        index: i64
        for index in range(self.info.form_info.positional_count):
            units: Borrowed[RegisterUnits] = self.context.operand_units[self.operand_start + index]
            if selector.operand_mask >> index & 1 and units.file_mask & selector.files.file_mask:
                summary |= units.summary
        return summary

    def accesses_registers(self, mask: int, summary: i64, file_mask: i64) -> bool:
        """Whether it reads or writes a register in `mask`. `summary` and `file_mask` must cover `mask`."""
        if not self.summary & summary:
            return False
        form_info: Borrowed[FormInfo] = self.info.form_info
        return (
            self._has_operand_overlap(-1, mask, summary, file_mask)
            or _has_overlap(form_info.implicit_reads, mask, summary, file_mask)
            or _has_overlap(form_info.implicit_writes, mask, summary, file_mask)
        )

    def reads_registers(self, mask: int, summary: i64) -> bool:
        """Whether it reads a register in `mask`, which `summary` must cover."""
        form_info: Borrowed[FormInfo] = self.info.form_info
        return self.summary & summary != 0 and (
            self._has_operand_overlap(form_info.read_operands, mask, summary, -1)
            or _has_overlap(form_info.implicit_reads, mask, summary, -1)
        )

    def writes_registers(self, mask: int, summary: i64) -> bool:
        """Whether it writes a register in `mask`, which `summary` must cover."""
        form_info: Borrowed[FormInfo] = self.info.form_info
        return self.summary & summary != 0 and (
            self._has_operand_overlap(form_info.written_operands, mask, summary, -1)
            or _has_overlap(form_info.implicit_writes, mask, summary, -1)
        )

    def _has_operand_overlap(self, operand_mask: i64, mask: int, summary: i64, file_mask: i64) -> bool:
        index: i64
        for index in range(self.info.form_info.positional_count):
            units: Borrowed[RegisterUnits] = self.context.operand_units[self.operand_start + index]
            if operand_mask >> index & 1 and _has_overlap(units, mask, summary, file_mask):
                return True
        return False

    def _merge_operands(self, operand_mask: i64, files: RegisterUnits | None, mask: int) -> int:
        """Add the registers of the selected operands to `mask`. For a single operand, no integer is allocated."""
        index: i64
        for index in range(self.info.form_info.positional_count):
            units: Borrowed[RegisterUnits] = self.context.operand_units[self.operand_start + index]
            if operand_mask >> index & 1 and (units.file_mask if files is None else units.file_mask & files.file_mask):
                if files is not None and units.file_mask & ~files.file_mask:
                    added = units.mask & files.mask
                else:
                    added = units.mask
                mask = mask | added if mask else added
        return mask

    def _has_written_input(self) -> bool:
        form_info: Borrowed[FormInfo] = self.info.form_info
        index: i64
        for index in range(form_info.positional_count):
            units: Borrowed[RegisterUnits] = self.context.operand_units[self.operand_start + index]
            if form_info.written_operands >> index & 1 and self.reads_registers(units.mask, units.summary):
                return True
        return self.reads_registers(form_info.implicit_writes.mask, form_info.implicit_writes.summary)

    def decode_instruction(self) -> MCInst:
        """Decode the instruction in full, for example to modify or print it."""
        instruction: MCInst | None = self.context.decoder.decode_instruction(self.context.code.data, self.offset)
        assert instruction is not None
        return instruction

    def get_bytes(self) -> bytes:
        return self.context.code.data[self.offset : self.offset + self.size]

    def _read_bits(self) -> int:
        return int.from_bytes(self.get_bytes(), "little")

    # The Instruction protocol, which plugins use

    @property
    def form(self) -> Form:
        return self.info.form_info.form

    @property
    def reads(self) -> int:
        return self.get_reads()

    @property
    def writes(self) -> int:
        return self.get_writes()

    @property
    def sources(self) -> int:
        form_info: FormInfo = self.info.form_info
        return self._merge_operands(~form_info.written_operands, None, form_info.implicit_reads.mask)

    @property
    def overwrites_input(self) -> bool:
        return self._has_written_input()

    def field(self, field: Field) -> int:
        self.info.inspected_bits |= field.mask
        return field.extract(self._read_bits())

    def value(self, name: str, default: int = 0) -> int:
        form_info: FormInfo = self.info.form_info
        if name not in form_info.operand_indices:
            return default
        mask = form_info.operands[form_info.operand_indices[name]].mask
        self.info.inspected_bits |= mask
        return (self._read_bits() & mask) // (mask & -mask or 1)

    def argument(self, name: str) -> Argument | None:
        form_info: FormInfo = self.info.form_info
        index = form_info.operand_indices.get(name)
        if index is None:
            return None
        operand = form_info.operands[index]
        decoded: MCInst = self.decode_instruction()
        self.info.inspected_bits |= operand.mask | operand.context
        if decoded.operands[index].literal_size:
            literal_mask = b"\xff" * decoded.literal_size
            self.info.inspected_bits |= int.from_bytes(literal_mask.rjust(self.size, b"\0"), "little")
        argument: Argument | None = decoded.operands[index].argument
        return argument

    def uses(self, access: Access, files: Iterable[str]) -> bool:
        return self.info.accesses_files(int(access), self.context.unit_map.get_file_units(files).file_mask)

    def registers(self, name: str) -> int:
        form_info: FormInfo = self.info.form_info
        index: i64 = form_info.operand_indices.get(name, form_info.positional_count)
        if index >= form_info.positional_count:
            return 0
        units: RegisterUnits = self.context.operand_units[self.operand_start + index]
        return units.mask


def _has_overlap(units: RegisterUnits, mask: int, summary: i64, file_mask: i64) -> bool:
    if not (units.summary & summary and units.file_mask & file_mask):
        return False
    return units.mask is mask or has_common_bits(units.mask, mask)
