"""Caches parsed operands by their source text, such as `vcc`, `-v1`, `v[base+4]` or `vmcnt(0) lgkmcnt(0)`.

A text is stored as a chain of chunks of up to 16 bytes. A chunk ends with its first whitespace or comma, which bit
operations on two words find without a branch that the processor could mispredict. Most operands are one chunk.

An assignment expires every operand that uses a symbol. A range at a constant offset from one symbol, as generators and
macros write most registers, is then recomputed from that base symbol instead of being parsed again.
"""

from typing import Final, final

from amdgpu_core.mc.operand_interner import TAG_MASK, TAG_PAIR, TAG_REGISTER, get_first_register, move_registers
from amdgpu_core.mc.parsed_operand import ParsedOperand
from amdgpu_core.support.hash_map import HASH_MULTIPLIER
from amdgpu_core.support.native import Borrowed, Chars, Words, as_words, has_bytes_at, i64, load_word, wrap_i64
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, Lexer

_CHUNK_SIZE: Final = 16
_MAX_TEXT_LENGTH: Final = 8 * _CHUNK_SIZE
_MIN_BUCKET_COUNT: Final = 512
_MAX_BUCKET_COUNT: Final = 8192
_SOURCE_BYTES_PER_BUCKET: Final = 256
_PROBE_COUNT: Final = 4
_MAX_INSERTION_CREDIT: Final = 256
_EXPIRY_PENALTY: Final = 8
_BYTE_LOW_BITS: Final = 0x0101010101010101
_BYTE_HIGH_BITS: Final = ~(0x7F * _BYTE_LOW_BITS)
_COMMA_BYTES: Final = ord(",") * _BYTE_LOW_BITS
_FIRST_GRAPHIC_BYTES: Final = ord("!") * _BYTE_LOW_BITS
_NO_EXPIRY: Final = 1 << 62

# The words of a bucket, which fill one cache line. The last four apply only to the last chunk of an operand.
_PREVIOUS_SERIAL, _LOW, _HIGH, _SERIAL, _EXPIRY_EPOCH, _KEY, _MODIFIER_KEY, _FLAGS = range(8)
_BUCKET_WORDS: Final = 8

_IS_REGISTER: Final = 1
_IS_IDENTIFIER: Final = 2
_HAS_BASE_SYMBOL: Final = 4
_NEEDS_NAME_OR_END: Final = 8
_NEEDS_END: Final = 16
"""A text with a `_NEEDS_*` flag is a whole operand only before an identifier, or the end of the statement."""


def _find_delimiters(word: i64) -> i64:
    """Return a mask whose lowest set bit is bit 7 of the first comma, space or control byte in `word`, or 0."""
    commas: i64 = word ^ _COMMA_BYTES
    return (word - _FIRST_GRAPHIC_BYTES & ~word | commas - _BYTE_LOW_BITS & ~commas) & _BYTE_HIGH_BITS


def _skip_constant_terms(chars: Chars, position: i64) -> i64:
    """Return the end of the terms at `position` that add a constant to a preceding symbol, as `+2*4-1` does."""
    if chars[position] == ord("+") or chars[position] == ord("-"):
        while ord("0") <= chars[position] <= ord("9") or chars[position] in (ord("+"), ord("-"), ord("*")):
            position += 1
    return position


@final
class OperandTextCache:
    """A hash table of fixed size, which fits in the CPU's cache.

    A chunk is in one of the `_PROBE_COUNT` buckets from its home bucket on, and evicts another if all are in use.
    """

    lexer: Lexer
    table: Words
    """A bucket's key is the serial number of the previous chunk and two words of text.

    Its operand is valid while `IdentifierTable.value_epoch` is below its `_EXPIRY_EPOCH` word.
    """
    storage: bytearray
    identifiers: list[Identifier | None]
    """By bucket: the operand's identifier, or that of its base symbol."""
    base_offsets: list[int]
    """By bucket: the index of the first register, minus the value of the base symbol."""
    tracks_base_symbols: bool
    """False for a source with named registers, whose resolver must record every numbered range."""
    bucket_mask: i64
    last_serial: i64
    insertion_credit: i64
    """Rises with each miss, and falls with each expiry. While it is negative, symbols change so often that few entries
    that use them would be hit, so those are not inserted, and register ranges are not looked up."""
    last_value_epoch: i64
    # The results of `_read_chunk`:
    low: i64
    high: i64
    end: i64

    def __init__(self, lexer: Lexer) -> None:
        self.lexer = lexer
        bucket_count: i64 = _MIN_BUCKET_COUNT
        while bucket_count < min(lexer.end // _SOURCE_BYTES_PER_BUCKET, _MAX_BUCKET_COUNT):
            bucket_count *= 2
        self.bucket_mask, self.insertion_credit = bucket_count - 1, _MAX_INSERTION_CREDIT
        bucket_count += _PROBE_COUNT - 1
        self.storage = bytearray(8 * _BUCKET_WORDS * bucket_count)
        self.table = as_words(self.storage)
        self.identifiers, self.base_offsets = [None] * bucket_count, [0] * bucket_count
        self.tracks_base_symbols = True
        self.last_serial = self.last_value_epoch = self.low = self.high = self.end = 0

    def lookup_operand(self, parsed: ParsedOperand) -> bool:
        """If the text at `parsed.start` is cached, fill in `parsed`, advance the lexer and return True."""
        if self.insertion_credit < 0 and self.lexer.chars[parsed.start + 1] == ord("["):
            return False
        table: Words = self.table
        previous_serial: i64 = -self.lexer.identifiers.syntax_epoch
        home: i64 = -1
        self.end = parsed.start
        while self.end + _CHUNK_SIZE <= self.lexer.end:
            home = self._read_chunk(home)
            bucket: i64 = self._find_bucket(home, previous_serial)
            if bucket < 0:
                break
            flags: i64 = table[bucket + _FLAGS]
            if (
                self.lexer.identifiers.value_epoch < table[bucket + _EXPIRY_EPOCH]
                or (flags & _HAS_BASE_SYMBOL and self._refresh_range(bucket))
            ) and (flags < _NEEDS_NAME_OR_END or self._has_valid_terminator(flags)):
                self.lexer.position = parsed.end = self.end - 1
                parsed.key, parsed.modifier_key, parsed.is_register = (
                    table[bucket + _KEY],
                    table[bucket + _MODIFIER_KEY],
                    flags & _IS_REGISTER != 0,
                )
                parsed.identifier = parsed.expr = None
                if flags & _IS_IDENTIFIER:
                    identifier: Borrowed[Identifier | None] = self.identifiers[bucket // _BUCKET_WORDS]
                    assert identifier is not None
                    parsed.identifier, parsed.word_key = identifier, identifier.word_key
                return True
            previous_serial = table[bucket + _SERIAL]
        return False

    def insert_operand(self, parsed: ParsedOperand, uses_symbols: bool) -> None:
        """Cache `parsed`, which must not depend on its location. With `uses_symbols`, any assignment expires it."""
        if not self._update_insertion_credit() and uses_symbols:
            return
        delimiter: i64 = self.lexer.chars[parsed.end]
        if delimiter > ord(" ") and delimiter != ord(","):
            return
        if parsed.end - parsed.start > _MAX_TEXT_LENGTH or parsed.end + _CHUNK_SIZE > self.lexer.end:
            return
        flags: i64 = _IS_REGISTER if parsed.is_register else 0
        if parsed.identifier is not None and (parsed.modifier_key or not parsed.is_register):
            identifier: Identifier = parsed.identifier
            if identifier.symbol is None and not identifier.word_key:
                return  # It may become a label, and defining a label does not advance `value_epoch`.
            flags |= _IS_IDENTIFIER
        # An operator after whitespace continues an expression. A call after whitespace or a comma continues a call.
        if parsed.key & TAG_MASK == TAG_PAIR and self.lexer.chars[parsed.end - 1] == ord(")"):
            if delimiter == ord(","):
                return
            flags |= _NEEDS_END if delimiter != END_OF_STATEMENT else 0
        elif delimiter != END_OF_STATEMENT and delimiter != ord(",") and parsed.key & TAG_MASK != TAG_REGISTER:
            flags |= _NEEDS_NAME_OR_END
        bucket: i64 = self._insert_chunks(parsed.start, parsed.end)
        if uses_symbols and self.tracks_base_symbols and self._store_base_symbol(parsed, bucket):
            flags |= _HAS_BASE_SYMBOL
        self.table[bucket + _EXPIRY_EPOCH] = self.lexer.identifiers.value_epoch + 1 if uses_symbols else _NO_EXPIRY
        self.table[bucket + _KEY], self.table[bucket + _MODIFIER_KEY], self.table[bucket + _FLAGS] = (
            parsed.key,
            parsed.modifier_key,
            flags,
        )
        if flags & _IS_IDENTIFIER:
            self.identifiers[bucket // _BUCKET_WORDS] = parsed.identifier

    def _store_base_symbol(self, parsed: ParsedOperand, bucket: i64) -> bool:
        """Return whether `parsed` is a range such as `v[base+4:base+4+1]`, and if so, record its base symbol."""
        chars: Chars = self.lexer.chars
        if parsed.key & TAG_MASK != TAG_REGISTER or chars[parsed.end - 1] != ord("]"):
            return False
        start: i64 = self.lexer.find_identifier_end(parsed.start) + 1
        if chars[start - 1] != ord("[") or not self.lexer.is_identifier_start(chars[start]):
            return False
        length: i64 = self.lexer.find_identifier_end(start) - start
        base: Identifier = self.lexer.identifiers.intern_slice(chars, start, length)
        position: i64 = _skip_constant_terms(chars, start + length)
        if chars[position] == ord(":") and self.lexer.find_identifier_end(position + 1) == position + 1 + length:
            if not has_bytes_at(chars, position + 1, base.raw_text, length):
                return False
            position = _skip_constant_terms(chars, position + 1 + length)
        if position != parsed.end - 1 or base.symbol is None:
            return False
        self.identifiers[bucket // _BUCKET_WORDS] = base
        self.base_offsets[bucket // _BUCKET_WORDS] = wrap_i64(get_first_register(parsed.key) - base.symbol.value)
        return True

    def _refresh_range(self, bucket: i64) -> bool:
        """Recompute an expired range from its base symbol. Return False if it has to be parsed."""
        base: Borrowed[Identifier | None] = self.identifiers[bucket // _BUCKET_WORDS]
        assert base is not None
        symbol: Borrowed[AsmSymbol | None] = base.symbol
        if symbol is None or not symbol.is_absolute or symbol.is_float or base.is_register_counter:
            return False
        offset: i64 = self.base_offsets[bucket // _BUCKET_WORDS]
        key: i64 = move_registers(self.table[bucket + _KEY], wrap_i64(symbol.value + offset))
        if key:
            self.table[bucket + _KEY], self.table[bucket + _EXPIRY_EPOCH] = key, self.lexer.identifiers.value_epoch + 1
        return key != 0

    def _update_insertion_credit(self) -> bool:
        """Count a miss, and return whether to insert an operand that uses symbols."""
        if self.last_value_epoch != self.lexer.identifiers.value_epoch:
            self.last_value_epoch = self.lexer.identifiers.value_epoch
            self.insertion_credit = max(self.insertion_credit - _EXPIRY_PENALTY, -2 * _EXPIRY_PENALTY)
        self.insertion_credit = min(self.insertion_credit + 1, _MAX_INSERTION_CREDIT)
        return self.insertion_credit >= 0

    def _insert_chunks(self, start: i64, end: i64) -> i64:
        """Insert the chunks of the text from `start` to `end`, and return the bucket of the last."""
        table: Words = self.table
        previous_serial: i64 = -self.lexer.identifiers.syntax_epoch
        home: i64 = -1
        self.end = start
        while True:
            home = self._read_chunk(home)
            bucket: i64 = self._find_bucket(home, previous_serial)
            if bucket < 0:
                bucket = ~bucket
                self.last_serial += 1
                table[bucket + _PREVIOUS_SERIAL], table[bucket + _LOW], table[bucket + _HIGH] = (
                    previous_serial,
                    self.low,
                    self.high,
                )
                table[bucket + _SERIAL] = self.last_serial
                table[bucket + _EXPIRY_EPOCH] = table[bucket + _FLAGS] = 0
            if self.end > end:
                return bucket
            previous_serial = table[bucket + _SERIAL]

    def _find_bucket(self, home: i64, previous_serial: i64) -> i64:
        """Return the bucket of the last chunk read or, if it has none, the complement of the bucket to store it in."""
        bucket: i64
        for bucket in range(home, home + _PROBE_COUNT * _BUCKET_WORDS, _BUCKET_WORDS):
            if self._matches_bucket(bucket, previous_serial):
                return bucket
            if not self.table[bucket + _SERIAL]:
                return ~bucket
        return ~(home + (self.last_serial & _PROBE_COUNT - 1) * _BUCKET_WORDS)

    def _read_chunk(self, previous_home: i64) -> i64:
        """Read the chunk at `self.end` into `low` and `high`, advance `end`, and return the chunk's home bucket.

        A bucket is identified by the index of its first word in `table`. The home depends on the text alone, so the
        processor can load the buckets of consecutive chunks in parallel.
        """
        low: i64 = load_word(self.lexer.chars, self.end)
        high: i64 = load_word(self.lexer.chars, self.end + 8)
        low_delimiters: i64 = _find_delimiters(low)
        high_delimiters: i64 = _find_delimiters(high)
        uses_high_word: i64 = low_delimiters == 0
        low_mask: i64 = low_delimiters ^ low_delimiters - 1
        high_mask: i64 = (high_delimiters ^ high_delimiters - 1) & -uses_high_word
        self.low, self.high = wrap_i64(low & low_mask), wrap_i64(high & high_mask)
        self.end += ((low_mask & _BYTE_LOW_BITS) + (high_mask & _BYTE_LOW_BITS)) * _BYTE_LOW_BITS >> 56 & 0xFF
        return _BUCKET_WORDS * (
            (self.low + 3 * self.high + previous_home * HASH_MULTIPLIER) * HASH_MULTIPLIER >> 51 & self.bucket_mask
        )

    def _matches_bucket(self, bucket: i64, previous_serial: i64) -> bool:
        table: Words = self.table
        return (
            table[bucket + _LOW] ^ self.low
            | table[bucket + _HIGH] ^ self.high
            | table[bucket + _PREVIOUS_SERIAL] ^ previous_serial
        ) == 0

    def _has_valid_terminator(self, flags: i64) -> bool:
        """Return whether the text after the last chunk ends the operand, as `flags` require."""
        position: i64 = self.end
        while self.lexer.chars[position] == ord(" "):
            position += 1
        char: i64 = self.lexer.chars[position]
        if (
            char == END_OF_STATEMENT
            or char == ord(";")
            or (char == ord("/") and self.lexer.chars[position + 1] == char)
        ):
            return True
        return flags < _NEEDS_END and self.lexer.is_identifier_start(char)
