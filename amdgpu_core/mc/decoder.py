"""Decodes bytes into a form and the arguments of its operands.

Decoded operands are cached for each operand class, and forms are built only for the opcodes that occur.
"""

from typing import Any, Final, final

from amdgpu_core.isa.arguments import PAIR_MARK
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.operands import Operand
from amdgpu_core.mc.dispatch_table import DecoderTable, DispatchTable
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.mc.match_table import extract_word
from amdgpu_core.mc.operand_decoder import (
    DWORD_MASK,
    DecodedOperand,
    DecodedOperandCache,
    OperandDecoder,
    OperandRange,
    fold_word,
    load_bounded_word,
)
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import i64, wrap_i64
lazy from amdgpu_core.isa.instruction_set import make_pair_row
lazy from amdgpu_core.isa.tables import PairTable

MAX_INSTRUCTION_SIZE: Final = 32
"""In bytes, including the literal."""
_MAX_VARIABLE_OPERANDS: Final = 8
_PLACEHOLDER = "\0"


@final
class DecoderEntry:
    """A Form, prepared for decoding."""

    form: Any
    suffixes: Any
    """The mnemonic suffixes that select its variant."""
    size: i64
    has_variable_size: bool
    """Whether its operands can extend it."""
    bits0: i64
    bits1: i64
    mask0: i64
    mask1: i64
    unowned_mask0: i64
    unowned_mask1: i64
    operand_decoders: list[OperandDecoder]
    branch_operand_index: i64
    """The index of the PC-relative operand, or -1."""
    templates: IntPairMap

    def __init__(self, form: Form, suffixes: Any, operand_decoders: list[OperandDecoder]) -> None:
        self.form, self.suffixes, self.operand_decoders = form, suffixes, operand_decoders
        self.size = form.format.size
        self.bits0, self.bits1 = extract_word(form.bits, 0), extract_word(form.bits, 1)
        fixed_mask = form.fixed_mask
        self.mask0, self.mask1 = extract_word(fixed_mask, 0), extract_word(fixed_mask, 1)
        self.unowned_mask0, self.unowned_mask1 = extract_word(form.unowned_mask, 0), extract_word(form.unowned_mask, 1)
        self.has_variable_size, self.branch_operand_index = False, -1
        index: i64
        for index in range(len(operand_decoders)):
            operand_decoder: OperandDecoder = operand_decoders[index]
            self.has_variable_size = self.has_variable_size or operand_decoder.end_bit > 8 * self.size
            if operand_decoder.is_relative:
                self.branch_operand_index = index
        self.templates = IntPairMap()

    def get_template(self, operands: list[DecodedOperand]) -> list[bytes]:
        """Return the text of a line before, between and after those of `operands` that are printed."""
        printed_mask: i64 = 0
        index: i64
        for index in range(len(self.operand_decoders)):
            decoded: DecodedOperand = operands[index]
            printed_mask = 2 * printed_mask + (decoded.length != 0)
        template: list[bytes] | None = self.templates.get_object(printed_mask, 0)
        if template is None:
            texts: list[str] = []
            for decoded in operands[: len(self.operand_decoders)]:
                texts.append(PAIR_MARK if decoded.text == PAIR_MARK else _PLACEHOLDER if decoded.text else "")
            line = f"\t{self.form.join(texts)}\n".replace(PAIR_MARK, _PLACEHOLDER)
            template = line.encode().split(_PLACEHOLDER.encode())
            self.templates.put_object(printed_mask, 0, template)
        return template


@final
class Decoder:
    """For one instruction set. Not thread-safe."""

    instruction_set: Any
    dispatch_table: DispatchTable
    operand_decoders: dict[Any, OperandDecoder]
    shared_caches: dict[Any, DecodedOperandCache]
    rows_by_table: dict[Any, dict[int, list[Any]]]
    """For each table, its rows by opcode."""
    cache_miss_count: i64
    # Set by `find_entry`:
    examined_size: i64
    """The number of bytes on which the result depends."""
    size: i64
    literal_size: i64
    changed_bit_count: i64
    """The number of unowned bits that differ from the form's."""
    operands: list[DecodedOperand]
    operand_ranges: list[OperandRange | None]
    """For each of `operands`, the range that contains it."""

    def __init__(self, instruction_set: InstructionSet) -> None:
        self.instruction_set = instruction_set
        self.dispatch_table = DispatchTable(instruction_set)
        self.operand_decoders, self.shared_caches, self.rows_by_table = {}, {}, {}
        self.cache_miss_count = self.examined_size = self.size = self.literal_size = self.changed_bit_count = 0
        self.operands, self.operand_ranges = [], []

    def count_cache_entries(self) -> i64:
        count: i64 = self.cache_miss_count
        cache: DecodedOperandCache
        for cache in self.shared_caches.values():
            count += cache.operands.count
        return count

    def decode_instruction(self, code: bytes, offset: i64, end: i64 = -1) -> MCInst | None:
        """Return the nearest instruction at `offset`, or None if it is invalid or extends past `end`."""
        end = len(code) if end < 0 else min(end, len(code))
        if not 0 <= offset <= end - 4:
            return None
        entry: DecoderEntry | None = self.find_nearest_entry(code, offset, end)
        return None if entry is None else self.create_instruction(entry, code, offset)

    def decode_all_forms(self, code: bytes) -> list[MCInst]:
        """Return every instruction that the start of `code` decodes to exactly."""
        instructions: list[MCInst] = []
        while True:
            entry: DecoderEntry | None = self.find_entry(code, 0, len(code), len(instructions), False)
            if entry is None:
                return instructions
            instructions.append(self.create_instruction(entry, code, 0))

    def get_invalid_instruction_size(self, code: bytes, offset: i64, end: i64) -> i64:
        """Return the number of undecodable bytes to skip, which is the size of the most specific format."""
        word0: i64 = load_bounded_word(code, offset, end)
        size: i64 = 4
        max_bit_count: i64 = 0
        decoder_table: DecoderTable
        for decoder_table in self.dispatch_table.get_tables(word0):
            bit_count: i64 = decoder_table.format.mask.bit_count()
            if (
                not (word0 ^ decoder_table.bits0) & decoder_table.mask0
                and not decoder_table.mask1
                and bit_count >= max_bit_count
            ):
                size, max_bit_count = decoder_table.size, bit_count
        return size if size <= end - offset else 4

    def find_nearest_entry(self, code: bytes, offset: i64, end: i64) -> DecoderEntry | None:
        """Return the first form with the fewest changed unowned bits, but never only the prefix of a longer format."""
        entry: DecoderEntry | None = self.find_entry(code, offset, end, 0, True)
        if entry is None or not self.changed_bit_count:
            return entry
        identity_size: i64 = (entry.form.format.mask.bit_length() + 7) // 8
        min_bit_count: i64 = self.changed_bit_count
        nearest_index: i64 = 0
        index: i64 = 0
        while min_bit_count:
            index += 1
            entry = self.find_entry(code, offset, end, index, True)
            if entry is None or entry.size < identity_size:
                break
            if self.changed_bit_count < min_bit_count:
                min_bit_count, nearest_index = self.changed_bit_count, index
        examined_size: i64 = self.examined_size
        entry = self.find_entry(code, offset, end, nearest_index, True)
        self.examined_size = examined_size
        return entry

    def find_entry(self, code: bytes, offset: i64, end: i64, skip_count: i64, is_lenient: bool) -> DecoderEntry | None:
        """Return the first matching form after `skip_count` matches. `offset` and `end` must be within `code`.

        With `is_lenient`, a form matches whatever its unowned bits are.
        """
        word0: i64 = load_bounded_word(code, offset, end)
        word1: i64 = load_bounded_word(code, offset + 8, end)
        self.examined_size = 4
        decoder_tables: list[DecoderTable] = self.dispatch_table.get_tables(word0)
        index: i64
        for index in range(len(decoder_tables)):
            decoder_table: DecoderTable = decoder_tables[index]
            if (word0 ^ decoder_table.bits0) & decoder_table.mask0 & DWORD_MASK:
                continue
            if (word0 ^ decoder_table.bits0) & decoder_table.mask0:
                self.examined_size = max(self.examined_size, 8)
                continue
            self.examined_size = max(self.examined_size, decoder_table.opcode_end)
            entry: DecoderEntry
            for entry in self._get_entries(decoder_table, word0, word1):
                changed0: i64 = (word0 ^ entry.bits0) & entry.unowned_mask0 if is_lenient else 0
                changed1: i64 = (word1 ^ entry.bits1) & entry.unowned_mask1 if is_lenient else 0
                mismatch: i64 = (word0 ^ entry.bits0 ^ changed0) & entry.mask0
                if mismatch & DWORD_MASK:
                    continue
                self.examined_size = max(self.examined_size, entry.size)
                if mismatch or (word1 ^ entry.bits1 ^ changed1) & entry.mask1:
                    continue
                if self._decode_operands(entry, code, offset, end):
                    if not skip_count:
                        self.changed_bit_count = _count_bits(changed0) + _count_bits(changed1)
                        return entry
                    skip_count -= 1
        return None

    def _get_entries(self, decoder_table: DecoderTable, word0: i64, word1: i64) -> list[DecoderEntry]:
        key0: i64 = fold_word(word0 & decoder_table.opcode_mask0)
        candidates: list[DecoderEntry] | None = decoder_table.entries_by_opcode.get_object(
            key0, word1 & decoder_table.opcode_mask1
        )
        if candidates is None:
            low: Any = word0  # Python integers, for a shift beyond 64 bits
            high: Any = word1
            candidates = self._build_entries(
                decoder_table, decoder_table.format.opcode.extract(high << 64 | low & 0xFFFFFFFFFFFFFFFF)
            )
            decoder_table.entries_by_opcode.put_object(key0, word1 & decoder_table.opcode_mask1, candidates)
        return candidates

    # These describe the most recent result of `find_entry`. An `operand_mask` has one bit for each operand index.

    def create_instruction(self, entry: DecoderEntry, code: bytes, offset: i64) -> MCInst:
        operands: list[DecodedOperand] = self.operands[: len(entry.operand_decoders)]
        return MCInst(self.instruction_set, entry.form, operands, code[offset : offset + self.size], self.literal_size)

    def get_variable_operand_mask(self, entry: DecoderEntry) -> i64:
        """Return the mask of the operands that are in an OperandRange whose field no other operand reads."""
        operand_mask: i64 = 0
        bit: i64 = 1
        index: i64
        for index in range(0 if entry.has_variable_size else min(len(entry.operand_decoders), _MAX_VARIABLE_OPERANDS)):
            operand_range: OperandRange | None = self.operand_ranges[index]
            if operand_range is not None and not self._is_field_shared(entry, index, operand_range):
                operand_mask |= bit << index
        return operand_mask

    def get_immediate_operand_mask(self, entry: DecoderEntry) -> i64:
        """Return the mask of the operands that are in a range of immediates, other than a branch distance."""
        operand_mask: i64 = 0
        index: i64
        for index in range(min(len(entry.operand_decoders), _MAX_VARIABLE_OPERANDS)):
            operand_range: OperandRange | None = self.operand_ranges[index]
            if operand_range is not None and operand_range.is_immediate() and index != entry.branch_operand_index:
                operand_mask |= 1 << index
        return operand_mask

    def _is_field_shared(self, entry: DecoderEntry, index: i64, operand_range: OperandRange) -> bool:
        field_mask: i64 = wrap_i64(operand_range.field_mask << (operand_range.shift & 63))
        other_index: i64
        for other_index in range(len(entry.operand_decoders)):
            operand_decoder: OperandDecoder = entry.operand_decoders[other_index]
            decoded: DecodedOperand = self.operands[other_index]
            if operand_range.cache.literal_size:
                overlap: i64 = decoded.literal_size
            else:
                overlap = (operand_decoder.mask0 if operand_range.shift < 64 else operand_decoder.mask1) & field_mask
            if overlap and other_index != index:
                return True
        return False

    def split_text(self, entry: DecoderEntry, operand_mask: i64, code: bytes, offset: i64) -> list[bytes]:
        """Return the text of the instruction at `offset` before, between and after the operands in `operand_mask`."""
        template: list[bytes] = entry.get_template(self.operands)
        parts: list[bytes] = []
        part: bytes = template[0]
        printed_count: i64 = 0
        index: i64
        for index in range(len(entry.operand_decoders)):
            decoded: DecodedOperand = self.operands[index]
            if decoded.length:
                printed_count += 1
                if operand_mask >> index & 1:
                    parts.append(part)
                    part = template[printed_count]
                else:
                    part = part + decoded.raw_text + template[printed_count]
        if self.changed_bit_count:
            modifiers: str = entry.form.format_changed_bits(_load_integer(code, offset, entry.size))
            part = part.removesuffix(b"\n") + f"{modifiers}\n".encode()
        parts.append(part)
        return parts

    def get_operand_ranges(self, entry: DecoderEntry, operand_mask: i64) -> list[OperandRange]:
        operand_ranges: list[OperandRange] = []
        index: i64
        for index in range(len(entry.operand_decoders)):
            operand_range: OperandRange | None = self.operand_ranges[index]
            if operand_range is not None and operand_mask >> index & 1:
                operand_ranges.append(
                    operand_range.with_shift(8 * entry.size) if operand_range.cache.literal_size else operand_range
                )
        return operand_ranges

    # Forms and operands

    def _decode_operands(self, entry: DecoderEntry, code: bytes, offset: i64, end: i64) -> bool:
        size: i64 = entry.size
        if entry.has_variable_size:
            size = entry.form.sizes(_load_integer(code, offset, min(end - offset, MAX_INSTRUCTION_SIZE)))[0]
            self.examined_size = max(self.examined_size, size)
        if size > end - offset:
            return False
        word0: i64 = load_bounded_word(code, offset, offset + size)
        word1: i64 = load_bounded_word(code, offset + 8, offset + size)
        literal_size: i64 = 0
        index: i64
        for index in range(len(entry.operand_decoders)):
            operand_decoder: OperandDecoder = entry.operand_decoders[index]
            is_cacheable: bool = not operand_decoder.exceeds_key_width or size <= 16
            decoded: DecodedOperand | None = operand_decoder.lookup_operand(word0, word1) if is_cacheable else None
            if decoded is None:
                decoded = operand_decoder.handle_cache_miss(_load_integer(code, offset, size), is_cacheable)
                self.cache_miss_count += 1
            if decoded.text is None:
                return False
            literal_size = max(literal_size, decoded.literal_size)
            self.operands[index], self.operand_ranges[index] = decoded, operand_decoder.find_range(word0, word1)
        self.size, self.literal_size = size + literal_size, literal_size
        self.examined_size = max(self.examined_size, self.size)
        return not literal_size or (self.size <= end - offset and self._decode_literal(entry, code, offset))

    def _decode_literal(self, entry: DecoderEntry, code: bytes, offset: i64) -> bool:
        """Decode the operands that select the literal. Return False if its value is invalid for one of them."""
        size: i64 = self.size - self.literal_size
        literal: i64 = load_bounded_word(code, offset + size, offset + self.size)
        index: i64
        for index in range(len(entry.operand_decoders)):
            placeholder: DecodedOperand = self.operands[index]
            literal_decoder: OperandDecoder | None = placeholder.literal_decoder
            if literal_decoder is not None:
                decoded: DecodedOperand | None = literal_decoder.lookup_operand(literal, 0)
                if decoded is None:
                    bits = _load_integer(code, offset, size)
                    decoded = literal_decoder.handle_literal_miss(
                        bits, _load_integer(code, offset + size, self.literal_size), placeholder.literal_size
                    )
                    self.cache_miss_count += 1
                if decoded.text is None:
                    return False
                self.operands[index], self.operand_ranges[index] = decoded, literal_decoder.find_range(literal, 0)
        return True

    def uses_pc(self, entry: DecoderEntry) -> bool:
        """Return whether `entry` reads the program counter, calls, or jumps to an address in registers."""
        addressing = self.instruction_set.addressing
        return entry.form.mnemonic in addressing.starts or entry.form.mnemonic in addressing.jumps

    def _build_entries(self, decoder_table: DecoderTable, opcode: int) -> list[DecoderEntry]:
        candidates: list[DecoderEntry] = []
        for table, variant in decoder_table.variants:
            for row in self._get_rows(table, opcode - variant.opcode_base):
                for form in self.instruction_set.get_row_forms(variant, row):
                    if form.shape.decodes:
                        operand_decoders = [self._get_operand_decoder(operand) for operand in form.all_operands]
                        candidates.append(DecoderEntry(form, variant.suffixes, operand_decoders))
                        while len(self.operands) < len(operand_decoders):
                            self.operands.append(DecodedOperand(None, None, 0))
                            self.operand_ranges.append(None)
        return candidates

    def _get_rows(self, table: Any, opcode: int) -> list[Any]:
        filter_rows = self.instruction_set.filter_supported_rows
        rows_by_opcode: dict[int, list[Any]] | None = self.rows_by_table.get(table)
        if rows_by_opcode is None:
            if isinstance(table, PairTable):
                first, second = divmod(opcode, 1 << table.second_width)
                firsts = filter_rows([row for row in table.firsts if row[0] == first])
                seconds = filter_rows([row for row in table.seconds if row[0] == second])
                return [make_pair_row(table, x, y) for x in firsts for y in seconds]
            rows_by_opcode = self.rows_by_table[table] = {}
            for row in filter_rows(table.rows):
                rows_by_opcode.setdefault(row[0], []).append(row)
        return rows_by_opcode.get(opcode, [])

    def _get_operand_decoder(self, operand: Operand) -> OperandDecoder:
        if operand not in self.operand_decoders:
            self.operand_decoders[operand] = OperandDecoder(operand, operand.mask | operand.context, self.shared_caches)
        return self.operand_decoders[operand]


def _count_bits(word: i64) -> i64:
    count: i64 = word < 0
    word &= 0x7FFFFFFFFFFFFFFF
    while word:
        word &= word - 1
        count += 1
    return count


def _load_integer(code: bytes, offset: i64, size: i64) -> int:
    return int.from_bytes(code[offset : offset + size], "little")
