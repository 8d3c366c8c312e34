"""The matcher's view of an instruction set: its forms, and a cache of the encodings of each operand class.

One table serves every assembly for a target, in all threads. It only grows, and contains nothing that depends on a
source's symbols, so a result never depends on what was assembled before.
"""

from functools import partial
from typing import Any, Final, final

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.arguments import Argument, Named, Word, registers_in
from amdgpu_core.isa.forms import Form, Rule, Shape
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.operands import Operand
from amdgpu_core.isa.registers import UnsupportedRegisterError
from amdgpu_core.mc.operand_interner import (
    FLOAT_SHIFT,
    INTEGER_SHIFT,
    MAX_REGISTER_INDEX,
    MODIFIER_MASK,
    REGISTER_INDEX_SHIFT,
    SMALL_INTEGER_LIMIT,
    TAG_MASK,
    TAG_PAIR,
    TAG_REGISTER,
    TAG_SMALL_INTEGER,
    OperandInterner,
    get_first_register,
    make_register_key,
)
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import Borrowed, i64
lazy from amdgpu_core.isa.basic_operands import Choice
lazy from amdgpu_core.isa.operands import Encoding

PACKED_FILE_COUNT: Final = 4
PACKED_COUNT_BITS: Final = 15
PACKED_COUNT_MASK: Final = (1 << PACKED_COUNT_BITS) - 1
"""The layout of `Matcher.packed_register_counts`."""

_MAX_CACHE_ENTRIES: Final = 500_000
_MIN_NORMAL_FLOAT: Final = 1 << 23
_LITERAL_MASK: Final = 0xFFFFFFFF


def extract_word(bits: int, index: i64) -> i64:
    """Return the 64-bit word `index` of `bits`, as a signed integer."""
    if 0 <= bits <= 0x7FFFFFFF:
        return 0 if index else bits
    word: int = bits >> 64 * index & 0xFFFFFFFFFFFFFFFF
    return word - (word >> 63 << 64)


@final
class EncodedOperand:
    """The cached result of `Operand.encode` for one argument, or for a span of numbers or registers."""

    # The most frequently read attributes come first, to share cache lines. For a span, they describe `min_key`.
    min_key: i64
    max_key: i64
    fixed_key_mask: i64
    """The key bits that are equal throughout a span."""
    modifier_key: i64
    next: EncodedOperand | None
    """The next span of the same OperandEncoder."""
    bits0: i64
    mask0: i64
    key_shift: i64
    """field_value = ((key >> key_shift) + value_bias) & value_mask"""
    value_bias: i64
    value_mask: i64
    value_shift: i64
    value_word: i64
    """The index of the word that contains the field, or -1 if the value is the literal."""
    register_offset_mask: i64
    """All ones for a span of registers, and otherwise 0."""
    register_count: i64
    """The highest register index that it uses in the numbered file `file_index`, plus 1; or 0."""
    packed_count_shift: i64
    """The position of that file's count in `Matcher.packed_register_counts`."""
    bus_key: i64
    needs_slow_path: bool
    """Whether it has an error, or bits above bit 63."""
    has_literal_or_flags: bool
    """Whether it has a literal, a size, claims or a caution."""
    is_lossy: bool
    error: Any
    """The Rejected that `encode` raised, or None."""
    bits1: i64
    bits2: i64
    mask1: i64
    mask2: i64
    literal: i64
    literal_size: i64
    size: i64
    claims: i64
    caution: Any
    is_caution_decimal_only: bool
    file_index: i64

    def __init__(self, encoding: Encoding, mask: int, error: Rejected | None) -> None:
        self.error = error
        self.is_lossy = isinstance(error, Lossy)
        bits, argument_mask, literal, self.literal_size, self.bus_key, self.size, claims, _, self.caution = encoding
        self.set_bits(bits, bits | (mask if argument_mask is None else argument_mask))
        self.literal = extract_word(literal, 0)
        self.claims = extract_word(claims, 0)
        self.has_literal_or_flags = (
            self.literal_size != 0 or self.size != 0 or self.claims != 0 or self.caution is not None
        )
        self.is_caution_decimal_only = self.caution is not None and self.caution.decimal_only
        self.register_offset_mask = self.packed_count_shift = 0
        self.next = None
        self.file_index = self.register_count = self.modifier_key = 0
        self.min_key = self.max_key = self.fixed_key_mask = 0
        self.key_shift = self.value_word = self.value_shift = self.value_mask = self.value_bias = 0

    def set_bits(self, bits: int, mask: int) -> None:
        self.bits0, self.mask0 = extract_word(bits, 0), extract_word(mask, 0)
        self.bits1 = self.bits2 = self.mask1 = self.mask2 = 0
        self.needs_slow_path = self.error is not None
        if mask >> 64:
            self.needs_slow_path = True
            self.bits1, self.mask1 = extract_word(bits, 1), extract_word(mask, 1)
            self.bits2, self.mask2 = extract_word(bits, 2), extract_word(mask, 2)

    def get_field_value(self, key: i64) -> i64:
        return (key >> self.key_shift) + self.value_bias & self.value_mask

    def get_register_offset(self, key: i64) -> i64:
        """Return the amount to add to `register_count` and `bus_key` for `key`, a member of the span."""
        return key - self.min_key >> REGISTER_INDEX_SHIFT & self.register_offset_mask

    def get_word(self, key: i64, index: i64) -> i64:
        """Return the 64-bit word `index` of the encoding of `key`."""
        bits: i64 = self.bits0 if index == 0 else self.bits1 if index == 1 else self.bits2
        return bits | self.get_field_value(key) << self.value_shift if index == self.value_word else bits

    def get_bits(self, key: i64) -> int:
        bits: int = 0
        index: i64
        for index in range(2, -1, -1):
            word: int = self.get_word(key, index)
            bits = bits << 64 | word & 0xFFFFFFFFFFFFFFFF
        return bits


@final
class OperandEncoder:
    """The encoding cache of one operand class."""

    operand: Any
    takes_words: bool
    takes_numbers: bool
    """Whether a symbol after `name:` can be looked up by its value alone."""
    is_repeatable: bool
    relative_bits: i64
    """The width of the field of a PC-relative operand; otherwise 0."""
    cache: IntPairMap
    number_spans: EncodedOperand | None
    register_spans: EncodedOperand | None
    has_new_results: bool
    """Whether `operand.encode` has been called."""

    def __init__(self, operand: Operand) -> None:
        self.operand = operand
        self.takes_words, self.is_repeatable = operand.takes_words, operand.repeats
        self.relative_bits = operand.mask.bit_count() if operand.relative else 0
        self.takes_numbers = operand.spans and not operand.takes_words
        self.cache = IntPairMap()
        self.number_spans = self.register_spans = None
        self.has_new_results = False

    def add_span(self, span: EncodedOperand) -> None:
        """Append `span`, since the spans that occur first are probably the most frequent."""
        last: EncodedOperand | None = self.register_spans if span.register_offset_mask else self.number_spans
        if last is None and span.register_offset_mask:
            self.register_spans = span
        elif last is None:
            self.number_spans = span
        else:
            while last.next is not None:
                last = last.next
            last.next = span


@final
class BoundConstraint:
    """A Rule, bound to the operands of one shape."""

    rule: Any
    operand_indices: list[int]
    """For each name in `rule.watches`, the index of that operand, or -1 if the shape lacks it."""
    on_clash: i64
    passed_cache: IntPairMap
    """The argument combinations that have passed. Shapes with the same watched operand classes share it."""

    def __init__(self, rule: Rule, encoders: tuple[OperandEncoder, ...], match_table: MatchTable) -> None:
        names = [encoder.operand.name for encoder in encoders]
        self.rule = rule
        self.operand_indices = [names.index(name) if name in names else -1 for name in rule.watches]
        self.on_clash = extract_word(rule.on_clash, 0)
        cache_key = (rule, *[encoders[index] if index >= 0 else None for index in self.operand_indices])
        self.passed_cache = match_table.constraint_caches.setdefault(cache_key, IntPairMap())


@final
class OperandListMatcher:
    """A Shape, prepared for matching. `encoders` has the positional operands and then the modifiers."""

    encoders: tuple[OperandEncoder, ...]
    positional_count: i64
    implicit_bus_count: i64
    bus_capacity: i64
    has_constraints: bool
    has_register_keyword: bool
    """Whether a modifier has a keyword that is also the name of a register, as `a16` can be."""
    required_modifier_mask: i64
    """One bit for the operand index of each required modifier."""
    early_modifier_mask: i64
    """One bit for the operand index of each modifier that may precede a positional operand."""
    shape: Any
    modifier_indices: IntPairMap
    """The operand index of each modifier, by the word key of its keyword."""
    default_bits: Any
    constraints: list[BoundConstraint]
    implicit_bus_keys: list[int]

    def __init__(self, shape: Shape, match_table: MatchTable) -> None:
        operands = [*shape.operands, *shape.modifiers]
        self.shape = shape
        self.encoders = tuple([match_table.get_encoder(operand) for operand in operands])
        self.positional_count = len(shape.operands)
        self.modifier_indices = IntPairMap()
        self.required_modifier_mask = self.early_modifier_mask = self.default_bits = 0
        self.has_register_keyword = False
        for index, modifier in enumerate(shape.modifiers, self.positional_count):
            for keyword in modifier.keywords:
                self.has_register_keyword = self.has_register_keyword or match_table.get_register_key(keyword) != 0
                keyword_key: i64 = match_table.interner.intern_word(keyword)
                if self.modifier_indices.get_int(keyword_key, 0) < 0:
                    self.modifier_indices.put_int(keyword_key, 0, index)
            self.required_modifier_mask |= int(modifier.default is None) << index
            self.early_modifier_mask |= int(modifier.early) << index
            self.default_bits |= modifier.default or 0
        self.constraints = [BoundConstraint(rule, self.encoders, match_table) for rule in shape.rules]
        self.bus_capacity = shape.bus.capacity if shape.bus else -1
        self.implicit_bus_keys = list(shape.bus.taken) if shape.bus else []
        self.implicit_bus_count, self.has_constraints = len(self.implicit_bus_keys), bool(self.constraints)


@final
class MatchEntry:
    """A Form, prepared for matching. Its bits include the defaults of the modifiers."""

    operand_list: OperandListMatcher
    encoders: tuple[OperandEncoder, ...]
    """The same as `operand_list.encoders`, to avoid a dependent load."""
    next: MatchEntry | None
    """The mnemonic's next form, if it has been built. See `get_next`."""
    size: i64
    bits0: i64
    bits1: i64
    bits2: i64
    form: Any
    build_next: Any
    """A function that returns the value for `next`, or None if `next` is final."""

    def __init__(self, form: Form, operand_list: OperandListMatcher, next_entry: MatchEntry | None) -> None:
        self.form, self.operand_list, self.encoders, self.next = form, operand_list, operand_list.encoders, next_entry
        self.size, self.build_next = form.format.size, None
        bits = form.bits | operand_list.default_bits
        self.bits0, self.bits1, self.bits2 = extract_word(bits, 0), extract_word(bits, 1), extract_word(bits, 2)

    def get_next(self) -> MatchEntry | None:
        """Return the mnemonic's next form. Most sources never need the later variants, so they are built on demand."""
        build_next = self.build_next
        if build_next is not None:
            next_entry: MatchEntry | None = build_next()
            if self.next is None:  # Another thread may have set it, and be using that entry.
                self.next = next_entry
            self.build_next = None
        return self.next

    def list_entries(self) -> list[MatchEntry]:
        next_entry: MatchEntry | None = self.get_next()
        return [self] if next_entry is None else [self, *next_entry.list_entries()]


@final
class MatchTable:
    instruction_set: Any
    has_snapshot: bool
    """Whether `instruction_set` is a CachedInstructionSet, which has results from earlier runs."""
    interner: OperandInterner
    numbered_files: list[Any]
    """The register files whose usage is counted. `EncodedOperand.file_index` indexes this list."""
    numbered_file_names: list[str]
    prefix_file_table: bytes
    """By character: 1 plus the index of the register file with that prefix, or 0."""
    entries_by_mnemonic: dict[str, MatchEntry]
    operand_lists: dict[int, OperandListMatcher]
    """By `id(shape)`, which stays unique because each value references its shape."""
    encoders: dict[Any, OperandEncoder]
    constraint_caches: dict[Any, IntPairMap]

    def __init__(self, instruction_set: InstructionSet) -> None:
        self.instruction_set, self.has_snapshot = instruction_set, hasattr(instruction_set, "snapshot")
        self.interner = OperandInterner(instruction_set.register_files)
        self.numbered_files = [file for file in instruction_set.register_files if file.is_allocated]
        self.numbered_file_names = [file.name for file in self.numbered_files]
        prefixes = instruction_set.register_prefixes
        table = bytearray(256)
        for prefix, file in prefixes.items():
            if len(prefix) == 1 and ord(prefix) < len(table):
                table[ord(prefix)] = self.interner.register_files.index(file) + 1
        self.prefix_file_table = bytes(table)
        self.entries_by_mnemonic, self.operand_lists, self.encoders, self.constraint_caches = {}, {}, {}, {}

    def get_first_entry(self, mnemonic: str) -> MatchEntry | None:
        entry: MatchEntry | None = self.entries_by_mnemonic.get(mnemonic)
        if entry is None:
            entry = self.build_entries(self.instruction_set.find_variants(mnemonic.lower()), 0)
            if entry is not None:
                self.entries_by_mnemonic[mnemonic] = entry
        return entry

    def build_entries(self, variants: list[Any], start_index: i64) -> MatchEntry | None:
        """Return the list of entries of the first of `variants`, from `start_index` on, that has forms."""
        index: i64
        for index in range(start_index, len(variants)):
            entry: MatchEntry | None = None
            for form in reversed(self.instruction_set.get_row_forms(*variants[index])):
                entry = MatchEntry(form, self.get_operand_list(form.shape), entry)
                if entry.next is None and index + 1 < len(variants):
                    entry.build_next = partial(self.build_entries, variants, index + 1)
            if entry is not None:
                return entry
        return None

    def get_operand_list(self, shape: Shape) -> OperandListMatcher:
        operand_list: OperandListMatcher | None = self.operand_lists.get(id(shape))
        if operand_list is None:
            operand_list = self.operand_lists[id(shape)] = OperandListMatcher(shape, self)
        return operand_list

    def get_encoder(self, operand: Operand) -> OperandEncoder:
        return self.encoders.get(operand) or self.encoders.setdefault(operand, OperandEncoder(operand))

    def get_register_key(self, text: str) -> i64:
        """Return the key of the register named `text`, or 0 if it is not a register name."""
        files = self.interner.register_files
        named_register = self.instruction_set.named_registers.get(text)
        if named_register is not None:
            return make_register_key(files.index(named_register.file), named_register.first, named_register.width, 0)
        if text[len(text) - 1 :] not in "0123456789lh":
            return 0
        half: i64 = 1 if text.endswith(".l") else 2 if text.endswith(".h") else 0
        full_name = text[: len(text) - 2] if half else text
        prefix = full_name.rstrip("0123456789")
        file = self.instruction_set.register_prefixes.get(prefix)
        if file is None or not 0 < len(full_name) - len(prefix) < 10:
            return 0
        return make_register_key(files.index(file), min(int(full_name[len(prefix) :]), MAX_REGISTER_INDEX), 1, half)

    def get_argument(self, key: i64, modifier_key: i64) -> Argument:
        argument = self.interner.get_argument(key)
        return Named(self.interner.contents[modifier_key], argument) if modifier_key else argument

    def encode_operand(self, encoder: OperandEncoder, key: i64, modifier_key: i64) -> EncodedOperand:
        """Return the encoding of an argument. `modifier_key` is the key of the name in `name:value`, or 0."""
        encoded: Borrowed[EncodedOperand | None] = (
            encoder.register_spans if key & TAG_MASK == TAG_REGISTER else encoder.number_spans
        )
        while encoded is not None:
            mismatch: i64 = (key ^ encoded.min_key) & encoded.fixed_key_mask | encoded.modifier_key ^ modifier_key
            if not mismatch and encoded.min_key <= key <= encoded.max_key:
                return encoded
            encoded = encoded.next
        return self._encode_outside_spans(encoder, key, modifier_key)

    def _encode_outside_spans(self, encoder: OperandEncoder, key: i64, modifier_key: i64) -> EncodedOperand:
        index: i64 = encoder.cache.get_int(key, modifier_key)
        if index < 0:
            return self._handle_cache_miss(encoder, key, modifier_key)
        encoded: Borrowed[EncodedOperand] = encoder.cache.values[index]
        return encoded

    def _get_operand_argument(self, operand: Operand, key: i64, modifier_key: i64) -> Argument:
        """The name of a register that the target lacks may still be a valid word of a Choice."""
        try:
            return self.get_argument(key, modifier_key)
        except UnsupportedRegisterError as error:
            if isinstance(operand, Choice) and str(error.register) in operand.values:
                return Word(str(error.register))
            raise

    def _handle_cache_miss(self, encoder: OperandEncoder, key: i64, modifier_key: i64) -> EncodedOperand:
        self.count_cache_entry()
        if self.has_snapshot and self.instruction_set.restore_encodings(self, encoder, key, modifier_key):
            return self.encode_operand(encoder, key, modifier_key)
        encoder.has_new_results = True
        encoded: EncodedOperand | None
        try:
            argument = self._get_operand_argument(encoder.operand, key, modifier_key)
            encoding = encoder.operand.encode(argument)
        except Rejected as error:
            is_lossy = (
                isinstance(error, UnsupportedRegisterError) and error.register.file.name in encoder.operand.lossy_files
            )
            encoded = EncodedOperand(Encoding(), 0, Lossy(error.message) if is_lossy else error.with_traceback(None))
        else:
            if encoding.span and encoder.operand.spans:
                encoded = self._build_encoded_span(encoder, key, modifier_key, encoding)
                if encoded is not None:
                    encoder.add_span(encoded)
                    return encoded
            encoded = self._build_encoded_operand(encoder, argument, encoding)
        encoder.cache.put_object(key, modifier_key, encoded)
        return encoded

    def count_cache_entry(self) -> None:
        """Count a new cache entry toward `_MAX_CACHE_ENTRIES`."""
        next(self.interner.serial_counter)

    def _build_encoded_operand(self, encoder: OperandEncoder, argument: Argument, encoding: Encoding) -> EncodedOperand:
        encoded: EncodedOperand = EncodedOperand(encoding, encoder.operand.mask, None)
        for register in registers_in(argument):
            if register.file.is_allocated:
                encoded.file_index = self.numbered_file_names.index(register.file.name)
                encoded.packed_count_shift = PACKED_COUNT_BITS * min(encoded.file_index, PACKED_FILE_COUNT)
                encoded.register_count = max(encoded.register_count, register.first + register.width)
        return encoded

    def _build_encoded_span(
        self, encoder: OperandEncoder, key: i64, modifier_key: i64, encoding: Any
    ) -> EncodedOperand | None:
        """Convert `encoding.span`. Return None unless its field is contiguous and within one word."""
        low, high, field, step, shift, is_float = encoding.span
        if is_float:
            return _build_float_span(encoder, key, modifier_key, encoding)
        is_register: bool = key & TAG_MASK == TAG_REGISTER
        if not (is_register or key & (TAG_MASK | MODIFIER_MASK) == TAG_SMALL_INTEGER):
            return None
        if field is not None and (
            len(field.pieces) != 1 or field.width > 32 or field.pieces[0][0] % 64 + field.width > 64
        ):
            return None
        encoded: EncodedOperand = self._build_encoded_operand(encoder, self.interner.get_argument(key), encoding)
        encoded.register_offset_mask, encoded.modifier_key = -1 if is_register else 0, modifier_key
        encoded.key_shift = REGISTER_INDEX_SHIFT if is_register else INTEGER_SHIFT
        value: i64 = get_first_register(key) if is_register else key >> INTEGER_SHIFT
        count_below: i64 = value - max(low, 1 - SMALL_INTEGER_LIMIT)
        count_above: i64 = min(high, SMALL_INTEGER_LIMIT - 1) - value
        key_stride: i64 = 1
        key_stride <<= encoded.key_shift
        encoded.min_key, encoded.max_key = key - count_below * key_stride, key + count_above * key_stride
        encoded.fixed_key_mask = step * key_stride - 1
        encoded.key_shift += shift
        if is_register:
            encoded.register_count -= count_below
            encoded.bus_key -= count_below if encoded.bus_key else 0
        if field is None:
            encoded.value_word, encoded.value_mask = -1, _LITERAL_MASK
        else:
            encoded.value_word, encoded.value_shift = divmod(field.pieces[0][0], 64)
            encoded.value_mask = field.bounds()[1]
            encoded.value_bias = field.extract(encoding.bits) - (key >> encoded.key_shift) if is_register else 0
            mask = encoder.operand.mask if encoding.mask is None else encoding.mask
            encoded.set_bits(encoding.bits & ~field.mask, encoding.bits | mask | field.mask)
        return encoded if count_below >= 0 and count_above >= 0 else None


def _build_float_span(encoder: OperandEncoder, key: i64, modifier_key: i64, encoding: Any) -> EncodedOperand | None:
    """Convert a span of floats. Return None unless it contains `key`, a float without input modifiers."""
    low: i64 = max(encoding.span.low, _MIN_NORMAL_FLOAT)  # Any other interned pair has a lower key.
    high: i64 = min(encoding.span.high, _LITERAL_MASK - 1)
    if key & (TAG_MASK | MODIFIER_MASK) != TAG_PAIR or not low <= key >> FLOAT_SHIFT <= high:
        return None
    encoded: EncodedOperand = EncodedOperand(encoding, encoder.operand.mask, None)
    encoded.min_key, encoded.max_key = low << FLOAT_SHIFT | TAG_PAIR, (high + 1 << FLOAT_SHIFT) - 1
    encoded.fixed_key_mask, encoded.modifier_key = TAG_MASK | MODIFIER_MASK, modifier_key
    encoded.key_shift, encoded.value_word, encoded.value_mask = FLOAT_SHIFT, -1, _LITERAL_MASK
    return encoded


_match_tables: dict[InstructionSet, MatchTable] = {}


def get_match_table(instruction_set: InstructionSet) -> MatchTable:
    """Return the shared table. A full one is replaced, which bounds the memory of a long-running process."""
    match_table: MatchTable | None = _match_tables.get(instruction_set)
    if match_table is None or next(match_table.interner.serial_counter) > _MAX_CACHE_ENTRIES:
        match_table = _match_tables[instruction_set] = MatchTable(instruction_set)
    return match_table


def clear_operand_caches() -> None:
    _match_tables.clear()
