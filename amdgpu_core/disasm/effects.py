"""What each instruction does to the registers in which addresses are tracked."""

import marshal
from typing import Any, final

from amdgpu_core.disasm.codec import LazyCodec
from amdgpu_core.disasm.line_templates import LineTemplates, TemplateInfo
from amdgpu_core.isa.addressing import AddressOperation
from amdgpu_core.isa.arguments import Named, registers_in
from amdgpu_core.isa.operands import Access
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.support.native import i64, slice_bytes

type TrackedRegister = tuple[str, int]
"""The name of a 32-bit register's file, and its index."""

LITERAL = "literal"
"""The source that is the instruction's literal."""
_TERMINATORS = (AddressOperation.JUMP, AddressOperation.RELATIVE_JUMP, AddressOperation.RETURN, AddressOperation.STOP)
_PLAIN_ATTRIBUTES = (
    *("size", "literal_size", "reads_pc", "is_jump", "falls_through", "ends_block", "branch_distance"),
    *("sources", "results", "reads", "writes", "implicit_reads", "implicit_writes"),
)
"""The attributes of an Effect other than `operation`."""


@final
class Effect:
    operation: Any
    size: i64
    literal_size: i64
    reads_pc: bool
    is_jump: bool
    """Whether it transfers control to an address in registers, other than by returning."""
    falls_through: bool
    ends_block: bool
    branch_distance: Any
    """The target of its `relative` operand in bytes from its end, or None."""
    sources: list[Any]
    """A list of registers, an integer, LITERAL or None for each source."""
    results: list[TrackedRegister]
    """The registers of the first operand that it writes. Like `sources`, set only if it has an operation."""
    reads: list[TrackedRegister]
    writes: list[TrackedRegister]
    implicit_reads: list[TrackedRegister]
    implicit_writes: list[TrackedRegister]

    def __init__(self, instruction: MCInst) -> None:
        addressing, form = instruction.instruction_set.addressing, instruction.form
        self.operation = addressing.classify_instruction(instruction)
        self.size, self.literal_size = instruction.size, instruction.literal_size
        self.reads_pc = form.mnemonic in addressing.starts
        self.is_jump = form.mnemonic in addressing.jumps and self.operation is not AddressOperation.RETURN
        self.falls_through = self.operation not in _TERMINATORS
        self.branch_distance = instruction.get_branch_distance()
        self.ends_block = self.is_jump or not self.falls_through or self.branch_distance is not None
        self.implicit_reads = _split_registers(instruction.list_implicit_registers(Access.READ), ())
        self.implicit_writes = _split_registers(instruction.list_implicit_registers(Access.WRITE), ())
        self.reads = _split_registers(instruction.list_explicit_registers(Access.READ), addressing.vector_files)
        self.writes = _split_registers(instruction.list_explicit_registers(Access.WRITE), addressing.vector_files)
        self.writes += self.implicit_writes
        self.sources, self.results = [], []
        if self.operation is not None:
            self._collect_operands(instruction, addressing.vector_files)

    def _collect_operands(self, instruction: MCInst, vector_files: Any) -> None:
        for operand, decoded in zip(instruction.form.all_operands, instruction.operands, strict=True):
            argument = decoded.argument
            registers = _split_registers(registers_in(argument), vector_files)
            access: i64 = int(operand.access)  # an IntFlag operation is far slower
            if access & int(Access.WRITE):
                self.results = self.results or registers
            if access & int(Access.READ) and argument is not None and not operand.relative:
                value = argument.value if isinstance(argument, Named) else argument
                constant = value if isinstance(value, int) else None
                self.sources.append(LITERAL if decoded.literal_size else registers or constant)


def _split_registers(ranges: list[Register], excluded_files: Any) -> list[TrackedRegister]:
    registers = []
    for register_range in ranges:
        if register_range.file.name not in excluded_files:
            for index in range(register_range.first, register_range.first + register_range.width):
                registers.append((register_range.file.name, index))
    return registers


def _export_effect(effect: Effect) -> bytes:
    values = [getattr(effect, name) for name in _PLAIN_ATTRIBUTES]
    return marshal.dumps([effect.operation and effect.operation.value, *values], 2)


def _restore_effect(state: bytes) -> Effect:
    effect: Effect = Effect.__new__(Effect)
    operation, *values = marshal.loads(state)
    effect.operation = operation and AddressOperation(operation)
    for name, value in zip(_PLAIN_ATTRIBUTES, values, strict=True):
        setattr(effect, name, value)
    return effect


@final
class EffectTable:
    codec: LazyCodec
    line_templates: LineTemplates
    cache: dict[bytes, Effect]
    stored_effects: dict[bytes, bytes]
    """From the start-up cache. Both are by the instruction's encoding."""

    def __init__(self, codec: LazyCodec, line_templates: LineTemplates, stored_effects: dict[bytes, bytes]) -> None:
        self.codec, self.line_templates, self.cache, self.stored_effects = codec, line_templates, {}, stored_effects

    def export_effects(self) -> dict[bytes, bytes]:
        return {key: self.stored_effects.get(key) or _export_effect(effect) for key, effect in self.cache.items()}

    def get_effect(self, code: ScannedCode, offset: i64) -> Effect | None:
        """Return the effect of the instruction that was scanned at `offset`, or None if it has none."""
        template_id: i64 = code.get_template_id(offset)
        info: TemplateInfo | None = self.line_templates.get_info(template_id) if template_id else None
        if info is None or info.has_no_effect:
            return None
        encoding: bytes = slice_bytes(code.data, offset, offset + code.get_instruction_size(offset))
        effect: Effect | None = self.cache.get(encoding)
        if effect is None:
            if encoding in self.stored_effects:
                effect = _restore_effect(self.stored_effects[encoding])
            else:
                instruction: MCInst | None = self.decode_instruction(code, offset)
                effect = None if instruction is None else Effect(instruction)
            if effect is None or not (effect.reads or effect.writes or effect.ends_block or effect.reads_pc):
                info.has_no_effect = info.is_changed = True
                return None
            self.cache[encoding] = effect
        return effect

    def decode_instruction(self, code: ScannedCode, offset: i64) -> MCInst | None:
        end: i64 = offset + code.get_instruction_size(offset)
        return self.codec.get_decoder().decode_instruction(code.data, offset, end)

    def scan_block(self, code: ScannedCode, offset: i64, end: i64, leaders: dict[int, Any], effects: list[Any]) -> i64:
        """Append `(offset, effect)` to `effects` up to a terminator, a leader or `end`. Return the end offset."""
        while offset < end and code.get_instruction_size(offset):
            effect: Effect | None = self.get_effect(code, offset)
            if effect is not None:
                effects.append((offset, effect))
            offset += code.get_instruction_size(offset)
            if (effect is not None and effect.ends_block) or offset in leaders:
                break
        return offset
