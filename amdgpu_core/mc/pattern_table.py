"""A hash table of instruction patterns, which lets a scan skip the decoder for all but the first match of each."""

from typing import Any, Final, final

from amdgpu_core.mc.dispatch_table import DISPATCH_SIZE, extract_top_bits
from amdgpu_core.mc.operand_decoder import DWORD_MASK, OperandRange, load_bounded_word
from amdgpu_core.mc.scanned_code import TEMPLATE_SIZE_MASK, ScannedCode
from amdgpu_core.support.native import Borrowed, Buffer, Chars, Words, as_words, i64, load_word, store_dword, wrap_i64

MAX_PATTERN_SIZE: Final = 16
"""In bytes: a pattern compares two 64-bit words."""
_HASH_MULTIPLIER: Final = 0x2545F4914F6CDD1D
_PROBE_TABLE_BITS: Final = 12
_MIN_CHAIN_BITS: Final = 12

# A probe is a node in a list of the masks to try in a lookup. Its words:
_PROBE_MASK0, _PROBE_MASK1, _PROBE_NEXT, _PROBE_WORDS = range(4)
# The words of an entry in the cache of recent patterns:
_RECENT_MASK, _RECENT_BITS, _RECENT_LOW, _RECENT_HIGH, _RECENT_TOP_BITS, _RECENT_TEMPLATE_ID, _RECENT_WORDS = range(7)


@final
class InstructionPattern:
    """The instructions of one form that differ only in operands that stay within the same OperandRange."""

    mask0: i64
    bits0: i64
    mask1: i64
    bits1: i64
    """The constant bits."""
    low0: i64
    high0: i64
    top_bits0: i64
    """The bounds of all the ranges, each in the position of its field, and the top bit of each field."""
    size: i64
    template_id: i64
    next: InstructionPattern | None
    """The next pattern in the hash chain."""
    is_pc_relative: bool
    """Whether it is a branch, a call or an indirect jump, or reads the program counter."""
    needs_verification: bool
    """Whether each matching instruction must be reassembled to verify its text."""
    has_changed_bits: bool
    """Whether its unowned bits differ from its form's."""
    instruction_info: Any
    """For the analyses, which have a separate PatternTable."""
    low1: i64
    high1: i64
    top_bits1: i64

    def __init__(self, size: i64, template_id: i64, is_pc_relative: bool) -> None:
        self.size, self.template_id, self.is_pc_relative = size, template_id, is_pc_relative
        self.needs_verification = self.has_changed_bits = False

    def set_match_masks(self, operand_ranges: list[OperandRange], word0: i64, word1: i64) -> None:
        """Compute the masks from one instruction. With `needs_verification`, misaligned registers match too."""
        self.mask0 = -1 if self.size >= 8 else DWORD_MASK
        self.mask1 = -1 if self.size >= 16 else DWORD_MASK if self.size > 8 else 0
        self.low0 = self.high0 = self.top_bits0 = self.low1 = self.high1 = self.top_bits1 = 0
        operand_range: OperandRange
        for operand_range in operand_ranges:
            shift: i64 = operand_range.shift & 63
            # High bits that are constant in the range, such as a register file selector, stay part of the hash key.
            field_mask: i64 = operand_range.field_mask
            while operand_range.cache.index_count and operand_range.low ^ operand_range.high <= field_mask >> 1 > 0:
                field_mask >>= 1
            top_bit: i64 = wrap_i64(field_mask + 1 >> 1 << shift)
            field_mask &= ~(0 if self.needs_verification else operand_range.alignment_mask)
            variable_mask: i64 = wrap_i64(field_mask << shift)
            low: i64 = wrap_i64((operand_range.low & field_mask) << shift)
            high: i64 = wrap_i64((operand_range.high & field_mask) << shift)
            if operand_range.shift < 64:
                self.mask0 &= ~variable_mask
                self.low0, self.high0, self.top_bits0 = self.low0 | low, self.high0 | high, self.top_bits0 | top_bit
            else:
                self.mask1 &= ~variable_mask
                self.low1, self.high1, self.top_bits1 = self.low1 | low, self.high1 | high, self.top_bits1 | top_bit
        self.bits0, self.bits1 = word0 & self.mask0, word1 & self.mask1

    def export_state(self) -> tuple[int, ...]:
        """Return the argument of `restore_pattern`."""
        flags = [self.is_pc_relative, self.needs_verification, self.has_changed_bits]
        first_word = [self.mask0, self.bits0, self.low0, self.high0, self.top_bits0]
        return self.size, *flags, *first_word, self.mask1, self.bits1, self.low1, self.high1, self.top_bits1

    def matches_words(self, word0: i64, word1: i64, max_size: i64) -> bool:
        mismatch: i64 = word0 & self.mask0 ^ self.bits0 | _find_out_of_range_fields(
            word0 & ~self.mask0, self.low0, self.high0, self.top_bits0
        )
        if self.size > 8:
            mismatch |= word1 & self.mask1 ^ self.bits1 | _find_out_of_range_fields(
                word1 & ~self.mask1, self.low1, self.high1, self.top_bits1
            )
        return not mismatch and self.size <= max_size


def restore_pattern(state: tuple[Any, ...]) -> InstructionPattern:
    """The result has no template."""
    pattern: InstructionPattern = InstructionPattern(state[0], 0, state[1])
    pattern.needs_verification, pattern.has_changed_bits = state[2:4]
    pattern.mask0, pattern.bits0, pattern.low0, pattern.high0, pattern.top_bits0 = state[4:9]
    pattern.mask1, pattern.bits1, pattern.low1, pattern.high1, pattern.top_bits1 = state[9:]
    return pattern


def _find_out_of_range_fields(fields: i64, low: i64, high: i64, top_bits: i64) -> i64:
    """Return nonzero if any field is out of range, in which case a subtraction borrows from beyond its top bit."""
    return wrap_i64((_compute_borrows(fields, low) | _compute_borrows(high, fields)) & top_bits)


def _compute_borrows(left: i64, right: i64) -> i64:
    return ~left & right | ~(left ^ right) & left - right


@final
class PatternTable:
    """Finds an instruction's pattern in two steps.

    The bits under its bucket's common mask, which are roughly the opcode and the operand kinds, select a short list of
    probes. The bits under each probe's masks select a hash chain of patterns.
    """

    buckets: list[list[InstructionPattern]]
    """The patterns that can match an instruction with given top bits."""
    common_masks: Words
    """For each bucket, the bits that are constant in all its patterns."""
    probes: Words
    """A hash table of each list's first probe, whose first mask is 0 if there is none, followed by the other probes."""
    probe_end: i64
    mask_storage: bytearray
    probe_storage: bytearray
    chains: list[InstructionPattern | None]
    chain_bits: i64
    patterns: list[InstructionPattern]
    recent_patterns: Words
    """By the hash of the common bits, copies of the last two patterns that a scan had to look up. Most match again."""
    recent_storage: bytearray
    unverified_pattern: InstructionPattern | None
    """The pattern of the instruction at which `scan_range` has stopped, or None if it has none."""

    def __init__(self) -> None:
        self.patterns, self.buckets = [], [[] for _ in range(DISPATCH_SIZE)]
        self.mask_storage = bytearray(b"\xff" * (8 * DISPATCH_SIZE))
        self.probe_end = _PROBE_WORDS << _PROBE_TABLE_BITS
        self.probe_storage = bytearray(8 * self.probe_end)
        self.common_masks, self.probes = as_words(self.mask_storage), as_words(self.probe_storage)
        self.recent_storage = bytearray(8 * _RECENT_WORDS << _PROBE_TABLE_BITS)
        self.recent_patterns = as_words(self.recent_storage)
        self.chain_bits, self.unverified_pattern = _MIN_CHAIN_BITS, None
        self.chains = [None] * (1 << self.chain_bits)

    def scan_range(self, code: ScannedCode, offset: i64, end: i64, pc_relative_offsets: list[int]) -> i64:
        """Record the template IDs from `offset` on, and append the offsets of PC-relative instructions to the list.

        Return the offset of the first instruction that has no pattern or needs verification, or else the end.
        """
        while True:
            offset = self._scan_recent_patterns(code, offset, end)
            pattern: InstructionPattern | None = self.find_pattern(code, offset, end) if offset + 4 <= end else None
            if pattern is None or pattern.needs_verification:
                self.unverified_pattern = pattern
                return offset
            if pattern.is_pc_relative:
                pc_relative_offsets.append(offset)
            elif pattern.size <= 8:
                self._store_recent_pattern(pattern, load_bounded_word(code.data, offset, end))
            store_dword(code.template_ids, offset, pattern.template_id)
            offset += pattern.size

    def _scan_recent_patterns(self, code: ScannedCode, offset: i64, end: i64) -> i64:
        """Record the template IDs while `recent_patterns` has them. Return the offset of the first that it lacks."""
        data: Chars = code.data
        template_ids: Buffer = code.template_ids
        recent: Words = self.recent_patterns
        while offset + 8 <= end:
            word: i64 = wrap_i64(load_word(data, offset))
            entry: i64 = self._find_recent_pair(word)
            if not self._matches_recent(entry, word):
                entry += _RECENT_WORDS
                if not self._matches_recent(entry, word):
                    break
            template_id: i64 = recent[entry + _RECENT_TEMPLATE_ID]
            store_dword(template_ids, offset, template_id)
            offset += template_id & TEMPLATE_SIZE_MASK
        return offset

    def _store_recent_pattern(self, pattern: InstructionPattern, word0: i64) -> None:
        recent: Words = self.recent_patterns
        entry: i64 = self._find_recent_pair(word0)
        index: i64
        for index in range(entry, entry + _RECENT_WORDS):
            recent[index + _RECENT_WORDS] = recent[index]
        recent[entry + _RECENT_MASK], recent[entry + _RECENT_BITS] = pattern.mask0, pattern.bits0
        recent[entry + _RECENT_LOW], recent[entry + _RECENT_HIGH] = pattern.low0, pattern.high0
        recent[entry + _RECENT_TOP_BITS], recent[entry + _RECENT_TEMPLATE_ID] = pattern.top_bits0, pattern.template_id

    def _matches_recent(self, entry: i64, word: i64) -> bool:
        recent: Words = self.recent_patterns
        mask: i64 = recent[entry + _RECENT_MASK]
        mismatch: i64 = word & mask ^ recent[entry + _RECENT_BITS] | _find_out_of_range_fields(
            word & ~mask, recent[entry + _RECENT_LOW], recent[entry + _RECENT_HIGH], recent[entry + _RECENT_TOP_BITS]
        )
        return not mismatch and mask != 0

    def _find_recent_pair(self, word0: i64) -> i64:
        return _RECENT_WORDS * (self._hash_common_bits(word0) & ~1)

    def _hash_common_bits(self, word0: i64) -> i64:
        return _hash_words(word0 & self.common_masks[extract_top_bits(word0)], 0, _PROBE_TABLE_BITS)

    def find_pattern(self, code: ScannedCode, offset: i64, end: i64) -> InstructionPattern | None:
        data: Chars = code.data
        is_in_bounds: bool = offset + MAX_PATTERN_SIZE <= code.size
        word0: i64 = wrap_i64(load_word(data, offset)) if is_in_bounds else load_bounded_word(data, offset, end)
        word1: i64 = wrap_i64(load_word(data, offset + 8)) if is_in_bounds else load_bounded_word(data, offset + 8, end)
        probes: Words = self.probes
        probe: i64 = _PROBE_WORDS * self._hash_common_bits(word0)
        while True:
            pattern: Borrowed[InstructionPattern | None] = self.chains[
                _hash_words(word0 & probes[probe + _PROBE_MASK0], word1 & probes[probe + _PROBE_MASK1], self.chain_bits)
            ]
            while pattern is not None:
                if pattern.matches_words(word0, word1, end - offset):
                    return pattern
                pattern = pattern.next
            probe = probes[probe + _PROBE_NEXT]
            if not probe:
                return None

    def add_pattern(self, pattern: InstructionPattern) -> None:
        """Insert `pattern`, after its `set_match_masks`."""
        rehashed: InstructionPattern
        self.patterns.append(pattern)
        if len(self.patterns) <= len(self.chains) // 2:
            self._append_to_chain(pattern)
        else:
            self.chain_bits += 2
            self.chains = [None] * (4 * len(self.chains))
            for rehashed in self.patterns:
                self._append_to_chain(rehashed)
        variable_mask: i64 = extract_top_bits(~pattern.mask0)
        base_index: i64 = extract_top_bits(pattern.bits0)
        variable_bits: i64
        for variable_bits in range(variable_mask + 1):
            if not variable_bits & ~variable_mask:
                self._add_to_bucket(base_index | variable_bits, pattern)

    def _append_to_chain(self, pattern: InstructionPattern) -> None:
        """Append `pattern`, since the patterns that occur first are probably the most frequent."""
        index: i64 = _hash_words(pattern.bits0, pattern.bits1, self.chain_bits)
        last: InstructionPattern | None = self.chains[index]
        pattern.next = None
        if last is None:
            self.chains[index] = pattern
            return
        while last.next is not None:
            last = last.next
        last.next = pattern

    def _add_to_bucket(self, index: i64, pattern: InstructionPattern) -> None:
        bucket: list[InstructionPattern] = self.buckets[index]
        earlier: InstructionPattern
        if self.common_masks[index] & ~pattern.mask0:
            self.common_masks[index] &= pattern.mask0
            for earlier in bucket:
                self._add_probe(self.common_masks[index], earlier)
        bucket.append(pattern)
        self._add_probe(self.common_masks[index], pattern)

    def _add_probe(self, common_mask: i64, pattern: InstructionPattern) -> None:
        """Append a probe with the masks of `pattern` to its list, unless the list has one."""
        probe: i64 = _PROBE_WORDS * _hash_words(pattern.bits0 & common_mask, 0, _PROBE_TABLE_BITS)
        while self.probes[probe + _PROBE_MASK0]:
            if (
                self.probes[probe + _PROBE_MASK0] == pattern.mask0
                and self.probes[probe + _PROBE_MASK1] == pattern.mask1
            ):
                return
            if not self.probes[probe + _PROBE_NEXT]:
                next_probe: i64 = self._allocate_probe()
                self.probes[probe + _PROBE_NEXT] = next_probe
            probe = self.probes[probe + _PROBE_NEXT]
        self.probes[probe + _PROBE_MASK0], self.probes[probe + _PROBE_MASK1] = pattern.mask0, pattern.mask1

    def _allocate_probe(self) -> i64:
        if 8 * (self.probe_end + _PROBE_WORDS) > len(self.probe_storage):
            self.probe_storage = self.probe_storage + bytes(self.probe_end & -8)  # an eighth more, in words
            self.probes = as_words(self.probe_storage)
        self.probe_end += _PROBE_WORDS
        return self.probe_end - _PROBE_WORDS


def _hash_words(word0: i64, word1: i64, width: i64) -> i64:
    bit: i64 = 1
    return (word0 + word1 * _HASH_MULTIPLIER) * _HASH_MULTIPLIER >> 64 - width & (bit << width) - 1
