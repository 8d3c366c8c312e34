"""Keeps a printer's verified patterns in the start-up cache, so that a run on known instructions loads no plugin.

A pattern is restored when an instruction first matches it, so the pattern table has only those that the code uses.
"""

import marshal
from struct import Struct
from typing import Any, Final, final

from amdgpu_core.disasm.line_templates import LineTemplates, TemplateInfo
from amdgpu_core.isa.arguments import Modified
from amdgpu_core.isa.registers import Register, RegisterFile
from amdgpu_core.mc.dispatch_table import extract_top_bits
from amdgpu_core.mc.operand_decoder import DecodedOperandCache, OperandRange, load_bounded_word
from amdgpu_core.mc.pattern_table import InstructionPattern, PatternTable, restore_pattern
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.support.native import Chars, i64, load_word, wrap_i64

type StoredPatterns = tuple[dict[int, bytes], list[bytes], list[Any]]
"""The index entries by an instruction's top bits, the marshalled records, and the states of the operand caches."""

_MAX_RECORD_BYTES: Final = 2 << 20
"""Each run reads all the records. Past this size, only the records that the last run used are kept."""
_pack_entry = Struct("<3q").pack
_ENTRY_SIZE: Final = 24
"""An index entry has three words: a pattern's `mask0` and `bits0`, and the index of its record."""


@final
class PatternSnapshot:
    _pattern_table: PatternTable
    _line_templates: LineTemplates
    _index: dict[int, bytes]
    _records: list[bytes]
    _record_indices: dict[InstructionPattern, int]
    """The index in `_records` of each restored pattern."""
    _cache_states: list[Any]
    _caches: dict[int, DecodedOperandCache]
    _cache_indices: dict[DecodedOperandCache, int]
    """The inverse of `_caches`, which has the operand caches that are in use by their index in `_cache_states`."""

    def __init__(self, pattern_table: PatternTable, line_templates: LineTemplates, stored: StoredPatterns) -> None:
        self._pattern_table, self._line_templates = pattern_table, line_templates
        self._index, self._records, self._cache_states = stored[0], stored[1], list(stored[2])
        self._record_indices, self._caches, self._cache_indices = {}, {}, {}

    # Restoring

    def find_pattern(self, code: ScannedCode, offset: i64, end: i64) -> InstructionPattern | None:
        """Add to the pattern table a stored pattern that matches the instruction at `offset`, and return it."""
        word0: i64 = load_bounded_word(code.data, offset, end)
        entries: bytes = self._index.get(extract_top_bits(word0), b"")
        chars: Chars = entries
        entry: i64
        for entry in range(0, len(entries), _ENTRY_SIZE):
            if word0 & wrap_i64(load_word(chars, entry)) == wrap_i64(load_word(chars, entry + 8)):
                record_index: i64 = load_word(chars, entry + 16)
                pattern_state, range_states, info_state = marshal.loads(self._records[record_index])
                pattern: InstructionPattern = restore_pattern(pattern_state)
                if pattern.matches_words(word0, load_bounded_word(code.data, offset + 8, end), end - offset):
                    operand_ranges = [self._restore_range(state) for state in range_states]
                    pattern.template_id = self._line_templates.restore_template(
                        pattern.size, operand_ranges, info_state
                    )
                    self._pattern_table.add_pattern(pattern)
                    self._record_indices[pattern] = record_index
                    return pattern
        return None

    def _restore_range(self, state: tuple[int, ...]) -> OperandRange:
        """Only the attributes that extract an operand are stored. The pattern has the bounds."""
        cache_index, shift, field_mask, dropped_bits, index_bias = state
        cache: DecodedOperandCache | None = self._caches.get(cache_index)
        if cache is None:
            cache = self._caches[cache_index] = _restore_operand_cache(self._cache_states[cache_index])
            self._cache_indices[cache] = cache_index
        operand_range: OperandRange = OperandRange(shift, field_mask, 0, 0, cache)
        operand_range.dropped_bits, operand_range.index_bias = dropped_bits, index_bias
        return operand_range

    # Storing

    def export_patterns(self) -> StoredPatterns:
        """Return the stored patterns, updated and extended with those of the pattern table."""
        stored: StoredPatterns = self._merge_patterns(dict(self._index), list(self._records), self._record_indices)
        return stored if sum(map(len, stored[1])) <= _MAX_RECORD_BYTES else self._merge_patterns({}, [], {})

    def _merge_patterns(
        self, index: dict[int, bytes], records: list[bytes], record_indices: dict[InstructionPattern, int]
    ) -> StoredPatterns:
        new_entries: dict[InstructionPattern, bytes] = {}
        bytes_left: i64 = _MAX_RECORD_BYTES
        pattern: InstructionPattern
        for pattern in self._pattern_table.patterns:
            info: TemplateInfo = self._line_templates.get_info(pattern.template_id)
            if pattern not in record_indices:
                record: bytes = self._export_record(pattern, info)
                bytes_left -= len(record)
                if bytes_left < 0:
                    break
                new_entries[pattern] = _pack_entry(pattern.mask0, pattern.bits0, len(records))
                records.append(record)
            elif info.is_changed:
                records[record_indices[pattern]] = self._export_record(pattern, info)
        for top_bits, bucket in enumerate(self._pattern_table.buckets):
            if entries := [new_entries[pattern] for pattern in bucket if pattern in new_entries]:
                index[top_bits] = index.get(top_bits, b"") + b"".join(entries)
        return index, records, self._cache_states

    def _export_record(self, pattern: InstructionPattern, info: TemplateInfo) -> bytes:
        range_states = [self._export_range(operand_range) for operand_range in info.operand_ranges]
        # Later versions of the format depend on reference counts, and the cache is written if any byte differs.
        return marshal.dumps((pattern.export_state(), range_states, info.export_state()), 2)

    def _export_range(self, operand_range: OperandRange) -> tuple[int, ...]:
        cache: DecodedOperandCache = operand_range.cache
        if cache not in self._cache_indices:
            state = _export_operand_cache(cache)
            if state not in self._cache_states:
                self._cache_states.append(state)
            self._cache_indices[cache] = self._cache_states.index(state)
        field = [operand_range.shift, operand_range.field_mask, operand_range.dropped_bits, operand_range.index_bias]
        return self._cache_indices[cache], *field


def _export_operand_cache(cache: DecodedOperandCache) -> tuple[Any, ...]:
    """A register is stored with the attributes of its file that its text depends on."""
    register: Any = cache.register
    if register is not None:
        modifiers = tuple(register[1:]) if type(register) is Modified else None
        file, _, width, half = register if modifiers is None else register[0]
        register = file.name, tuple(file.prefixes), dict(file.names), width, half, modifiers
    return register, cache.index_count, cache.literal_size, cache.is_hexadecimal, cache.modifier_name


def _restore_operand_cache(state: tuple[Any, ...]) -> DecodedOperandCache:
    register, index_count, literal_size, is_hexadecimal, modifier_name = state
    if register is not None:
        file_name, prefixes, names, width, half, modifiers = register
        register = Register(RegisterFile(file_name, index_count, prefixes=prefixes, names=names), 0, width, half)
        register = register if modifiers is None else Modified(register, *modifiers)
    return DecodedOperandCache(register, index_count, literal_size, is_hexadecimal, modifier_name)
