"""Matches parsed operands against the forms of a mnemonic, and combines their encodings into an instruction."""

from typing import Any, Final, final

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.mc.match_table import (
    PACKED_COUNT_BITS,
    PACKED_COUNT_MASK,
    PACKED_FILE_COUNT,
    BoundConstraint,
    EncodedOperand,
    MatchEntry,
    MatchTable,
    OperandEncoder,
    OperandListMatcher,
)
from amdgpu_core.mc.operand_interner import MODIFIER_MASK, TAG_MASK, TAG_PENDING, TAG_SMALL_INTEGER, OperandInterner
from amdgpu_core.mc.operand_resolver import OperandResolver
from amdgpu_core.mc.parsed_operand import ParsedOperand, ParsedOperandList
from amdgpu_core.support.native import Borrowed, i64

MATCH_SUCCESS: Final = 0
# After these, a later form may still match.
MATCH_INVALID_OPERAND: Final = 1
MATCH_UNKNOWN_MODIFIER: Final = 2
MATCH_TOO_FEW_OPERANDS: Final = 3
MATCH_MISSING_MODIFIER: Final = 4
# These mean that every operand has the class that the form expects, so no later form is tried.
FIRST_FATAL_STATUS: Final = 5
MATCH_LOSSY: Final = 5
MATCH_DUPLICATE_MODIFIER: Final = 6
MATCH_FIELD_CONFLICT: Final = 7
MATCH_MULTIPLE_LITERALS: Final = 8
MATCH_BUS_OVERFLOW: Final = 9
MATCH_RULE_VIOLATION: Final = 10

_ABSENT: Final = -1


@final
class Matcher:
    """The result of a match is left in the attributes, so that no object is allocated for an instruction."""

    operands: ParsedOperandList
    resolver: OperandResolver
    packed_register_counts: i64
    """`PACKED_COUNT_BITS` bits for each of the first `PACKED_FILE_COUNT` numbered register files.

    A register below its file's count needs no usage update.
    """
    # Valid after a successful match:
    bits0: i64
    bits1: i64
    bits2: i64
    mask1: i64
    mask2: i64
    size: i64
    """In bytes, without the literal."""
    literal: i64
    literal_size: i64
    has_pending: bool
    has_caution: bool
    has_identifier: bool
    """Whether a positional operand is an identifier other than a register name."""
    has_new_register: bool
    """Whether an operand exceeds its file's count in `packed_register_counts`."""
    conflicting_claims: i64
    """The `Encoding.claims` flags that two or more operands set."""
    seen_modifier_mask: i64
    """One bit for the operand index of each modifier that is present."""
    # Valid after a failed match:
    status: i64
    error_operand_index: i64
    """The index in `operands` of the invalid operand, or `operands.count` if no single operand is invalid."""
    error: Any
    """The Rejected that an operand class or a rule raised."""

    def __init__(self, operands: ParsedOperandList, resolver: OperandResolver) -> None:
        self.operands, self.resolver = operands, resolver
        self.error = None
        self.packed_register_counts = 0

    def match_instruction(self, first_entry: MatchEntry) -> MatchEntry | None:
        """Return the first form in the list at `first_entry` that matches, or None."""
        entry: Borrowed[MatchEntry | None] = first_entry
        while entry is not None:
            status: i64 = self.match_form(entry)
            if status == MATCH_SUCCESS:
                if self.has_identifier and self._ends_in_keyword(entry.operand_list):
                    return self._prefer_flag_form(first_entry, entry)
                return entry
            if status >= FIRST_FATAL_STATUS:
                break
            if entry.next is None:
                entry.get_next()
            entry = entry.next
        return None

    def match_form(self, entry: MatchEntry) -> i64:
        """Match the operands against one form. Return a MATCH_ status."""
        operand_list: Borrowed[OperandListMatcher] = entry.operand_list
        bits: i64 = 0
        mask: i64 = 0
        position: i64 = 0
        bus_count: i64 = operand_list.implicit_bus_count
        register_margin: i64 = 0
        has_literal_or_flags: bool = False
        index: i64
        self.status, self.seen_modifier_mask = MATCH_SUCCESS, 0
        self.has_pending = self.has_identifier = False
        self.bits1 = self.bits2 = self.mask1 = self.mask2 = 0
        for index in range(self.operands.count):
            parsed: Borrowed[ParsedOperand] = self.operands.items[index]
            if position < operand_list.positional_count and not parsed.modifier_key:
                encoder: Borrowed[OperandEncoder] = entry.encoders[position]
                parsed.operand_index = position
                position += 1
                if parsed.identifier is None and parsed.key & TAG_MASK != TAG_PENDING:
                    parsed.encoded = self._encode_key(encoder, parsed, parsed.key)
                else:
                    parsed.encoded = self._encode_positional(encoder, parsed)
            else:
                parsed.operand_index = self._find_modifier_index(operand_list, parsed)
                if parsed.operand_index < 0 or (
                    position < operand_list.positional_count
                    and not operand_list.early_modifier_mask >> parsed.operand_index & 1
                ):
                    self.error_operand_index = index
                    return MATCH_UNKNOWN_MODIFIER if parsed.operand_index < 0 else MATCH_TOO_FEW_OPERANDS
                parsed.encoded = self._encode_modifier(operand_list, parsed, index)
            encoded: Borrowed[EncodedOperand] = parsed.encoded
            if encoded.needs_slow_path and not self._add_operand_slow(encoded, parsed.lookup_key, index):
                return MATCH_INVALID_OPERAND
            operand_bits: i64 = encoded.get_word(parsed.lookup_key, 0)
            if (bits ^ operand_bits) & mask & encoded.mask0:
                self._record_error(MATCH_FIELD_CONFLICT, index)
            bits |= operand_bits
            mask |= encoded.mask0
            # Only the sign matters: it is set once any operand exceeds its file's count.
            register_margin |= (
                (self.packed_register_counts >> encoded.packed_count_shift & PACKED_COUNT_MASK)
                - encoded.register_count
                - encoded.get_register_offset(parsed.lookup_key)
            )
            bus_count += encoded.bus_key != 0
            has_literal_or_flags |= encoded.has_literal_or_flags
        if position < operand_list.positional_count or operand_list.required_modifier_mask & ~self.seen_modifier_mask:
            self.error_operand_index = self.operands.count
            return MATCH_TOO_FEW_OPERANDS if position < operand_list.positional_count else MATCH_MISSING_MODIFIER
        self.bits0 = entry.bits0 & ~mask | bits
        self.bits1 |= entry.bits1 & ~self.mask1
        self.bits2 |= entry.bits2 & ~self.mask2
        self.size = entry.size
        self.literal = self.literal_size = self.conflicting_claims = 0
        self.has_caution, self.has_new_register = False, register_margin < 0
        status: i64 = self.status
        if has_literal_or_flags and not status:
            status = self._merge_literals_and_flags()
        if 0 <= operand_list.bus_capacity < bus_count and not status:
            status = self._check_bus_limit(operand_list)
        if operand_list.has_constraints and not status:
            status = self._check_constraints(operand_list)
        return status

    def set_register_count(self, file_index: i64, register_count: i64) -> None:
        """Stop setting `has_new_register` for the first `register_count` registers of a numbered file."""
        if file_index < PACKED_FILE_COUNT:
            shift: i64 = PACKED_COUNT_BITS * file_index
            old_count: i64 = self.packed_register_counts >> shift & PACKED_COUNT_MASK
            self.packed_register_counts += min(register_count, PACKED_COUNT_MASK) - old_count << shift

    def get_keyword_key(self, parsed: ParsedOperand) -> i64:
        """Return the key of `name` in the operand `name` or `name:value`, or 0 for any other operand."""
        return parsed.modifier_key if parsed.modifier_key or parsed.identifier is None else self._get_word_key(parsed)

    def _record_error(self, status: i64, index: i64) -> None:
        """Keep the first fatal error. It is returned only if the remaining operands match the form."""
        if not self.status:
            self.status, self.error_operand_index = status, index

    def _add_operand_slow(self, encoded: EncodedOperand, key: i64, index: i64) -> bool:
        """Handle an operand with an error or with bits above bit 63. Return False if it has the wrong class."""
        if encoded.error is None:
            if not self._add_high_words(encoded, key):
                self._record_error(MATCH_FIELD_CONFLICT, index)
        elif not encoded.is_lossy:
            self.error_operand_index, self.error = index, encoded.error
            return False
        elif not self.status or self.error_operand_index == index:
            self.status, self.error_operand_index, self.error = MATCH_LOSSY, index, encoded.error
        return True

    def _add_high_words(self, encoded: EncodedOperand, key: i64) -> bool:
        """Merge an operand's bits above bit 63. Return False if they conflict with an earlier operand's."""
        word1: i64 = encoded.get_word(key, 1)
        word2: i64 = encoded.get_word(key, 2)
        conflicts: i64 = (self.bits1 ^ word1) & self.mask1 & encoded.mask1
        conflicts |= (self.bits2 ^ word2) & self.mask2 & encoded.mask2
        self.bits1 |= word1
        self.bits2 |= word2
        self.mask1 |= encoded.mask1
        self.mask2 |= encoded.mask2
        return conflicts == 0

    # Identifiers and modifiers

    def _ends_in_keyword(self, operand_list: OperandListMatcher) -> bool:
        """Return whether the last positional operand of a successful match is also the keyword of a modifier."""
        parsed: Borrowed[ParsedOperand] = self.operands.items[max(operand_list.positional_count - 1, 0)]
        is_word: bool = (
            0 < operand_list.positional_count < len(operand_list.encoders)
            and parsed.identifier is not None
            and not parsed.is_register
        )
        return is_word and self._find_modifier_index(operand_list, parsed) >= 0

    def _prefer_flag_form(self, first_entry: MatchEntry, matched_entry: MatchEntry) -> MatchEntry:
        """Treat an optional last operand as a flag, and not as a symbol of the same name, if some form allows it."""
        entry: MatchEntry
        for entry in first_entry.list_entries():
            if (
                entry.operand_list.positional_count < matched_entry.operand_list.positional_count
                and self.match_form(entry) == MATCH_SUCCESS
            ):
                return entry
        self.match_form(matched_entry)
        return matched_entry

    def _get_word_key(self, parsed: ParsedOperand) -> i64:
        if not parsed.word_key:
            self.resolver.intern_identifier(parsed)
        return parsed.word_key

    def _get_word_value_key(self, parsed: ParsedOperand) -> i64:
        """Return the key of an identifier as a Word, which includes its symbol's value if there is one."""
        if parsed.key == TAG_PENDING:
            return self._get_word_key(parsed)
        interner: OperandInterner = self.operands.interner
        return interner.intern_word_with_value(self._get_word_key(parsed), interner.get_integer(parsed.key))

    def _find_modifier_index(self, operand_list: OperandListMatcher, parsed: ParsedOperand) -> i64:
        keyword_key: i64 = parsed.modifier_key
        if not keyword_key:
            if parsed.identifier is None and not (parsed.is_register and operand_list.has_register_keyword):
                return _ABSENT
            if parsed.identifier is None or not parsed.word_key:
                self.resolver.intern_identifier(parsed)
            keyword_key = parsed.word_key
        return operand_list.modifier_indices.get_int(keyword_key, 0)

    def _is_duplicate_keyword(self, parsed: ParsedOperand, index: i64) -> bool:
        keyword_key: i64 = self.get_keyword_key(parsed)
        earlier_index: i64
        for earlier_index in range(index):
            earlier: ParsedOperand = self.operands.items[earlier_index]
            if earlier.operand_index == parsed.operand_index and self.get_keyword_key(earlier) == keyword_key:
                return True
        return False

    # Operand encoding

    def _encode_positional(self, encoder: OperandEncoder, parsed: ParsedOperand) -> EncodedOperand:
        if parsed.identifier is not None and not parsed.is_register:
            self.has_identifier = True
            if encoder.takes_words:
                return self._encode_key(encoder, parsed, self._get_word_value_key(parsed))
        return self._encode_value(encoder, parsed, parsed.key)

    def _encode_modifier(self, operand_list: OperandListMatcher, parsed: ParsedOperand, index: i64) -> EncodedOperand:
        encoder: Borrowed[OperandEncoder] = operand_list.encoders[parsed.operand_index]
        bit: i64 = 1
        bit <<= parsed.operand_index
        if self.seen_modifier_mask & bit and (not encoder.is_repeatable or self._is_duplicate_keyword(parsed, index)):
            self._record_error(MATCH_DUPLICATE_MODIFIER, index)
        self.seen_modifier_mask |= bit
        if parsed.identifier is not None and not parsed.modifier_key:
            return self._encode_key(encoder, parsed, parsed.word_key)  # `_find_modifier_index` has interned it
        if (
            parsed.identifier is None
            or parsed.is_register
            or (encoder.takes_numbers and parsed.key & TAG_MASK == TAG_SMALL_INTEGER)
        ):
            return self._encode_value(encoder, parsed, parsed.key)
        return self._encode_value(encoder, parsed, self._get_word_value_key(parsed))

    def _encode_value(self, encoder: OperandEncoder, parsed: ParsedOperand, key: i64) -> EncodedOperand:
        encoded: EncodedOperand = self._encode_key(encoder, parsed, key)
        if parsed.key & TAG_MASK == TAG_PENDING:
            if encoded.error is not None:
                return self._encode_label_difference(encoder, parsed, encoded)
            self.has_pending = self.has_pending or key & TAG_MASK == TAG_PENDING
        return encoded

    def _encode_key(self, encoder: OperandEncoder, parsed: ParsedOperand, key: i64) -> EncodedOperand:
        parsed.lookup_key = key
        return self.operands.match_table.encode_operand(encoder, key, parsed.modifier_key)

    def _encode_label_difference(
        self, encoder: OperandEncoder, parsed: ParsedOperand, rejected: EncodedOperand
    ) -> EncodedOperand:
        """An operand class that takes no fixup can still take the difference of two labels that are already defined."""
        value = None if parsed.expr is None else self.resolver.evaluate_expr(parsed.expr)
        if value is None:
            return rejected
        key: i64 = self.operands.interner.intern_integer(value) | parsed.key & MODIFIER_MASK
        return self._encode_key(encoder, parsed, key)

    # Checks on the whole instruction

    def _merge_literals_and_flags(self) -> i64:
        claims: i64 = 0
        literal_operand: Borrowed[ParsedOperand | None] = None
        index: i64
        for index in range(self.operands.count):
            parsed: Borrowed[ParsedOperand] = self.operands.items[index]
            encoded: Borrowed[EncodedOperand] = parsed.encoded
            self.size = max(self.size, encoded.size)
            self.conflicting_claims |= claims & encoded.claims
            claims |= encoded.claims
            self.has_caution = self.has_caution or encoded.caution is not None
            if encoded.literal_size:
                literal: i64 = encoded.get_field_value(parsed.lookup_key) if encoded.value_word < 0 else encoded.literal
                if literal_operand is not None and not (
                    literal == self.literal
                    and encoded.literal_size == self.literal_size
                    and literal_operand.lookup_key & TAG_MASK != TAG_PENDING
                    and parsed.lookup_key & TAG_MASK != TAG_PENDING
                ):
                    self.error_operand_index = index
                    return MATCH_MULTIPLE_LITERALS
                literal_operand = parsed
                self.literal, self.literal_size = literal, encoded.literal_size
        return MATCH_SUCCESS

    def _check_bus_limit(self, operand_list: OperandListMatcher) -> i64:
        distinct_count: i64 = operand_list.implicit_bus_count
        index: i64
        for index in range(self.operands.count):
            parsed: Borrowed[ParsedOperand] = self.operands.items[index]
            parsed.bus_key = (
                parsed.encoded.bus_key + parsed.encoded.get_register_offset(parsed.lookup_key)
                if parsed.encoded.bus_key
                else 0
            )
            if parsed.bus_key and not self._is_on_bus(operand_list, parsed.bus_key, index):
                distinct_count += 1
                if distinct_count > operand_list.bus_capacity:
                    self.error_operand_index = index
                    return MATCH_BUS_OVERFLOW
        return MATCH_SUCCESS

    def _is_on_bus(self, operand_list: OperandListMatcher, bus_key: i64, end_index: i64) -> bool:
        """Return whether an implicit operand, or an operand before `end_index`, has `bus_key`."""
        index: i64
        for index in range(end_index):
            earlier: Borrowed[ParsedOperand] = self.operands.items[index]
            if earlier.bus_key == bus_key:
                return True
        return operand_list.implicit_bus_count > 0 and bus_key in operand_list.implicit_bus_keys

    def _check_constraints(self, operand_list: OperandListMatcher) -> i64:
        index: i64
        for index in range(len(operand_list.constraints)):
            constraint: Borrowed[BoundConstraint] = operand_list.constraints[index]
            if constraint.on_clash and not constraint.on_clash & self.conflicting_claims:
                continue
            # The cache takes two integers, so all the watched keys but the last are folded into one.
            prefix_key: i64 = 0
            last_key: i64 = 0
            operand_index: i64
            for operand_index in constraint.operand_indices:
                prefix_key = self.operands.interner.intern_pair(prefix_key, last_key) if prefix_key else last_key
                last_key = self._get_operand_key(operand_index)
            if constraint.passed_cache.get_int(prefix_key, last_key) < 0:
                if not self._evaluate_rule(constraint, operand_list, (prefix_key, last_key)):
                    return MATCH_RULE_VIOLATION
                self.operands.match_table.count_cache_entry()
                constraint.passed_cache.put_int(prefix_key, last_key, 1)
        return MATCH_SUCCESS

    def _get_operand_key(self, operand_index: i64) -> i64:
        """Return one key for all the parsed operands with `operand_index`. A repeatable modifier can have several."""
        interner: OperandInterner = self.operands.interner
        combined_key: i64 = _ABSENT
        index: i64
        for index in range(self.operands.count):
            parsed: Borrowed[ParsedOperand] = self.operands.items[index]
            if parsed.operand_index == operand_index:
                key: i64 = parsed.lookup_key
                if parsed.modifier_key:
                    key = interner.intern_pair(parsed.modifier_key, key)
                combined_key = key if combined_key == _ABSENT else interner.intern_pair(combined_key, key)
        return combined_key

    def _evaluate_rule(
        self, constraint: BoundConstraint, operand_list: OperandListMatcher, keys: tuple[int, int]
    ) -> bool:
        table: MatchTable = self.operands.match_table
        if table.has_snapshot and table.instruction_set.has_rule_passed(table, constraint, operand_list, keys):
            return True
        bits = 0
        arguments: list[Any] = []
        parsed: ParsedOperand
        for operand_index in constraint.operand_indices:
            argument = None
            for parsed in self.operands.get_operands():
                if parsed.operand_index == operand_index:
                    argument = table.get_argument(parsed.lookup_key, parsed.modifier_key)
                    bits |= parsed.encoded.get_bits(parsed.lookup_key)
            if argument is None and operand_index >= 0:
                bits |= operand_list.encoders[operand_index].operand.default or 0
            arguments.append(argument)
        try:
            constraint.rule.check(bits, *arguments)
        except Rejected as error:
            self.error_operand_index, self.error = self.operands.count, error
            return False
        return True
