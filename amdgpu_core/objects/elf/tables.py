"""Builds the string, symbol, relocation and hash tables. Compiler output has over 30 entries per kernel."""

from struct import Struct
from typing import Any, Final

from amdgpu_core.objects.elf.model import (
    SHN_LORESERVE,
    SHN_XINDEX,
    STB_LOCAL,
    STT_SECTION,
    ElfSymbol,
    Relocation,
    Section,
)
from amdgpu_core.support.native import Buffer, Chars, i64, store_word

SYMBOL = Struct("<IBBHQQ")
_ENTRY_SIZE: Final = 24


def build_string_table(names: list[str]) -> tuple[bytes, list[int]]:
    """Return the string table of `names`, and the offset of each name in it."""
    table = "\0".join(["", *names, ""]).encode("utf-8", "surrogateescape")
    name_offsets = []
    offset: i64 = 1
    name: str
    for name in names:
        name_offsets.append(offset if name else 0)
        offset += len(name if name.isascii() else name.encode("utf-8", "surrogateescape")) + 1
    return table, name_offsets


def list_symbol_names(symbols: list[ElfSymbol]) -> list[str]:
    symbol: ElfSymbol
    names = []
    for symbol in symbols:
        names.append("" if symbol.kind == STT_SECTION else symbol.name)
    return names


def sort_locals_first(symbols: list[ElfSymbol]) -> tuple[list[ElfSymbol], int]:
    """Return `symbols` with the local symbols first, as ELF requires, and the table index of the first non-local."""
    local_symbols: list[ElfSymbol] = []
    nonlocal_symbols: list[ElfSymbol] = []
    symbol: ElfSymbol
    for symbol in symbols:
        (local_symbols if symbol.binding == STB_LOCAL else nonlocal_symbols).append(symbol)
    return local_symbols + nonlocal_symbols, len(local_symbols) + 1


def build_symbol_table(
    symbols: list[ElfSymbol], name_offsets: list[int], section_addresses: dict[Section, tuple[int, int]]
) -> tuple[bytearray, dict[int, int]]:
    """Return the symbol table, and the section indices that overflow `st_shndx`, by symbol index.

    `section_addresses` maps each section to its output section index and its address.
    """
    table, extended_indices = bytearray(_ENTRY_SIZE * (len(symbols) + 1)), {}
    buffer: Buffer = table
    symbol_index: i64
    for symbol_index in range(len(symbols)):
        symbol: ElfSymbol = symbols[symbol_index]
        section: Any = symbol.section
        value: i64 = _convert_to_signed(symbol.value)
        section_index: i64
        if type(section) is int:
            section_index = section
        else:
            section_index, address = section_addresses[section]
            value += _convert_to_signed(address)
            if section_index >= SHN_LORESERVE:
                extended_indices[symbol_index + 1], section_index = section_index, SHN_XINDEX
        name_offset: i64 = name_offsets[symbol_index]
        offset: i64 = _ENTRY_SIZE * (symbol_index + 1)
        attributes: i64 = symbol.binding << 4 | symbol.kind | symbol.visibility << 8 | section_index << 16
        store_word(buffer, offset, name_offset | attributes << 32)
        store_word(buffer, offset + 8, value)
        store_word(buffer, offset + 16, _convert_to_signed(symbol.size))
    return table, extended_indices


def build_relocation_table(
    relocations: list[Relocation], symbol_indices: dict[ElfSymbol, int], entry_size: i64
) -> bytearray:
    """Return a REL table if `entry_size` is 16, and a RELA table if it is 24."""
    table = bytearray(entry_size * len(relocations))
    buffer: Buffer = table
    offset: i64 = 0
    kind: i64
    for field_offset, kind, symbol, addend in relocations:  # Indexing a tuple subclass is much slower.
        symbol_index: i64 = symbol_indices[symbol]
        store_word(buffer, offset, field_offset)
        store_word(buffer, offset + 8, symbol_index << 32 | kind)
        if entry_size > 16:
            store_word(buffer, offset + 16, addend)
        offset += entry_size
    return table


def _convert_to_signed(value: int) -> i64:
    return value - (value >> 63 << 64) if value >> 63 > 0 else value


def build_hash_table(strings: bytes, name_offsets: list[int]) -> list[int]:
    """Return the words of the System V hash table for the symbols whose names are at `name_offsets` in `strings`."""
    chars: Chars = strings
    symbol_count: i64 = len(name_offsets) + 1
    buckets, chains = [0] * symbol_count, [0] * symbol_count
    symbol_index: i64
    for symbol_index in range(1, symbol_count):
        offset: i64 = name_offsets[symbol_index - 1]
        hash_value: i64 = 0
        while chars[offset]:
            hash_value = (hash_value << 4) + chars[offset]
            hash_value = (hash_value ^ hash_value >> 24 & 0xF0) & 0x0FFFFFFF
            offset += 1
        chains[symbol_index], buckets[hash_value % symbol_count] = buckets[hash_value % symbol_count], symbol_index
    return [symbol_count, symbol_count, *buckets, *chains]
