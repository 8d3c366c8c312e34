"""Caches the result of each operand class's `decode`, keyed by the instruction bits that it reads."""

from typing import Any, Final, final

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import Modified, Named
from amdgpu_core.isa.operands import Operand
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.match_table import extract_word
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import Chars, i64, load_dword, no_gc, wrap_i64

DWORD_MASK: Final = 0xFFFFFFFF
_MAX_RANGES: Final = 24
_SMALL_INTEGER_COUNT: Final = 4096
"""Smaller immediates have separate ranges, so that the printer can keep their text in a table."""
_create_tuple: Any = tuple.__new__
"""Creates a record without its constructor, which takes as long as printing it."""


def fold_word(word: i64) -> i64:
    """Mix the high dword into the low one, on which the hash of a key depends most. The mapping is injective."""
    return word ^ word >> 32 & DWORD_MASK


def load_bounded_word(chars: Chars, offset: i64, end: i64) -> i64:
    """Load two dwords at `offset`. A dword that extends past `end` reads as 0."""
    low: i64 = load_dword(chars, offset) if offset + 4 <= end else 0
    high: i64 = load_dword(chars, offset + 4) if offset + 8 <= end else 0
    return wrap_i64(high << 32 | low)


@final
@no_gc
class DecodedOperand:
    """An argument with its printed text."""

    argument: Any
    text: str | None
    """Empty if the operand is not printed, and None if the bits are invalid for its class."""
    raw_text: bytes
    """`text` in UTF-8."""
    length: i64
    literal_size: i64
    literal_decoder: OperandDecoder | None
    """If the bits select the literal: the decoder that maps the literal's value to the final operand."""

    def __init__(self, argument: Any, text: str | None, literal_size: i64) -> None:
        self.argument, self.text, self.literal_decoder, self.literal_size = argument, text, None, literal_size
        self.raw_text = (text or "").encode()
        self.length = len(self.raw_text)


def decode_operand(operand: Operand, bits: int, literal: int, literal_size: i64) -> DecodedOperand:
    """Call the operand class, bypassing the caches."""
    try:
        argument = operand.decode(bits, literal)
    except Rejected:
        return DecodedOperand(None, None, 0)
    return DecodedOperand(argument, "" if argument is None else operand.show(argument), literal_size)


def _replace_register_index(argument: Any, index: i64) -> Any:
    if isinstance(argument, Modified):
        return _create_tuple(Modified, (_replace_register_index(argument.value, index), *argument[1:]))
    return _create_tuple(Register, (argument.file, index, argument.width, argument.half))


@final
class DecodedOperandCache:
    """Decoded operands by register index or integer value, shared by all operand classes.

    There is one for each register file, width and input modifiers, and one for each way to print an integer.
    """

    register: Any
    """The argument for register index 0, or None in a cache of integers."""
    index_count: i64
    """The size of the register file, or the number of small integers, or else 0."""
    literal_size: i64
    is_hexadecimal: bool
    modifier_name: str
    """If the integers are the values of a modifier, its name."""
    operands: IntPairMap

    def __init__(
        self, register: Any, index_count: i64, literal_size: i64, is_hexadecimal: bool, modifier_name: str
    ) -> None:
        self.register, self.index_count, self.literal_size = register, index_count, literal_size
        self.is_hexadecimal, self.modifier_name, self.operands = is_hexadecimal, modifier_name, IntPairMap()

    def get_operand(self, index: i64) -> DecodedOperand:
        decoded: DecodedOperand | None = self.operands.get_object(index, 0)
        if decoded is None:
            decoded = self._create_operand(index)
            self.operands.put_object(index, 0, decoded)
        return decoded

    def _create_operand(self, index: i64) -> DecodedOperand:
        if self.register is not None:
            argument = _replace_register_index(self.register, index)
            return DecodedOperand(argument, str(argument), 0)
        text: str = hex(index) if self.is_hexadecimal else str(index)
        if self.modifier_name:
            return DecodedOperand(Named(self.modifier_name, index), f"{self.modifier_name}:{text}", 0)
        return DecodedOperand(index, text, self.literal_size)


@final
@no_gc
class OperandRange:
    """The registers or integers of an operand class whose encodings differ only in the value of one field."""

    shift: i64
    field_mask: i64
    dropped_bits: i64
    index_bias: i64
    """index = (field_value << dropped_bits) - index_bias"""
    cache: DecodedOperandCache
    low: i64
    high: i64
    """The inclusive bounds of the field's value."""
    alignment_mask: i64
    """The low bits of the field's value that are constant throughout the range."""
    mask0: i64
    mask1: i64
    match0: i64
    match1: i64
    """All the operand's constant bits, and their values, in the instruction's first two 64-bit words."""

    def __init__(self, shift: i64, field_mask: i64, low: i64, high: i64, cache: DecodedOperandCache) -> None:
        self.shift, self.field_mask, self.low, self.high, self.cache = shift, field_mask, low, high, cache
        self.dropped_bits = self.index_bias = self.alignment_mask = 0
        self.mask0 = self.mask1 = self.match0 = self.match1 = 0

    def extract_field(self, word0: i64, word1: i64) -> i64:
        return (word0 if self.shift < 64 else word1) >> (self.shift & 63) & self.field_mask

    def extract_index(self, word0: i64, word1: i64) -> i64:
        return (self.extract_field(word0, word1) << self.dropped_bits) - self.index_bias

    def is_immediate(self) -> bool:
        """Return whether the range has integers in a field of the instruction, as opposed to registers or literals."""
        return self.cache.register is None and not self.cache.literal_size

    def with_shift(self, shift: i64) -> OperandRange:
        """Return a copy of a range of literals, for a literal that starts at bit `shift` of an instruction."""
        return OperandRange(shift, self.field_mask, self.low, self.high, self.cache)


@final
class OperandDecoder:
    """The cache of one operand class. Its key is the masked instruction or, in a `literal_decoder`, the literal."""

    operand: Any
    mask0: i64
    mask1: i64
    exceeds_key_width: bool
    """Whether the operand has bits above the 128 that the key covers."""
    end_bit: i64
    """The position after the highest bit that the operand encodes."""
    is_relative: bool
    may_add_integer_range: bool
    """False once a span of integers has turned out not to be printed uniformly."""
    ranges: list[OperandRange]
    cache: IntPairMap
    shared_caches: dict[Any, DecodedOperandCache]
    """The Decoder's caches, by the argument for register index 0 or by the attributes of a cache of integers."""

    def __init__(self, operand: Operand, mask: int, shared_caches: dict[Any, DecodedOperandCache]) -> None:
        self.operand, self.shared_caches = operand, shared_caches
        self.mask0, self.mask1, self.exceeds_key_width = extract_word(mask, 0), extract_word(mask, 1), mask >> 128 != 0
        self.end_bit, self.is_relative = operand.mask.bit_length(), operand.relative
        self.may_add_integer_range = operand.decodes_spans and not operand.relative
        self.ranges, self.cache = [], IntPairMap()

    def find_range(self, word0: i64, word1: i64) -> OperandRange | None:
        index: i64
        for index in range(len(self.ranges)):
            operand_range: OperandRange = self.ranges[index]
            if (
                word0 & operand_range.mask0 == operand_range.match0
                and word1 & operand_range.mask1 == operand_range.match1
                and operand_range.low <= operand_range.extract_field(word0, word1) <= operand_range.high
            ):
                return operand_range
        return None

    def lookup_operand(self, word0: i64, word1: i64) -> DecodedOperand | None:
        operand_range: OperandRange | None = self.find_range(word0, word1)
        if operand_range is not None:
            return operand_range.cache.get_operand(operand_range.extract_index(word0, word1))
        cached: DecodedOperand | None = self.cache.get_object(
            fold_word(word0 & self.mask0), fold_word(word1 & self.mask1)
        )
        return cached

    def handle_cache_miss(self, bits: int, is_cacheable: bool) -> DecodedOperand:
        literal_size: i64 = self.operand.literal_size(bits)
        decoded: DecodedOperand
        if literal_size:
            decoded = DecodedOperand(None, "", literal_size)
            decoded.literal_decoder = OperandDecoder(self.operand, (1 << 64) - 1, self.shared_caches)
        else:
            decoded = decode_operand(self.operand, bits, 0, 0)
        if is_cacheable:
            self.cache.put_object(
                fold_word(extract_word(bits, 0) & self.mask0), fold_word(extract_word(bits, 1) & self.mask1), decoded
            )
            # A range prints its members with `str`, so the operand class must do the same.
            argument = decoded.argument
            register = argument.value if isinstance(argument, Modified) else argument
            if isinstance(register, Register) and register.file.prefixes and decoded.text == str(argument):
                self._add_register_range(bits, argument, register)
            elif self.is_relative and decoded.text == str(argument):
                self._add_branch_range(bits, argument)
            elif self.may_add_integer_range and decoded.text:
                self._add_integer_range(bits, decoded)
        return decoded

    def handle_literal_miss(self, bits: int, literal: int, literal_size: i64) -> DecodedOperand:
        decoded: DecodedOperand = decode_operand(self.operand, bits, literal, literal_size)
        self.cache.put_object(fold_word(extract_word(literal, 0)), 0, decoded)
        span = self._get_span(literal) if literal_size == 4 and decoded.text == hex(literal) else None
        if span and not span.field:
            low, high = max(span.low, 0), min(span.high, DWORD_MASK)
            if self._is_printed_in_hex(bits, low) and self._is_printed_in_hex(bits, high):
                self.ranges.append(OperandRange(0, DWORD_MASK, low, high, self._get_integer_cache(0, 4, True, "")))
        return decoded

    def _is_printed_in_hex(self, bits: int, literal: int) -> bool:
        return decode_operand(self.operand, bits, literal, 4).text == hex(literal)

    def _get_span(self, argument: Any) -> Any:
        """Return the Span that contains `argument`, if there is one that an OperandRange can represent."""
        if not self.operand.spans or self.exceeds_key_width or len(self.ranges) == _MAX_RANGES:
            return None
        try:
            span = self.operand.encode(argument).span
        except Rejected:
            return None
        if span and span.field:
            (shift, width), *other_pieces = span.field.pieces
            if other_pieces or width > 32 or shift % 64 + width > 64 or span.step.bit_count() != 1:
                return None
        return span

    def _get_integer_cache(
        self, index_count: i64, literal_size: i64, is_hexadecimal: bool, modifier_name: str
    ) -> DecodedOperandCache:
        key = (index_count, literal_size, is_hexadecimal, modifier_name)
        return self.shared_caches.get(key) or self.shared_caches.setdefault(
            key, DecodedOperandCache(None, index_count, literal_size, is_hexadecimal, modifier_name)
        )

    def _add_integer_range(self, bits: int, decoded: DecodedOperand) -> None:
        """Add the range around `decoded`, if that is a non-negative integer or a modifier with such a value."""
        modifier_name: str = decoded.argument.name if type(decoded.argument) is Named else ""
        value = decoded.argument.value if modifier_name else decoded.argument
        span = self._get_span(decoded.argument) if type(value) is int and value >= 0 else None
        if not span or not span.field or span.step != 1 or span.shift or span.field.extract(bits) != value:
            return
        shift, max_value = span.field.pieces[0][0], span.field.bounds()[1]
        is_small: bool = value < _SMALL_INTEGER_COUNT
        # A modifier is usually omitted if it is 0.
        low = max(span.low, _SMALL_INTEGER_COUNT if not is_small else 1 if modifier_name else 0)
        high = min(span.high, max_value, _SMALL_INTEGER_COUNT - 1 if is_small else max_value)
        is_hexadecimal: bool = decoded.raw_text.endswith(hex(value).encode())
        cache: DecodedOperandCache = self._get_integer_cache(
            high + 1 if is_small else 0, 0, is_hexadecimal, modifier_name
        )
        if low <= value <= high:
            for member in value, low, high:
                member_bits = bits & ~span.field.mask | member << shift
                actual: DecodedOperand = decoded if member == value else decode_operand(self.operand, member_bits, 0, 0)
                expected: DecodedOperand = cache.get_operand(member)
                if actual.text != expected.text or actual.argument != expected.argument:
                    self.may_add_integer_range = False
                    return
            self._add_range(OperandRange(shift, max_value, low, high, cache), bits)

    def _add_branch_range(self, bits: int, argument: Any) -> None:
        span = self._get_span(argument) if type(argument) is int else None
        if not span or not span.field or span.field.extract(bits) != argument or span.shift:
            return
        max_value = span.field.bounds()[1]
        covers_field = span.low <= 0 and max_value <= span.high
        if covers_field and decode_operand(self.operand, bits | span.field.mask, 0, 0).text == str(max_value):
            cache: DecodedOperandCache = self._get_integer_cache(0, 0, False, "")
            self._add_range(OperandRange(span.field.pieces[0][0], max_value, 0, max_value, cache), bits)

    def _add_register_range(self, bits: int, argument: Any, register: Register) -> None:
        span = self._get_span(argument)
        if not span or not span.field or span.step >> span.shift == 0:
            return
        if not 0 <= span.low <= register.first <= span.high < register.file.size:
            return
        base_argument = _replace_register_index(argument, 0)
        cache = self.shared_caches.get(base_argument) or self.shared_caches.setdefault(
            base_argument, DecodedOperandCache(base_argument, register.file.size, 0, False, "")
        )
        value, max_value = span.field.extract(bits), span.field.bounds()[1]
        alignment_mask = (span.step >> span.shift) - 1
        low = value - (min(register.first - span.low >> span.shift, value) & ~alignment_mask)
        high = value + (min(span.high - register.first >> span.shift, max_value - value) & ~alignment_mask)
        operand_range: OperandRange = OperandRange(span.field.pieces[0][0], max_value, low, high, cache)
        operand_range.dropped_bits, operand_range.alignment_mask = span.shift, alignment_mask
        operand_range.index_bias = (value << span.shift) - register.first
        self._add_range(operand_range, bits)

    def _add_range(self, operand_range: OperandRange, bits: int) -> None:
        variable_mask: i64 = wrap_i64(
            (operand_range.field_mask & ~operand_range.alignment_mask) << (operand_range.shift & 63)
        )
        operand_range.mask0 = self.mask0 & ~variable_mask if operand_range.shift < 64 else self.mask0
        operand_range.mask1 = self.mask1 if operand_range.shift < 64 else self.mask1 & ~variable_mask
        operand_range.match0 = extract_word(bits, 0) & operand_range.mask0
        operand_range.match1 = extract_word(bits, 1) & operand_range.mask1
        self.ranges.append(operand_range)
