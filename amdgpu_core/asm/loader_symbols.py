"""Checks the symbols that the loader treats specially, but that no kernel directive defined."""

from typing import cast
lazy import re

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.kernel_checks import EncodedKernel, KernelDefinition, report_kernel_diagnostic
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_FIELD_OFFSET
from amdgpu_core.objects.elf import model
from amdgpu_core.syntax.identifiers import AsmSymbol
from amdgpu_core.syntax.sources import encode_text


def check_absolute_objects(parser: AsmParser, symbols: list[AsmSymbol]) -> None:
    """Warn about each exported absolute object. Our linker rejects these, but another linker may be used."""
    for symbol in symbols:
        if symbol.is_absolute and symbol.visibility in (model.STV_DEFAULT, model.STV_PROTECTED):
            message = f"{symbol.name} is an exported @object with an absolute value, which crashes the loader"
            error = Rejected(message, "remove its .type, or make it local or .hidden", code="kernel-symbol")
            report_kernel_diagnostic(parser, error, _locate_symbol(parser, symbol))


def read_data_descriptors(parser: AsmParser, symbols: list[AsmSymbol]) -> list[EncodedKernel]:
    """Return a kernel for each label in `symbols`, whose bytes are a descriptor. Fixups must have been resolved."""
    labels = [symbol for symbol in symbols if symbol.section is not None]
    layout = parser.context.instruction_set and parser.context.instruction_set.descriptor
    if not labels or not layout or parser.context.code_object_version == 2:
        return []
    fixups = {(fixup.section, fixup.offset): fixup for fixup in parser.streamer.fixups if fixup.size == 8}
    kernels = []
    for symbol in labels:
        fixup = fixups.get((symbol.section, symbol.value + ENTRY_FIELD_OFFSET))
        source_range = fixup.source_range if fixup else _locate_symbol(parser, symbol)
        if not 0 <= symbol.value <= symbol.section.size - DESCRIPTOR_SIZE:
            message = (
                f"the {DESCRIPTOR_SIZE}-byte descriptor {symbol.name} at offset {symbol.value} is outside its section"
            )
            report_kernel_diagnostic(parser, Rejected(message, code="kernel-symbol"), source_range, True)
            continue
        descriptor = bytes(symbol.section.storage[symbol.value : symbol.value + DESCRIPTOR_SIZE])
        try:
            values = layout.decode(descriptor, parser.context.code_object_version)
        except Rejected as error:  # A plugin's layout may be unable to decode some descriptors.
            warning = Rejected(f"the descriptor {symbol.name} is not checked: {error.message}", code="kernel-symbol")
            report_kernel_diagnostic(parser, warning, source_range)
            continue
        kernel = KernelDefinition(_find_entry(parser, symbol, descriptor, fixup), symbol, layout, source_range, None)
        resources, target = layout.resources(descriptor), parser.context.get_target()
        kernels.append(EncodedKernel(kernel, resources, values, {}))
        wave_size = resources.wave_size
        if kernel.entry_symbol.section is not None and wave_size in target.wave_sizes and wave_size != target.wave_size:
            message = f"{symbol.name} selects wave{wave_size}, but the code is assembled for wave{target.wave_size}"
            hint = f"a descriptor written as data does not set the wave size; use .amdhsa_kernel or --wave {wave_size}"
            report_kernel_diagnostic(parser, Rejected(message, hint, code="kernel-wave"), source_range)
    return kernels


def _locate_symbol(parser: AsmParser, symbol: AsmSymbol) -> SourceRange:
    """Return the range of the symbol's `.size`, or of its first occurrence in the main file. Labels record none."""
    frame, name = parser.lexer.frame, encode_text(symbol.name)
    if symbol.source_range is not None:
        return cast("SourceRange", symbol.source_range)
    match = re.search(rb"(?<![\w.$])%s(?![\w.$])" % re.escape(name), frame.text)
    return SourceRange(frame, *match.span()) if match else parser.diagnostics.get_statement_range()


def _find_entry(parser: AsmParser, symbol: AsmSymbol, descriptor: bytes, fixup: Fixup | None) -> AsmSymbol:
    """Return the label that the descriptor's entry offset refers to, named for the kernel."""
    entry = AsmSymbol(symbol.name.removesuffix(".kd"))
    named_symbol = parser.context.identifiers.intern_bytes(encode_text(entry.name)).symbol
    value = fixup and parser.expression_parser.evaluator.evaluate_relocatable(fixup.expr)
    offset = symbol.value + int.from_bytes(
        descriptor[ENTRY_FIELD_OFFSET : ENTRY_FIELD_OFFSET + 8], "little", signed=True
    )
    if value and value.added_symbol is not None:
        # The relocation is relative to the subtracted label, or else to the field itself.
        origin = symbol.value + ENTRY_FIELD_OFFSET if value.subtracted_symbol is None else value.subtracted_symbol.value
        entry.section, offset = (
            value.added_symbol.section,
            value.added_symbol.value + value.constant + symbol.value - origin,
        )
    elif symbol.section.section.flags & model.SHF_EXECINSTR and offset != symbol.value:
        entry.section = symbol.section
    if entry.section is None or not 0 <= offset <= entry.section.size:
        # A literal distance to another section depends on the layout, so assume that it reaches the kernel's label.
        return named_symbol if named_symbol is not None and named_symbol.section is not None else AsmSymbol(entry.name)
    entry.is_defined, entry.value = True, offset
    if named_symbol is not None and (named_symbol.section, named_symbol.value) == (entry.section, entry.value):
        return named_symbol
    return entry
