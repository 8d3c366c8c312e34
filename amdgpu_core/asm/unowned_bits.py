"""The modifiers `set_bits` and `clear_bits`, which give the bits of an instruction that no operand owns.

They are parsed only after a match has failed, so they add no cost to other instructions.
"""

from typing import Any

from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import Items, Word
from amdgpu_core.isa.forms import CLEAR_BITS, SET_BITS, Form, format_bit_positions
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.mc.match_table import MatchEntry, extract_word
from amdgpu_core.mc.parsed_operand import ParsedOperand
from amdgpu_core.syntax.sources import add_source_range

_WORD_MASK = (1 << 64) - 1


class UnownedBitsState:
    def __init__(self, parser: AsmParser) -> None:
        self.decoders: dict[Any, Decoder] = {}
        """By instruction set."""
        self.masks: dict[tuple[Any, int], int] = {}
        """The result of `_parse_mask`, by match entry and operand key."""


def match_with_unowned_bits(parser: AsmParser, first_entry: MatchEntry) -> MatchEntry | None:
    """Remove the two modifiers from the operands, match again, and apply them. Return None if the match fails."""
    matcher, state = parser.matcher, parser.get_state(UnownedBitsState)
    modifiers = _remove_modifiers(parser)
    entry = matcher.match_instruction(first_entry) if modifiers else None
    if entry is None:
        return None
    bits = matcher.bits0 & _WORD_MASK | (matcher.bits1 & _WORD_MASK) << 64
    given_mask, given_names = 0, []
    try:
        for name, parsed in modifiers:
            if (mask := state.masks.get((entry, parsed.key))) is None:
                mask = state.masks[entry, parsed.key] = _parse_mask(parser, entry.form, name, parsed)
            if name in given_names:
                raise Rejected(f"{name} is given twice", code="operand")
            if mask & given_mask:
                raise Rejected(f"bit {(mask & given_mask).bit_length() - 1} is both set and cleared", code="operand")
            given_mask |= mask
            given_names.append(name)
            bits = bits | mask if name == SET_BITS else bits & ~mask
        matcher.bits0, matcher.bits1 = extract_word(bits, 0), extract_word(bits, 1)
        _require_same_instruction(parser, state, entry.form, bits)
    except Rejected as error:
        raise add_source_range(error, parsed.start, parsed.end) from None
    return entry


def _remove_modifiers(parser: AsmParser) -> list[tuple[str, ParsedOperand]]:
    """Move the two modifiers past the end of the operands. Return each with its name."""
    operands = parser.matcher.operands
    modifiers = []
    for index in reversed(range(operands.count)):
        key = operands.items[index].modifier_key
        if key and (name := operands.interner.contents[key]) in (SET_BITS, CLEAR_BITS):
            modifiers.append((name, operands.items[index]))
            operands.count -= 1
            operands.items.insert(operands.count, operands.items.pop(index))
    return modifiers[::-1]


def _parse_mask(parser: AsmParser, form: Form, name: str, parsed: ParsedOperand) -> int:
    argument = parser.matcher.operands.interner.get_argument(parsed.key)
    values = argument.values if isinstance(argument, Items) and not argument.braces else [None]
    mask = 0
    for value in values:
        position = value.value if isinstance(value, Word) else value
        if not isinstance(position, int):
            raise Rejected(f"{name} takes a list of bit positions, such as [14,58]", code="operand")
        if position < 0 or not form.unowned_mask >> position & 1:
            positions = format_bit_positions(form.unowned_mask)
            hint = f"its unowned bits are {positions}" if positions else "it has no unowned bit"
            raise Rejected(f"bit {position} is not an unowned bit of {form.name}", hint, code="operand")
        mask |= 1 << position
    return mask


def _require_same_instruction(parser: AsmParser, state: UnownedBitsState, form: Form, bits: int) -> None:
    """Raise Rejected if `bits` select another form, as the bit that makes an atomic return its result does."""
    matcher, instruction_set = parser.matcher, parser.context.instruction_set
    if instruction_set not in state.decoders:
        state.decoders[instruction_set] = Decoder(instruction_set)
    code = (bits | (matcher.bits2 & _WORD_MASK) << 128).to_bytes(24, "little")[: matcher.size]
    code += (matcher.literal & _WORD_MASK).to_bytes(8, "little")[: matcher.literal_size]
    decoded = state.decoders[instruction_set].decode_instruction(code, 0)
    if decoded is None or decoded.form is form:
        return
    if decoded.size != len(code) or decoded.form.get_changed_bits(bits) != form.get_changed_bits(bits):
        raise Rejected(f"with these bits, the instruction is {decoded.format_text()}", "write that instead")
