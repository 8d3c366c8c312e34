"""Fixups: values that depend on forward references. Each is patched after the last pass, or becomes a relocation."""

from typing import Any, Final, final

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.mc.match_table import EncodedOperand, MatchTable, OperandEncoder
from amdgpu_core.mc.operand_interner import LIT, LIT64
from amdgpu_core.objects.elf import model
from amdgpu_core.support.native import i64, no_gc
from amdgpu_core.syntax.expression_tree import SUBTRACT, Expr, RelocatableValue
from amdgpu_core.syntax.expressions import SPECIFIERS
from amdgpu_core.syntax.identifiers import AsmSymbol
lazy from amdgpu_core.objects.elf.structures import RELOCATION_SIZES

SPECIFIER_RELOCATIONS: dict[str, int] = {
    specifier: getattr(model, f"R_{specifier.upper().replace('@', '_')}") for specifier in SPECIFIERS
}
"""The relocation type of each specifier, such as R_ABS32_LO for `abs32@lo`."""
_SCRATCH_RESOURCE_SYMBOLS = ("SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1")
_LOW_DWORD_MASK: Final = 0xFFFFFFFF


@final
@no_gc
class Fixup:
    """An unresolved value of `size` bytes.

    If `encoder` is set, the value is an operand: its literal, or its field in the instruction if `size` is 0.
    """

    section: SectionBuffer
    offset: i64
    size: i64
    expr: Expr
    source_range: SourceRange
    encoder: OperandEncoder | None
    match_table: MatchTable
    input_modifiers: i64
    modifier_key: i64
    instruction_start: i64
    instruction_end: i64
    explicit_relocation: Any
    """For `.reloc`, the offset expression and the relocation type; otherwise None."""

    def __init__(self, section: SectionBuffer, offset: i64, size: i64, expr: Expr, source_range: SourceRange) -> None:
        self.section, self.offset, self.size, self.expr, self.source_range = section, offset, size, expr, source_range
        self.encoder = self.explicit_relocation = None
        self.input_modifiers = self.modifier_key = self.instruction_start = self.instruction_end = 0


def fits_in_bytes(value: i64, size: i64) -> bool:
    """Return whether `value` fits in `size` bytes as a signed or an unsigned integer."""
    return size >= 8 or -1 <= value >> 8 * size - 1 <= 1


def check_value_fits(value: i64, size: i64) -> None:
    if not fits_in_bytes(value, size):
        sign_bit: int = 1 << int(8 * size - 1)
        raise Lossy(f"{value} does not fit in {8 * size} bits", f"the range is {-sign_bit} to {2 * sign_bit - 1}")


def resolve_fixups(parser: AsmParser) -> list[Any]:
    """Patch each resolvable fixup. Return a tuple of fixup, relocation type, symbol and addend for each other one."""
    relocations: list[Any] = []
    fixup: Fixup
    for fixup in parser.streamer.fixups:
        try:
            value: RelocatableValue | None = parser.expression_parser.evaluator.evaluate_relocatable(fixup.expr)
            if fixup.explicit_relocation is not None:
                relocations.append(_resolve_explicit_relocation(parser, fixup, value))
            elif value is None or (value.added_symbol is None and value.subtracted_symbol is not None):
                parser.expression_parser.evaluate_absolute(fixup.expr)
            elif value.added_symbol is None:
                _apply_absolute_fixup(fixup, _apply_specifier(value))
            else:
                _apply_address_fixup(parser, fixup, value, value.added_symbol, relocations)
        except Rejected as error:
            parser.diagnostics.report_error(error, fixup.source_range)
            if parser.diagnostics.is_aborted:
                break
    return relocations


def _resolve_explicit_relocation(parser: AsmParser, fixup: Fixup, value: RelocatableValue | None) -> Any:
    address: RelocatableValue | None = parser.expression_parser.evaluator.evaluate_relocatable(
        fixup.explicit_relocation[0]
    )
    if value is None or value.subtracted_symbol is not None or value.specifier:
        raise Rejected("the value of a relocation must be a symbol, a constant or their sum", code="relocation")
    if address is not None and address.added_symbol is not None and address.added_symbol.section is not None:
        fixup.section, fixup.offset = address.added_symbol.section, address.added_symbol.value + address.constant
    else:
        fixup.offset = parser.expression_parser.evaluate_absolute(fixup.explicit_relocation[0])
    size: i64 = RELOCATION_SIZES.get(fixup.explicit_relocation[1], 4)
    if not 0 <= fixup.offset <= fixup.section.size - size:
        section_name = fixup.section.section.name
        message = f"the {size}-byte relocation at offset {fixup.offset} is outside section {section_name}"
        raise Rejected(message, f"the size of {section_name} is {fixup.section.size} bytes", code="relocation")
    symbol: AsmSymbol | None = value.added_symbol
    if symbol is None:
        symbol = AsmSymbol("")
        symbol.is_defined = symbol.is_absolute = True
    return fixup, fixup.explicit_relocation[1], symbol, value.constant


def _apply_specifier(value: RelocatableValue) -> i64:
    if value.specifier in ("", "abs64"):
        return value.constant
    if not value.specifier.startswith("abs32"):
        raise Rejected(
            f"@{value.specifier} needs an address, but this is the constant {value.constant}", code="relocation"
        )
    return (value.constant >> 32 if value.specifier.endswith("hi") else value.constant) & _LOW_DWORD_MASK


def _apply_absolute_fixup(fixup: Fixup, value: i64) -> None:
    encoder: OperandEncoder | None = fixup.encoder
    if encoder is None:
        check_value_fits(value, fixup.size)
        fixup.section.patch_bits(fixup.offset, value, fixup.size)
        return
    literal_modifier: i64 = LIT64 if fixup.size == 8 else LIT if fixup.size else 0
    key: i64 = (
        fixup.match_table.interner.intern_integer(value) | fixup.input_modifiers & ~(LIT | LIT64) | literal_modifier
    )
    encoded: EncodedOperand = fixup.match_table.encode_operand(encoder, key, fixup.modifier_key)
    if encoded.error is not None:
        raise Rejected(encoded.error.message, encoded.error.hint, code=encoded.error.code)
    if literal_modifier:
        if encoded.literal_size != fixup.size:
            raise Lossy(
                f"{value} does not fit in the {fixup.size}-byte literal reserved for it",
                "define the value before its use",
            )
        fixup.section.patch_bits(fixup.offset, encoded.literal, fixup.size)
        return
    instruction_size: i64 = fixup.instruction_end - fixup.instruction_start
    word_index: i64
    for word_index in range(3):
        fixup.section.patch_bits(
            fixup.instruction_start + 8 * word_index,
            encoded.get_word(key, word_index),
            min(instruction_size - 8 * word_index, 8),
        )


def _apply_address_fixup(
    parser: AsmParser, fixup: Fixup, value: RelocatableValue, base: AsmSymbol, relocations: list[Any]
) -> None:
    addend: i64 = value.constant
    # Another object may preempt a global symbol, so it needs a relocation even within its own section.
    is_local: bool = base.section is fixup.section and base.binding <= model.STB_LOCAL and not value.specifier
    if not base.is_defined and base.is_temporary and fixup.section.section.flags & model.SHF_ALLOC:
        raise parser.expression_parser.make_undefined_error(base, "is never defined")
    if fixup.encoder is not None and not fixup.size:
        if not fixup.encoder.relative_bits or value.specifier or value.subtracted_symbol is not None:
            raise Rejected("this operand cannot hold an address", code="relocation")
        if not base.is_defined:
            raise parser.expression_parser.make_undefined_error(base, "is never defined")
        distance: i64 = 0
        if base.section is fixup.section:
            distance = _compute_branch_offset(fixup.encoder, base.value + addend - fixup.instruction_end)
        if not is_local:
            relocations.append((fixup, model.R_REL16, base, addend))
        _apply_absolute_fixup(fixup, distance if is_local else -1)
        return
    is_relative: bool = fixup.encoder is not None and not value.specifier and is_pc_relative(fixup.expr)
    if value.subtracted_symbol is not None:
        if value.subtracted_symbol.section is not fixup.section:
            parser.expression_parser.evaluate_absolute(fixup.expr)
        is_relative = True
        addend += fixup.offset - value.subtracted_symbol.value
    if is_relative and is_local:
        _apply_absolute_fixup(fixup, base.value + addend - fixup.offset)
        return
    if fixup.size < 4:
        parser.expression_parser.evaluate_absolute(fixup.expr)
    if value.specifier:
        relocation_type = SPECIFIER_RELOCATIONS[value.specifier]
    elif base.name in _SCRATCH_RESOURCE_SYMBOLS:
        relocation_type = model.R_ABS32_LO
    elif fixup.size == 8:
        relocation_type = model.R_REL64 if is_relative else model.R_ABS64
    else:
        relocation_type = model.R_REL32 if is_relative else model.R_ABS32
    if fixup.size < 8 and relocation_type in (model.R_ABS64, model.R_REL64):
        raise Lossy(f"@{value.specifier} needs 64 bits, but the field has {8 * fixup.size}")
    relocations.append((fixup, relocation_type, base, addend))


def _compute_branch_offset(encoder: OperandEncoder, distance: i64) -> i64:
    """Convert `distance` from bytes to dwords. Raise Rejected if it is misaligned or out of range."""
    if distance % 4:
        message = f"the branch target is {distance} bytes away, which is not a whole number of dwords"
        raise Lossy(message, "put .p2align 2 before the label")
    max_distance: i64 = 4
    max_distance <<= encoder.relative_bits - 1
    if not -max_distance <= distance < max_distance:
        hint = f"a branch reaches {max_distance >> 10} KiB in each direction; jump through a register instead"
        raise Rejected(f"the branch target is {distance} bytes away", hint, code="branch")
    return distance // 4


def is_pc_relative(expr: Expr) -> bool:
    """Return whether a literal is PC-relative: as in LLVM, if `expr` has a symbol outside any subtraction."""
    if expr.symbol is not None:
        return True
    operand: Expr
    if expr.operator != SUBTRACT:
        for operand in expr.operands:
            if is_pc_relative(operand):
                return True
    return False
