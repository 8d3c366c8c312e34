"""Prints instructions as lines that are verified to assemble to the same bytes.

`scan_range` assigns each instruction a line template with placeholders for its registers and integers.
The first instruction of a pattern is reassembled; so are the others, unless the verifier proves the whole pattern. A
line that does not round-trip is replaced by a syntax variant that does, or by `.long`. In a command, the
patterns that earlier runs have verified come from the start-up cache.
"""

from _thread import _local
from typing import Any, Final, final

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.disasm.codec import LazyCodec
from amdgpu_core.disasm.effects import EffectTable
from amdgpu_core.disasm.line_templates import LineTemplates, TemplateInfo, create_text_buffer
from amdgpu_core.disasm.pattern_snapshot import PatternSnapshot
from amdgpu_core.disasm.pc_sequences import PcRelativeMatcher
from amdgpu_core.disasm.printer_cache import PrinterState, load_printer_state, merge_results
from amdgpu_core.disasm.symbolic_operands import SymbolicOperandCache
from amdgpu_core.disasm.verifier import RoundTripVerifier
from amdgpu_core.isa.targets import LLVM24
from amdgpu_core.mc.decoder import Decoder, DecoderEntry
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.mc.operand_decoder import OperandRange, fold_word, load_bounded_word
from amdgpu_core.mc.pattern_table import MAX_PATTERN_SIZE, InstructionPattern, PatternTable
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import i64, slice_bytes, store_dword

_MAX_CACHE_ENTRIES: Final = 200_000
_MAX_VERIFIED_INSTRUCTIONS: Final = 1 << 15
_SAMPLE_SIZE: Final = 16
_thread_local = _local()  # `threading.local`, without importing that module


@final
class InstructionPrinter:
    """For one instruction set. Not thread-safe."""

    options: AssemblerOptions
    is_llvm24: bool
    codec: LazyCodec
    stored_state: PrinterState
    pattern_snapshot: PatternSnapshot
    reserved_names: tuple[list[str], list[str]] | None
    pc_matcher: PcRelativeMatcher
    effects: EffectTable
    line_templates: LineTemplates
    symbolic_operands: SymbolicOperandCache
    pattern_table: PatternTable
    patterns_by_bytes: dict[bytes, InstructionPattern]
    """By the instruction that each was built from. This includes the patterns that `pattern_table` cannot match."""
    verified_template_ids: IntPairMap
    """By the encoding of an instruction that has been verified on its own."""
    scratch: SectionBuffer
    changed_offsets: list[int]
    """The offsets of the instructions with changed unowned bits in the most recently scanned range."""

    def __init__(self, options: AssemblerOptions) -> None:
        self.options, self.is_llvm24 = options, options.target is not None and options.target.has(LLVM24)
        self.codec, self.line_templates, self.pattern_table = LazyCodec(options), LineTemplates(), PatternTable()
        self.stored_state = state = load_printer_state(options, self.export_state)
        self.pattern_snapshot = PatternSnapshot(self.pattern_table, self.line_templates, state.patterns)
        self.reserved_names = state.reserved_names
        self.pc_matcher = PcRelativeMatcher(self.codec.get_decoder, state.sequences)
        self.effects = EffectTable(self.codec, self.line_templates, state.effects)
        self.symbolic_operands = SymbolicOperandCache(self.codec, self.line_templates)
        self.patterns_by_bytes, self.verified_template_ids, self.scratch = {}, IntPairMap(), create_text_buffer()
        self.changed_offsets = []

    def export_state(self) -> PrinterState:
        effects = merge_results(self.stored_state.effects, self.effects.export_effects())
        sequences = merge_results(self.stored_state.sequences, self.pc_matcher.export_sequences())
        return PrinterState(self.reserved_names, self.pattern_snapshot.export_patterns(), effects, sequences)

    def get_reserved_names(self) -> tuple[list[str], list[str]]:
        """Return the register names and prefixes, and the symbols that are defined before a source's first line."""
        if self.reserved_names is None:
            verifier: RoundTripVerifier = self.codec.get_verifier()
            self.reserved_names = verifier.list_register_names(), verifier.predefined_symbols
        return self.reserved_names

    def is_cache_full(self) -> bool:
        entry_count: i64 = len(self.patterns_by_bytes) + len(self.pc_matcher.cache) + len(self.effects.cache)
        return entry_count + self.codec.count_cache_entries() > _MAX_CACHE_ENTRIES or self.codec.is_stale()

    def scan_range(self, code: ScannedCode, start: i64, end: i64) -> list[int]:
        """Record the template IDs from `start` to `end`. Return the offsets of the PC-relative instructions."""
        pc_relative_offsets: list[int] = []
        self.changed_offsets = []
        end = min(end, code.size)
        offset: i64 = self.pattern_table.scan_range(code, max(start, 0) + 3 & ~3, end, pc_relative_offsets)
        while offset + 4 <= end:
            pattern: InstructionPattern | None = self.pattern_table.unverified_pattern
            if pattern is None:
                pattern = self.pattern_snapshot.find_pattern(code, offset, end)
            if pattern is None or (pattern.needs_verification and not self._verify_match(pattern, code, offset)):
                pattern = self._handle_cache_miss(code, offset, end)
            if pattern.is_pc_relative:
                pc_relative_offsets.append(offset)
            if pattern.has_changed_bits:
                self.changed_offsets.append(offset)
            store_dword(code.template_ids, offset, pattern.template_id)
            offset = self.pattern_table.scan_range(code, offset + pattern.size, end, pc_relative_offsets)
        return pc_relative_offsets

    def has_exact_match(self, code: ScannedCode, offsets: list[int]) -> bool:
        """Return whether one of a sample of the instructions at `offsets` has no changed bits for this printer."""
        decoder: Decoder = self.codec.get_decoder()
        offset: i64
        for offset in offsets[:: len(offsets) // _SAMPLE_SIZE + 1]:
            end: i64 = offset + code.get_instruction_size(offset)
            if decoder.find_nearest_entry(code.data, offset, end) is not None and not decoder.changed_bit_count:
                return True
        return False

    def _verify_match(self, pattern: InstructionPattern, code: ScannedCode, offset: i64) -> bool:
        """Return whether the line of `pattern` is valid for the instruction at `offset`, which matches it."""
        key0: i64 = fold_word(load_bounded_word(code.data, offset, offset + pattern.size))
        key1: i64 = fold_word(load_bounded_word(code.data, offset + 8, offset + pattern.size))
        verified_template_id: i64 = self.verified_template_ids.get_int(key0, key1)
        if verified_template_id == pattern.template_id:
            return True
        info: TemplateInfo = self.line_templates.get_info(pattern.template_id)
        encoding: bytes = slice_bytes(code.data, offset, offset + pattern.size)
        is_new: bool = not info.has_stored_encoding(encoding)
        is_valid: bool = not is_new or self._verify_template(pattern.template_id, code, offset, pattern.size)
        if is_valid:
            info.add_valid_encoding(encoding, is_new)
        if is_valid and verified_template_id < 0 and self.verified_template_ids.count < _MAX_VERIFIED_INSTRUCTIONS:
            self.verified_template_ids.put_int(key0, key1, pattern.template_id)
        return is_valid

    def _verify_template(self, template_id: i64, code: ScannedCode, offset: i64, size: i64) -> bool:
        """Return whether a template, formatted for the instruction at `offset`, assembles to that instruction."""
        self.scratch.size = 0
        self.line_templates.write_line(self.scratch, template_id, code, offset)
        return self.codec.get_verifier().verify_line(
            slice_bytes(self.scratch.buffer, 0, self.scratch.size), code.data, offset, size
        )

    def _handle_cache_miss(self, code: ScannedCode, offset: i64, end: i64) -> InstructionPattern:
        decoder: Decoder = self.codec.get_decoder()
        entry: DecoderEntry | None = decoder.find_nearest_entry(code.data, offset, end)
        size: i64 = decoder.size if entry is not None else decoder.get_invalid_instruction_size(code.data, offset, end)
        encoding: bytes = code.data[offset : offset + size]
        pattern: InstructionPattern | None = self.patterns_by_bytes.get(encoding)
        if pattern is None:
            pattern = self.patterns_by_bytes[encoding] = (
                self._build_invalid_pattern(encoding)
                if entry is None
                else self._build_verified_pattern(entry, code, offset, 0)
            )
        return pattern

    def _build_invalid_pattern(self, code: bytes) -> InstructionPattern:
        template_id: i64 = self.line_templates.add_template(len(code), [_format_long_directive(code, "")], [])
        return InstructionPattern(len(code), template_id, False)

    def _build_verified_pattern(
        self, entry: DecoderEntry, code: ScannedCode, offset: i64, constant_mask: i64
    ) -> InstructionPattern:
        """`entry` must be the decoder's most recent match. The operands in `constant_mask` get no placeholder."""
        decoder: Decoder = self.codec.get_decoder()
        pattern: InstructionPattern
        size: i64 = decoder.size
        has_changed_bits: bool = decoder.changed_bit_count != 0
        is_matchable: bool = decoder.examined_size == size <= MAX_PATTERN_SIZE
        operand_mask: i64 = decoder.get_variable_operand_mask(entry) & ~constant_mask if is_matchable else 0
        operand_ranges: list[OperandRange] = decoder.get_operand_ranges(entry, operand_mask)
        template_id: i64 = self.line_templates.add_template(
            size, decoder.split_text(entry, operand_mask, code.data, offset), operand_ranges
        )
        if not self._verify_template(template_id, code, offset, size):
            template_id = self.line_templates.add_template(
                size, [self._find_verified_text(code.data[offset : offset + size])], []
            )
            pattern = InstructionPattern(size, template_id, _is_pc_relative(decoder, entry))
            pattern.has_changed_bits = has_changed_bits
            return pattern
        unproven_mask: i64 = (
            self.codec.get_verifier().find_unproven_operands(entry.form.shape, operand_mask) if operand_mask else 0
        )
        if unproven_mask and not unproven_mask & ~decoder.get_immediate_operand_mask(entry):
            # A pattern for each immediate costs less than verifying each instruction.
            return self._build_verified_pattern(entry, code, offset, constant_mask | unproven_mask)
        info: TemplateInfo = self.line_templates.get_info(template_id)
        info.variable_mask = operand_mask
        pattern = InstructionPattern(size, template_id, _is_pc_relative(decoder, entry))
        # Whether changed bits select another form can depend on any operand.
        pattern.needs_verification = unproven_mask != 0 or has_changed_bits
        pattern.has_changed_bits = has_changed_bits
        if pattern.needs_verification:
            info.add_valid_encoding(code.data[offset : offset + size], True)
        if is_matchable:
            pattern.set_match_masks(
                operand_ranges,
                load_bounded_word(code.data, offset, offset + size),
                load_bounded_word(code.data, offset + 8, offset + size),
            )
            self.pattern_table.add_pattern(pattern)
        return pattern

    def _find_verified_text(self, code: bytes) -> bytes:
        """Return the first line that assembles to `code`, among all forms and mnemonic suffixes, or else `.long`."""
        decoder: Decoder = self.codec.get_decoder()
        skip_count: i64 = 0
        while True:
            entry: DecoderEntry | None = decoder.find_entry(code, 0, len(code), skip_count, True)
            if entry is None:
                nearest_instruction: MCInst | None = decoder.decode_instruction(code, 0)
                return _format_long_directive(
                    code, "" if nearest_instruction is None else nearest_instruction.format_text()
                )
            skip_count += 1
            if decoder.size == len(code):
                for line in _list_syntax_variants(entry, decoder.create_instruction(entry, code, 0).format_text()):
                    if self.codec.get_verifier().verify_line(line, code, 0, len(code)):
                        return line


def get_printer(options: AssemblerOptions) -> InstructionPrinter:
    """Return the current thread's printer. A full one is replaced, which bounds memory use."""
    printers, key = vars(_thread_local).setdefault("printers", {}), (get_registry(), options)
    printer: InstructionPrinter | None = printers.get(key)
    if printer is None or printer.is_cache_full():
        printer = printers[key] = InstructionPrinter(options)
    return printer


def get_printer_for_other_llvm(printer: InstructionPrinter) -> InstructionPrinter:
    """Return the printer for LLVM 24's encodings if `printer` is for LLVM 22's, and the reverse."""
    target: Any = printer.options.target
    return get_printer(printer.options._replace(target=target.select_encodings(is_llvm24=not printer.is_llvm24)))


def _is_pc_relative(decoder: Decoder, entry: DecoderEntry) -> bool:
    return entry.branch_operand_index >= 0 or decoder.uses_pc(entry)


def _format_long_directive(code: bytes, comment: str) -> bytes:
    dwords = ", ".join([f"0x{code[offset : offset + 4][::-1].hex()}" for offset in range(0, len(code), 4)])
    return f"\t.long {dwords}{' ; ' if comment else ''}{comment}\n".encode()


def _list_syntax_variants(entry: DecoderEntry, text: str) -> list[bytes]:
    """Return `text` as a line, first unchanged and then with each suffix of its variant."""
    form = entry.form
    names = [form.mnemonic + suffix for suffix in entry.suffixes if suffix]
    return [f"\t{text.replace(form.name, name, 1)}\n".encode() for name in [form.name, *names]]
