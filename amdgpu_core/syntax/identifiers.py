"""Interned identifiers, which are looked up in the source text without a copy, and their symbols."""

from typing import Any, Final, final

from amdgpu_core.support.hash_map import HASH_MULTIPLIER
from amdgpu_core.support.native import (
    Borrowed,
    Chars,
    has_bytes_at,
    i64,
    load_dword,
    load_word,
    no_gc,
    slice_bytes,
    wrap_i64,
)

NO_BINDING: Final = -1
_INITIAL_BUCKET_BITS: Final = 10
_RECENT_BITS: Final = 9
_DIGEST_BITS: Final = 63
_DIGEST_MASK: Final = (1 << _DIGEST_BITS) - 1
_MAX_REGISTER_NAME_LENGTH: Final = len("v999")
_MAX_REUSED_IDENTIFIERS: Final = 8192
_MAX_IDLE_TABLES: Final = 4
_MAX_EXACT_HASH_LENGTH: Final = 24
"""Up to this length, identifiers are equal if their `length`, `first_word`, `last_word` and `digest` are equal."""


@final
class AsmSymbol:
    """One definition of a symbol. Reassignment creates a new `AsmSymbol` if an `Expr` still refers to the old one."""

    name: str
    is_temporary: bool
    """Whether the symbol is omitted from the symbol table unless it is global."""
    is_omitted: bool
    """Whether the symbol is omitted from the symbol table unless a relocation needs it, as predefined symbols are."""
    is_defined: bool
    is_absolute: bool
    """Whether `value` is a constant, not a section offset."""
    is_float: bool
    """Whether `value` holds the bits of a floating-point literal."""
    value: i64
    section: Any
    """For a label, the section that `value` is an offset into."""
    special_section: i64
    """For a common or LDS symbol, the `SHN_*` section index. `value` is then the alignment."""
    expr: Any
    """The assigned `Expr`, if it could not be evaluated at the assignment."""
    is_immutable: bool
    """Whether reassignment is an error."""
    is_referenced: bool
    binding: i64
    kind: i64
    visibility: i64
    size: Any
    source_range: Any
    """The definition or declaration, recorded only if a later diagnostic may need it."""
    elf_symbol: Any
    """The ELF symbol, or None until the symbol table is built."""
    resolved_value: Any
    """The cached value of `expr`, valid while `resolved_epoch` equals `ExprEvaluator.epoch`."""
    resolved_epoch: i64

    def __init__(self, name: str) -> None:
        self.name, self.is_temporary = name, name.startswith(".L")
        self.is_omitted = self.is_defined = self.is_absolute = self.is_float = False
        self.is_immutable = self.is_referenced = False
        self.value = self.special_section = self.kind = self.visibility = self.resolved_epoch = 0
        self.binding = NO_BINDING
        self.section = self.expr = self.size = self.source_range = self.elf_symbol = self.resolved_value = None


@final
@no_gc
class Identifier:
    """An interned identifier, which caches the result of each lookup that the assembler performs on it."""

    # The fields that every lookup reads come first, so that they share a cache line.
    length: i64
    digest: i64
    last_word: i64
    first_word: i64
    next: Identifier | None
    first_char: i64
    macro: Any
    match_table: Any
    """The match table for which the fields from `match_entry` to `input_modifier` are valid."""
    match_entry: Any
    """For a mnemonic that has been looked up, its first `MatchEntry`."""
    pair_entries: dict[str, Any] | None
    """For the first mnemonic of a dual-issue pair, the first `MatchEntry` by second mnemonic."""
    register_key: i64
    register_file_index: i64
    word_key: i64
    input_modifier: i64
    symbol: AsmSymbol | None
    is_register_name: bool
    """Whether a kernel block or a directive such as `.vreg` has bound it to registers."""
    named_range_key: i64
    """For a register name, the key of all its registers, or 0 if only the RegisterResolver knows that."""
    text: str
    raw_text: bytes
    directive_handler: Any
    integer_size: i64
    """For a directive such as `.long`, the size of its operands. It is 0 for any other identifier."""
    block_kind: i64
    """The `BLOCK_*` constant of a block directive, 0 for any other identifier, or -1 before the first lookup."""
    is_control_directive: bool
    """Whether this is a directive that changes the input stream."""
    is_register_counter: bool
    """Whether the symbol is a register counter, such as `.amdgcn.next_free_vgpr`."""

    def __init__(self, raw_text: bytes) -> None:
        self.text = raw_text.decode("utf-8", "surrogateescape")
        self.raw_text = raw_text
        self.length = len(raw_text)
        chars: Chars = raw_text
        self.first_char = chars[0] if raw_text else 0
        self.next = self.symbol = self.macro = self.directive_handler = None
        self.match_table = self.match_entry = self.pair_entries = None
        self.is_control_directive = self.is_register_counter = self.is_register_name = False
        self.digest = self.first_word = self.last_word = self.named_range_key = self.integer_size = 0
        self.register_key = self.register_file_index = self.word_key = self.input_modifier = 0
        self.block_kind = -1

    def matches_slice(
        self, chars: Chars, start: i64, length: i64, digest: i64, first_word: i64, last_word: i64
    ) -> bool:
        """Return whether this is the text of `length` bytes at `start`, from which the other arguments derive."""
        mismatch: i64 = self.digest ^ digest | self.first_word ^ first_word | self.last_word ^ last_word
        return (mismatch | self.length ^ length) == 0 and (
            length <= _MAX_EXACT_HASH_LENGTH or has_bytes_at(chars, start, self.raw_text, length)
        )


@final
class IdentifierTable:
    """A chained hash table of identifiers."""

    buckets: list[Identifier | None]
    recent: list[Identifier | None]
    """A direct-mapped cache of `buckets`, which outgrows the CPU's cache when a source has many labels."""
    bucket_shift: i64
    """The right shift that reduces a digest to a bucket index."""
    identifiers: list[Identifier]
    symbol_identifiers: list[Identifier]
    """The identifiers that have a symbol, in order of first occurrence."""
    macro_identifiers: dict[Identifier, None]
    """The identifiers that have or had a macro, in order of first definition."""
    syntax_epoch: i64
    """Incremented to invalidate cached operands that use no symbol, as when a new symbol shadows a keyword."""
    value_epoch: i64
    """Incremented whenever the value of an absolute symbol changes."""
    shadowed_prefix_mask: i64
    """Bit `c & 31` is set if a symbol's name is the character `c` followed by digits, and may shadow a register."""

    def __init__(self) -> None:
        self.buckets = [None] * (1 << _INITIAL_BUCKET_BITS)
        self.recent = [None] * (1 << _RECENT_BITS)
        self.bucket_shift = _DIGEST_BITS - _INITIAL_BUCKET_BITS
        self.identifiers = []
        self.symbol_identifiers, self.macro_identifiers = [], {}
        self.shadowed_prefix_mask = self.syntax_epoch = self.value_epoch = 0

    def clear_definitions(self) -> None:
        """Remove every symbol and macro, and keep the identifiers with the lookups that depend only on their text."""
        identifier: Identifier
        for identifier in self.symbol_identifiers:
            identifier.symbol, identifier.is_register_counter = None, False
        for identifier in self.macro_identifiers:
            identifier.macro = None
        self.symbol_identifiers, self.macro_identifiers = [], {}
        self.shadowed_prefix_mask = 0

    def intern_slice(self, chars: Chars, start: i64, length: i64) -> Identifier:
        first_word: i64 = 0
        middle_word: i64 = 0
        last_word: i64 = 0
        offset: i64
        if length < 4:
            for offset in range(start, start + length):
                last_word = last_word << 8 | chars[offset]
        elif length < 8:
            first_word, last_word = load_dword(chars, start), load_dword(chars, start + length - 4)
        else:
            first_word, last_word = load_word(chars, start), load_word(chars, start + length - 8)
            middle_word = load_word(chars, start + (min(length, _MAX_EXACT_HASH_LENGTH) - 8 >> 1))
            offset = start + 16
            while offset + 8 < start + length:
                middle_word = wrap_i64((middle_word ^ middle_word >> 32) * HASH_MULTIPLIER + load_word(chars, offset))
                offset += 8
        digest: i64 = wrap_i64(
            ((first_word * HASH_MULTIPLIER + middle_word) * HASH_MULTIPLIER + last_word) * HASH_MULTIPLIER
        )
        recent_index: i64 = digest >> 64 - _RECENT_BITS & (1 << _RECENT_BITS) - 1
        identifier: Borrowed[Identifier | None] = self.recent[recent_index]
        if identifier is not None and identifier.matches_slice(chars, start, length, digest, first_word, last_word):
            return identifier
        identifier = self.buckets[self._get_bucket_index(digest)]
        while identifier is not None:
            if identifier.matches_slice(chars, start, length, digest, first_word, last_word):
                self.recent[recent_index] = identifier
                return identifier
            identifier = identifier.next
        return self._add_identifier(slice_bytes(chars, start, start + length), digest, first_word, last_word)

    def intern_bytes(self, raw_text: bytes) -> Identifier:
        return self.intern_slice(raw_text, 0, len(raw_text))

    def get_or_create_symbol(self, identifier: Identifier) -> AsmSymbol:
        if identifier.symbol is None:
            identifier.symbol = AsmSymbol(identifier.text)
            self.symbol_identifiers.append(identifier)
            if identifier.length <= _MAX_REGISTER_NAME_LENGTH and identifier.raw_text[1:].isdigit():
                bit: i64 = 1
                self.shadowed_prefix_mask |= bit << (identifier.first_char & 31)
            if identifier.word_key or identifier.register_key > 0:
                self.syntax_epoch += 1
        return identifier.symbol

    def _get_bucket_index(self, digest: i64) -> i64:
        return (digest >> 1 & _DIGEST_MASK) >> self.bucket_shift

    def _add_identifier(self, raw_text: bytes, digest: i64, first_word: i64, last_word: i64) -> Identifier:
        identifier: Identifier = Identifier(raw_text)
        identifier.digest, identifier.first_word, identifier.last_word = digest, first_word, last_word
        self.identifiers.append(identifier)
        if 2 * len(self.identifiers) > len(self.buckets):
            self.buckets = [None] * (4 * len(self.buckets))
            self.bucket_shift -= 2
            existing: Identifier
            for existing in self.identifiers:
                self._append_to_bucket(existing)
        else:
            self._append_to_bucket(identifier)
        return identifier

    def _append_to_bucket(self, identifier: Identifier) -> None:
        """Insert `identifier` at the tail: the earliest identifiers, such as mnemonics, are looked up most often."""
        identifier.next = None
        tail: Borrowed[Identifier | None] = self.buckets[self._get_bucket_index(identifier.digest)]
        if tail is None:
            self.buckets[self._get_bucket_index(identifier.digest)] = identifier
            return
        while tail.next is not None:
            tail = tail.next
        tail.next = identifier


_idle_tables: list[IdentifierTable] = []
"""The tables of finished assemblies. Kernels share most identifiers, so reuse saves creating and looking them up."""


def acquire_identifier_table() -> IdentifierTable:
    """Return a table without symbols or macros, which nothing else uses."""
    try:
        return _idle_tables.pop()
    except IndexError:
        return IdentifierTable()


def release_identifier_table(table: IdentifierTable) -> None:
    """Offer `table` for reuse. Its identifiers must have no register names or custom directive handlers."""
    if len(table.identifiers) <= _MAX_REUSED_IDENTIFIERS and len(_idle_tables) < _MAX_IDLE_TABLES:
        table.clear_definitions()
        _idle_tables.append(table)
