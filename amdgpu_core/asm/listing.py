"""The listing: the source after macros and conditionals, with each instruction's encoding, as llvm-mc prints it."""

from amdgpu_core.asm.fixups import is_pc_relative
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.syntax.sources import decode_text

_BYTES_PER_LINE = 32


def format_listing(parser: AsmParser, show_encodings: bool = True, is_plain_source: bool = False) -> str:
    """Format the source map of `parser`, which must have been recorded. Statements with errors are omitted.

    With `is_plain_source`, what LLVM would read differently is written as its value.
    """
    relocation_sites = {
        (buffer, relocation.offset)
        for buffer in parser.streamer.sections.values()
        for relocation in buffer.section.relocations
    }
    text_cache: dict[tuple[object, bytes], str] = {}
    annotator = parser.kernel_blocks and parser.kernel_blocks.annotations.create_annotator()
    constant_operands = _find_constant_operands(parser) if is_plain_source else {}
    lines = []
    for entry in parser.streamer.source_map or ():
        if entry.form is None:
            source_text = _get_source_text(entry)
            if is_plain_source and source_text.lower().startswith(".incbin"):
                lines += _format_data(_get_bytes(entry))
                continue
            source_text = annotator.format_statement(entry, source_text) if annotator else source_text
            lines.append(source_text if source_text.endswith(":") else f"\t{source_text}")
            continue
        code = _get_bytes(entry)
        if entry.fixups:
            resolved = constant_operands.get((entry.section, entry.offset), ())
            operand_texts = {key: value for key, value in entry.operand_texts.items() if key not in resolved}
            if annotator:
                operand_texts = {key: annotator.substitute_constants(value) for key, value in operand_texts.items()}
            text = _format_instruction(entry, code, operand_texts)
        elif (text := text_cache.get((entry.form, code), "")) == "":
            text = text_cache[entry.form, code] = _format_instruction(entry, code, None)
        base_size = entry.form.format.size
        is_relocated = entry.fixups and (entry.section, entry.offset + base_size) in relocation_sites
        if is_plain_source and not entry.fixups and entry.form.get_changed_bits(int.from_bytes(code, "little")):
            text = f"{_format_data(code)[0].lstrip()} ; {text}"
        line = format_instruction_line(
            text, code if show_encodings else None, entry.size - base_size if is_relocated else 0
        )
        comment = "; inserted" if entry.is_inserted else annotator and annotator.format_comment(_get_source_text(entry))
        lines.append(f"{line:<48} {comment}" if comment else line)
    return "".join(f"{row}\n" for row in lines)


def format_instruction_line(text: str, code: bytes | None, relocated_size: int = 0) -> str:
    """Append the encoding `code` to `text`. As in LLVM, the last `relocated_size` bytes are printed as `A`."""
    if code is None:
        return f"\t{text}"
    byte_list = "0x" + code[: len(code) - relocated_size].hex(",").replace(",", ",0x") + ",A" * relocated_size
    return f"\t{text:<39} ; encoding: [{byte_list}]"


def _get_source_text(entry: SourceMapEntry) -> str:
    return decode_text(entry.frame.text[entry.start : entry.end])


def _find_constant_operands(parser: AsmParser) -> dict[tuple[object, int], list[object]]:
    """Return the forward references to constants that LLVM would reject or relocate, by section and offset."""
    operands: dict[tuple[object, int], list[object]] = {}
    for fixup in parser.streamer.fixups:
        if fixup.encoder is not None and (not fixup.size or is_pc_relative(fixup.expr)):
            value = parser.expression_parser.evaluator.evaluate_relocatable(fixup.expr)
            if value is not None and value.is_absolute() and not value.specifier:
                operands.setdefault((fixup.section, fixup.instruction_start), []).append(fixup.encoder.operand)
    return operands


def _get_bytes(entry: SourceMapEntry) -> bytes:
    return bytes(entry.section.storage[entry.offset : entry.offset + entry.size])


def _format_data(data: bytes) -> list[str]:
    rows = (data[start : start + _BYTES_PER_LINE] for start in range(0, len(data), _BYTES_PER_LINE))
    return ["\t.byte 0x" + row.hex(",").replace(",", ",0x") for row in rows]


def _format_instruction(entry: SourceMapEntry, code: bytes, operand_texts: dict[object, str] | None) -> str:
    bits = int.from_bytes(code, "little")
    try:
        size, _ = entry.form.sizes(bits)
        return str(entry.form.text(bits & (1 << 8 * size) - 1, bits >> 8 * size, operand_texts))
    except Rejected:  # A field has a value for which the form has no symbolic name.
        return _get_source_text(entry)
