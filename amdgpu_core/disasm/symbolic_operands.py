"""Line templates in which a symbolic expression replaces a branch distance or a literal."""

from typing import Any, final

from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.disasm.codec import LazyCodec
from amdgpu_core.disasm.line_templates import LineTemplates, TemplateInfo, append_text
from amdgpu_core.isa.arguments import Modified, Pending
from amdgpu_core.mc.decoder import Decoder, DecoderEntry
from amdgpu_core.mc.instruction import decode_branch_distance
from amdgpu_core.mc.operand_decoder import OperandRange
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.support.native import i64, python_class
from amdgpu_core.support.records import Record


@python_class
class SymbolicOperand(Record):
    """The operand of a line template that an expression can replace."""

    texts: list[bytes]
    """The line, split at this operand and at the placeholders."""
    prefix_count: int
    """The number of placeholders before it."""
    is_placeholder: bool
    is_call: bool
    literal_size: int
    """0 for a branch. The remaining fields are valid only then."""
    field_value: int
    """The distance field of every instruction of the template, unless the operand is a placeholder."""
    field_width: int


@final
class SymbolicOperandTemplate:
    """The attributes that a SymbolicOperand also has are copies of those."""

    line_templates: LineTemplates
    prefix_template_id: i64
    suffix_template_id: i64
    """The templates of the text before and after the symbolic operand."""
    operand_range: OperandRange | None
    """Extracts the operand, if it is a placeholder."""
    is_call: bool
    literal_size: i64
    field_value: i64
    field_width: i64

    def __init__(
        self, line_templates: LineTemplates, size: i64, operand_ranges: list[OperandRange], operand: SymbolicOperand
    ) -> None:
        count: i64 = operand.prefix_count
        prefix_ranges, suffix_ranges = operand_ranges[:count], operand_ranges[count + operand.is_placeholder :]
        self.line_templates = line_templates
        self.prefix_template_id = line_templates.add_template(size, operand.texts[: count + 1], prefix_ranges)
        self.suffix_template_id = line_templates.add_template(size, operand.texts[count + 1 :], suffix_ranges)
        self.operand_range = operand_ranges[count] if operand.is_placeholder else None
        self.is_call, self.literal_size = operand.is_call, operand.literal_size
        self.field_value, self.field_width = operand.field_value, operand.field_width

    def get_branch_target(self, code: ScannedCode, offset: i64) -> i64:
        field_value: i64 = (
            self.field_value if self.operand_range is None else code.extract_operand_index(self.operand_range, offset)
        )
        return offset + code.get_instruction_size(offset) + decode_branch_distance(field_value, self.field_width)

    def write_line(self, text: SectionBuffer, code: ScannedCode, offset: i64, expression: bytes) -> None:
        self.line_templates.write_line(text, self.prefix_template_id, code, offset)
        append_text(text, expression)
        self.line_templates.write_line(text, self.suffix_template_id, code, offset)


@final
class SymbolicOperandCache:
    codec: LazyCodec
    line_templates: LineTemplates

    def __init__(self, codec: LazyCodec, line_templates: LineTemplates) -> None:
        self.codec, self.line_templates = codec, line_templates

    def get_template(self, code: ScannedCode, offset: i64) -> SymbolicOperandTemplate | None:
        """Return the template for the instruction that was scanned at `offset`, if an operand can be symbolic."""
        template_id: i64 = code.get_template_id(offset)
        if not template_id:
            return None
        info: TemplateInfo = self.line_templates.get_info(template_id)
        if info.symbolic_operand is None and info.variable_mask >= 0:
            operand = _find_symbolic_operand(self.codec.get_decoder(), code, offset, info.variable_mask)
            info.symbolic_operand, info.is_changed = tuple(operand or ()), True
        if info.symbolic_template is None and info.symbolic_operand:
            info.symbolic_template = SymbolicOperandTemplate(
                self.line_templates,
                code.get_instruction_size(offset),
                info.operand_ranges,
                SymbolicOperand(*info.symbolic_operand),
            )
        template: SymbolicOperandTemplate | None = info.symbolic_template
        return template


def _find_symbolic_operand(
    decoder: Decoder, code: ScannedCode, offset: i64, variable_mask: int
) -> SymbolicOperand | None:
    entry: DecoderEntry | None = decoder.find_nearest_entry(
        code.data, offset, offset + code.get_instruction_size(offset)
    )
    assert entry is not None
    is_branch: bool = entry.branch_operand_index >= 0
    index: int = entry.branch_operand_index if is_branch else _find_literal_operand(decoder, entry)
    if index < 0:
        return None
    return SymbolicOperand(
        decoder.split_text(entry, variable_mask | 1 << index, code.data, offset),
        (variable_mask & (1 << index) - 1).bit_count(),
        bool(variable_mask >> index & 1),
        decoder.uses_pc(entry),
        0 if is_branch else decoder.literal_size,
        decoder.operands[index].argument if is_branch else 0,
        entry.operand_decoders[index].operand.mask.bit_count(),
    )


def _find_literal_operand(decoder: Decoder, entry: DecoderEntry) -> i64:
    """Return the index of the only operand that reads the literal, if a symbol encodes the same way; else -1."""
    operands: list[Any] = decoder.operands
    indices = [index for index in range(len(entry.operand_decoders)) if operands[index].literal_size]
    if len(indices) != 1:
        return -1
    argument = operands[indices[0]].argument
    if isinstance(argument, Modified) and (argument.neg or argument.abs or argument.sext):
        return -1
    try:
        literal_size = entry.form.all_operands[indices[0]].encode(Pending()).literal_size
    except Rejected:
        return -1
    return indices[0] if literal_size == decoder.literal_size else -1
