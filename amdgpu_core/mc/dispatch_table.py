"""Finds the formats that an instruction can have from its top bits, and loads only the opcode tables that use them."""

from typing import Any, Final, final

from amdgpu_core.isa.fields import Format
from amdgpu_core.isa.instruction_set import InstructionSet, SourcePath
from amdgpu_core.mc.match_table import extract_word
from amdgpu_core.mc.operand_decoder import DWORD_MASK
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import i64

DISPATCH_SHIFT: Final = 23
"""The right shift that reduces an instruction's first dword to its top bits."""
DISPATCH_SIZE: Final = 1 << 32 - DISPATCH_SHIFT


@final
class DecoderTable:
    """A format, with the variants that use it."""

    format: Any
    size: i64
    bits0: i64
    mask0: i64
    mask1: i64
    opcode_mask0: i64
    opcode_mask1: i64
    opcode_end: i64
    """The byte offset of the end of the last dword that contains opcode bits."""
    variants: list[Any]
    """Pairs of an opcode table and one of its variants."""
    entries_by_opcode: IntPairMap

    def __init__(self, instruction_format: Format) -> None:
        self.format, self.size = instruction_format, instruction_format.size
        self.bits0, self.mask0 = extract_word(instruction_format.bits, 0), extract_word(instruction_format.mask, 0)
        self.mask1 = extract_word(instruction_format.mask, 1)
        self.opcode_mask0, self.opcode_mask1 = (
            extract_word(instruction_format.opcode.mask, 0),
            extract_word(instruction_format.opcode.mask, 1),
        )
        self.opcode_end = (instruction_format.opcode.mask.bit_length() + 31) // 32 * 4
        self.variants = []
        self.entries_by_opcode = IntPairMap()


@final
class DispatchTable:
    """Only a loaded opcode table shows its formats. The start-up cache has those of the others; a miss loads them."""

    instruction_set: Any
    tables_by_format: dict[Format, DecoderTable]
    tables: list[DecoderTable]
    """The longest first, since a prefix of a long instruction may also be a valid short instruction."""
    candidates: list[list[DecoderTable] | None]
    """The formats for each value of the top bits, computed on first use."""
    unloaded_paths: dict[tuple[int, int], list[SourcePath]]
    """By the mask and value of a format's top bits, the opcode tables that use it and may not be loaded yet."""

    def __init__(self, instruction_set: InstructionSet) -> None:
        self.instruction_set, self.tables_by_format, self.tables = instruction_set, {}, []
        self.candidates = [None] * DISPATCH_SIZE
        values = get_registry().get_cached_values(instruction_set.target.name)
        key = ("formats", *instruction_set.target)
        if key not in values:
            values[key] = _index_table_paths(instruction_set)
        self.unloaded_paths = dict(values[key])

    def get_tables(self, word0: i64) -> list[DecoderTable]:
        """Return the formats of an instruction that starts with `word0`, in the order in which to try them."""
        top_bits: i64 = extract_top_bits(word0)
        candidates: list[DecoderTable] | None = self.candidates[top_bits]
        if candidates is None:
            candidates = self.candidates[top_bits] = self._find_tables(top_bits)
        return candidates

    def _find_tables(self, top_bits: i64) -> list[DecoderTable]:
        paths: list[SourcePath] = []
        mask: i64
        bits: i64
        for mask, bits in list(self.unloaded_paths):
            if top_bits & mask == bits:
                paths += self.unloaded_paths.pop((mask, bits))
        if paths:
            self._index_formats(self.instruction_set.load_tables(paths).values())
        candidates: list[DecoderTable] = []
        decoder_table: DecoderTable
        for decoder_table in self.tables:
            if not (top_bits ^ extract_top_bits(decoder_table.bits0)) & extract_top_bits(decoder_table.mask0):
                candidates.append(decoder_table)
        return candidates

    def _index_formats(self, opcode_tables: Any) -> None:
        """Rebuild `tables`, so that formats and variants are in declaration order, whatever the load order."""
        variants_by_format: dict[Format, list[Any]] = {}
        for opcode_table in opcode_tables:
            for variant in opcode_table.variants:
                variants_by_format.setdefault(variant.format, []).append((opcode_table, variant))
        self.tables = []
        for instruction_format, variants in variants_by_format.items():
            decoder_table: DecoderTable | None = self.tables_by_format.get(instruction_format)
            if decoder_table is None:
                decoder_table = self.tables_by_format[instruction_format] = DecoderTable(instruction_format)
            decoder_table.variants = variants
            self.tables.append(decoder_table)
        self.tables.sort(key=_get_table_sort_key)


def extract_top_bits(word0: i64) -> i64:
    return (word0 & DWORD_MASK) >> DISPATCH_SHIFT


def _index_table_paths(instruction_set: InstructionSet) -> dict[tuple[int, int], list[SourcePath]]:
    paths: dict[tuple[int, int], list[SourcePath]] = {}
    for path, opcode_table in instruction_set.load_tables(None).items():
        for variant in opcode_table.variants:
            mask: i64 = extract_top_bits(extract_word(variant.format.mask, 0))
            key = mask, extract_top_bits(extract_word(variant.format.bits, 0)) & mask
            if path not in paths.setdefault(key, []):
                paths[key].append(path)
    return paths


def _get_table_sort_key(table: Any) -> int:
    return -int(table.size)
