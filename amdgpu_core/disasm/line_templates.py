"""Line templates with a placeholder for each variable operand, and the loop that formats instructions from them."""

from typing import Any, Final, final

from amdgpu_core.asm.sections import OutputSizeLimit, SectionBuffer
from amdgpu_core.mc.operand_decoder import DWORD_MASK, DecodedOperand, DecodedOperandCache, OperandRange
from amdgpu_core.mc.scanned_code import TEMPLATE_SIZE_BITS, TEMPLATE_SIZE_MASK, ScannedCode
from amdgpu_core.support.limits import LimitExceededError
from amdgpu_core.support.native import Buffer, Chars, copy_bytes, has_bytes_at, i64, load_dword, no_gc, store_dword

_MAX_TEXT_SIZE: Final = 0xFFFFFFFF
_MAX_ENCODING_COUNT: Final = 2048
"""The limit on the verified encodings that are stored for one template."""
_STRIDE: Final = 32
"""Text is copied in blocks of this size, which compiles to inline moves. Later text overwrites the excess."""
_CELL_SIZE: Final = 16
_TEMPLATE_ALIGNMENT: Final = 16
"""A template's index in its ID is its offset in these units."""
_MAX_TEMPLATE_OFFSET: Final = _TEMPLATE_ALIGNMENT << 32 - TEMPLATE_SIZE_BITS

# A packed template is a header, a record for each placeholder, and then the constant text. The header's dwords:
_TEXT_START: Final = 0
_TEXT_END: Final = 4
_MAX_OUTPUT_SIZE: Final = 8
"""The number of output bytes that the line may overwrite, if every placeholder is filled from a cell."""
_INFO_INDEX: Final = 12
"""The index into `LineTemplates.infos`."""
_HEADER_SIZE: Final = 16
# A placeholder record's dwords:
_PREFIX_LENGTH: Final = 0
_FIELD: Final = 4
"""Four bytes: the offset of a dword in the instruction, the field's shift in it, `dropped_bits` and `literal_size`."""
_MASK: Final = 8
_FIRST_CELL: Final = 12
_RECORD_SIZE: Final = 16


def create_text_buffer() -> SectionBuffer:
    size_limit: OutputSizeLimit = OutputSizeLimit()
    size_limit.bytes_left = _MAX_TEXT_SIZE
    no_section: Any = None
    return SectionBuffer(no_section, size_limit)


def append_text(text: SectionBuffer, chars: bytes) -> None:
    length: i64 = len(chars)
    _ensure_capacity(text, length)
    copy_bytes(text.buffer, text.size, chars, 0, length)
    text.size += length


def _ensure_capacity(text: SectionBuffer, length: i64) -> None:
    if length > text.capacity - text.size:
        text.size = text.reserve_bytes(length)


@final
@no_gc
class TemplateInfo:
    """The parts of a template, and what is known about all the instructions that have it."""

    texts: list[bytes]
    operand_ranges: list[OperandRange]
    variable_mask: i64
    """The operands that are placeholders, or -1 unless the text is that of the decoder's first match."""
    symbolic_operand: tuple[Any, ...] | None
    """The SymbolicOperand as a tuple, which is empty if no operand can be symbolic; None until first use."""
    symbolic_template: Any
    """The SymbolicOperandTemplate for `symbolic_operand`; None until first use."""
    has_no_effect: bool
    """Whether its instructions are known to touch no register that can hold an address, and not to end a block."""
    stored_encodings: bytes
    """If each instruction needs verification, those that have passed in earlier runs, concatenated."""
    used_encodings: list[bytes] | None
    """The encodings that have passed verification in this run."""
    is_changed: bool
    """Whether the result of `export_state` has changed since the template was added."""

    def __init__(self, texts: list[bytes], operand_ranges: list[OperandRange]) -> None:
        self.texts, self.operand_ranges, self.variable_mask = texts, operand_ranges, -1
        self.stored_encodings, self.used_encodings = b"", None
        self.symbolic_operand = self.symbolic_template = None
        self.has_no_effect = self.is_changed = False

    def has_stored_encoding(self, encoding: bytes) -> bool:
        stored: Chars = self.stored_encodings
        size: i64 = len(encoding)
        first_dword: i64 = load_dword(encoding, 0)
        start: i64 = len(self.stored_encodings) - size
        while start >= 0 and not (
            load_dword(stored, start) == first_dword and has_bytes_at(stored, start, encoding, size)
        ):
            start -= size
        return start >= 0

    def add_valid_encoding(self, encoding: bytes, is_new: bool) -> None:
        if self.used_encodings is None:
            self.used_encodings = []
        if len(self.used_encodings) < _MAX_ENCODING_COUNT:
            self.used_encodings.append(encoding)
            self.is_changed = self.is_changed or is_new

    def export_state(self) -> tuple[Any, ...]:
        """Return the argument of `LineTemplates.restore_template`. Past the limit, it has the latest encodings."""
        encodings: bytes = self.stored_encodings
        if self.used_encodings:
            size: i64 = len(self.used_encodings[0])
            stored = [encodings[start : start + size] for start in range(0, len(encodings), size)]
            encodings = b"".join(list(dict.fromkeys(self.used_encodings + stored))[:_MAX_ENCODING_COUNT])
        return self.texts, self.variable_mask, self.symbolic_operand, self.has_no_effect, encodings


@final
class LineTemplates:
    """The templates of one instruction set, by template ID.

    Formatting is limited by cache misses, so the usual path reads only one packed template and the table of cells.
    """

    templates: SectionBuffer
    infos: list[TemplateInfo]
    storage: bytearray
    cells: Buffer
    """One for each register and small integer: its text, and in the last byte the length, or 0 until first use.

    Cell 0 stays empty.
    """
    cell_offsets: dict[DecodedOperandCache, int]
    """The offset in `cells` of index 0 of each cache."""

    def __init__(self) -> None:
        self.templates, self.infos, self.cell_offsets = create_text_buffer(), [], {}
        self.cells = self.storage = bytearray(_CELL_SIZE)

    def add_template(self, size: i64, texts: list[bytes], operand_ranges: list[OperandRange]) -> i64:
        """Add a template with one placeholder between each two `texts`, for instructions of `size`. Return its ID."""
        template_offset: i64 = self.templates.size
        if template_offset >= _MAX_TEMPLATE_OFFSET:
            raise LimitExceededError(f"the code has too many distinct instruction patterns: {len(self.infos):,}")
        text: bytes = b"".join(texts)
        start: i64 = _HEADER_SIZE + _RECORD_SIZE * len(operand_ranges)
        end: i64 = start + len(text)
        _ensure_capacity(self.templates, end + _STRIDE)
        templates: Buffer = self.templates.buffer
        index: i64
        for index in range(len(operand_ranges)):
            operand_range: OperandRange = operand_ranges[index]
            record: i64 = template_offset + _HEADER_SIZE + _RECORD_SIZE * index
            self._store_placeholder(templates, record, len(texts[index]), operand_range, size)
        max_output_size: i64 = len(text) + _CELL_SIZE * len(operand_ranges) + _STRIDE
        store_dword(templates, template_offset + _TEXT_START, template_offset + start)
        store_dword(templates, template_offset + _TEXT_END, template_offset + end)
        store_dword(templates, template_offset + _MAX_OUTPUT_SIZE, max_output_size)
        store_dword(templates, template_offset + _INFO_INDEX, len(self.infos))
        copy_bytes(templates, template_offset + start, text, 0, len(text))
        self.infos.append(TemplateInfo(texts, operand_ranges))
        self.templates.size += end + (-end & _TEMPLATE_ALIGNMENT - 1)
        return template_offset // _TEMPLATE_ALIGNMENT << TEMPLATE_SIZE_BITS | size

    def restore_template(self, size: i64, operand_ranges: list[OperandRange], state: tuple[Any, ...]) -> i64:
        template_id: i64 = self.add_template(size, state[0], operand_ranges)
        info: TemplateInfo = self.get_info(template_id)
        _, info.variable_mask, info.symbolic_operand, info.has_no_effect, info.stored_encodings = state
        return template_id

    def get_info(self, template_id: i64) -> TemplateInfo:
        return self._get_header_info(_TEMPLATE_ALIGNMENT * (template_id >> TEMPLATE_SIZE_BITS))

    def _get_header_info(self, header: i64) -> TemplateInfo:
        info: TemplateInfo = self.infos[load_dword(self.templates.buffer, header + _INFO_INDEX)]
        return info

    def _store_placeholder(
        self, templates: Buffer, record: i64, prefix_length: i64, operand_range: OperandRange, size: i64
    ) -> None:
        start: i64 = min(operand_range.shift >> 3, size - 4)
        shift: i64 = operand_range.shift - 8 * start
        has_cells: bool = operand_range.cache.index_count != 0 and operand_range.field_mask << shift <= DWORD_MASK
        if has_cells and operand_range.cache not in self.cell_offsets:
            self.storage += bytes(_CELL_SIZE * operand_range.cache.index_count)
            self.cells = self.storage
            self.cell_offsets[operand_range.cache] = len(self.storage) - _CELL_SIZE * operand_range.cache.index_count
        first_cell: i64 = self.cell_offsets[operand_range.cache] if has_cells else 0
        store_dword(templates, record + _PREFIX_LENGTH, prefix_length)
        store_dword(
            templates,
            record + _FIELD,
            start | shift << 8 | operand_range.dropped_bits << 16 | operand_range.cache.literal_size << 24,
        )
        store_dword(templates, record + _MASK, operand_range.field_mask if has_cells else 0)
        store_dword(
            templates,
            record + _FIRST_CELL,
            first_cell - _CELL_SIZE * operand_range.index_bias & DWORD_MASK if has_cells else 0,
        )

    def write_lines(self, text: SectionBuffer, code: ScannedCode, offset: i64, end: i64) -> i64:
        """Append the lines of the instructions that start from `offset` up to `end`. Return the end of the last one."""
        template_id: i64 = code.get_template_id(offset) if offset < end else 0
        return self._write_templates(text, template_id, code, offset, min(end, code.size))

    def write_line(self, text: SectionBuffer, template_id: i64, code: ScannedCode, offset: i64) -> None:
        """Append a template to `text`, with the operands of the instruction at `offset` in its placeholders."""
        self._write_templates(text, template_id, code, offset, offset)

    def _write_templates(self, text: SectionBuffer, template_id: i64, code: ScannedCode, offset: i64, end: i64) -> i64:
        """Append `template_id` for the instruction at `offset`, and then the lines up to `end`. Return their end."""
        templates: Buffer = self.templates.buffer
        cells: Buffer = self.cells
        data: Chars = code.data
        buffer: Buffer = text.buffer
        position: i64 = text.size
        while template_id:
            header: i64 = _TEMPLATE_ALIGNMENT * (template_id >> TEMPLATE_SIZE_BITS)
            if position + load_dword(templates, header + _MAX_OUTPUT_SIZE) > text.capacity:
                text.size = position
                _ensure_capacity(text, load_dword(templates, header + _MAX_OUTPUT_SIZE))
                buffer = text.buffer
            text_offset: i64 = load_dword(templates, header + _TEXT_START)
            record: i64
            for record in range(header + _HEADER_SIZE, text_offset, _RECORD_SIZE):
                length: i64 = load_dword(templates, record + _PREFIX_LENGTH)
                _copy_strides(buffer, position, templates, text_offset, length)
                position += length
                text_offset += length
                value: i64 = load_dword(data, offset + templates[record + _FIELD]) >> templates[record + _FIELD + 1]
                if templates[record + _FIELD + 3]:
                    position = _write_hexadecimal(buffer, position, value)
                    continue
                value = (value & load_dword(templates, record + _MASK)) << templates[record + _FIELD + 2]
                cell: i64 = load_dword(templates, record + _FIRST_CELL) + _CELL_SIZE * value & DWORD_MASK
                copy_bytes(buffer, position, cells, cell, _CELL_SIZE)  # type: ignore[arg-type]
                length = cells[cell + _CELL_SIZE - 1]
                position += length
                if not length:
                    text.size = position
                    self._write_operand(text, header, record, cell, code, offset)
                    buffer, position = text.buffer, text.size
            length = load_dword(templates, header + _TEXT_END) - text_offset
            _copy_strides(buffer, position, templates, text_offset, length)
            position += length
            offset += template_id & TEMPLATE_SIZE_MASK
            template_id = load_dword(code.template_ids, offset) if offset < end else 0
        text.size = position
        return offset

    def _write_operand(
        self, text: SectionBuffer, header: i64, record: i64, cell: i64, code: ScannedCode, offset: i64
    ) -> None:
        """Append the operand of the placeholder at `record`, and store its text in `cell` if that is not 0."""
        ranges: list[OperandRange] = self._get_header_info(header).operand_ranges
        operand_range: OperandRange = ranges[(record - header - _HEADER_SIZE) // _RECORD_SIZE]
        operand: DecodedOperand = operand_range.cache.get_operand(code.extract_operand_index(operand_range, offset))
        append_text(text, operand.raw_text)
        _ensure_capacity(text, load_dword(self.templates.buffer, header + _MAX_OUTPUT_SIZE))
        if cell and operand.length < _CELL_SIZE:
            copy_bytes(self.cells, cell, operand.raw_text, 0, operand.length)
            self.cells[cell + _CELL_SIZE - 1] = operand.length


def _write_hexadecimal(buffer: Buffer, position: i64, dword: i64) -> i64:
    shift: i64 = 28
    while shift and not dword >> shift:
        shift -= 4
    buffer[position], buffer[position + 1] = ord("0"), ord("x")
    position += 2
    while shift >= 0:
        digit: i64 = dword >> shift & 15
        buffer[position] = ord("0") + digit + (digit >= 10) * (ord("a") - 10 - ord("0"))
        position += 1
        shift -= 4
    return position


def _copy_strides(buffer: Buffer, position: i64, text: Buffer, start: i64, length: i64) -> None:
    copy_bytes(buffer, position, text, start, _STRIDE)  # type: ignore[arg-type]
    copied: i64 = _STRIDE
    while copied < length:
        copy_bytes(buffer, position + copied, text, start + copied, _STRIDE)  # type: ignore[arg-type]
        copied += _STRIDE
