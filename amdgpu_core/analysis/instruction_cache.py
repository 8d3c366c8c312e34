"""Decodes bytes into MachineInstruction objects.

Plugin code runs once per InstructionInfo. The decoder runs once per pattern, which covers all the instructions that
differ only in their register indices, literal or branch offset.
"""

from _thread import _local
from typing import Final, final

from amdgpu_core.analysis.hazard_model import HazardModel
from amdgpu_core.analysis.machine_instruction import CodeContext, FormInfo, InstructionInfo, MachineInstruction
from amdgpu_core.analysis.register_units import RegisterUnits
from amdgpu_core.isa.arguments import registers_in
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.mc.decoder import Decoder, DecoderEntry
from amdgpu_core.mc.match_table import extract_word
from amdgpu_core.mc.operand_decoder import (
    DecodedOperand,
    DecodedOperandCache,
    OperandRange,
    fold_word,
    load_bounded_word,
)
from amdgpu_core.mc.pattern_table import MAX_PATTERN_SIZE, InstructionPattern, PatternTable
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import Borrowed, i64, no_gc, wrap_i64

_KEY_BITS: Final = 128
_MAX_PATTERN_COUNT: Final = 50_000
_MAX_DECODER_CACHE_SIZE: Final = 200_000
_thread_state = _local()  # `threading.local`, without importing that module


@final
@no_gc
class _OperandTemplate:
    """The registers of one positional operand in the instructions of a pattern."""

    units: RegisterUnits
    """In the instruction from which the template was built."""
    operand_range: OperandRange | None
    """If the registers vary within the pattern, this extracts the index into `units_by_index`."""
    units_by_index: list[RegisterUnits | None]


@final
@no_gc
class _InstructionTemplate:
    """What the instructions of a pattern have in common."""

    info: InstructionInfo
    size: i64
    operands: list[_OperandTemplate]


@final
class InstructionCache:
    """For one configured target. Not thread-safe."""

    model: HazardModel
    decoder: Decoder
    pattern_table: PatternTable
    form_infos: dict[DecoderEntry, FormInfo]
    operand_templates: dict[DecodedOperand | OperandRange, _OperandTemplate]
    unit_tables: dict[DecodedOperandCache, list[RegisterUnits | None]]

    def __init__(self, instruction_set: InstructionSet) -> None:
        self.model, self.decoder, self.pattern_table = (
            HazardModel(instruction_set),
            Decoder(instruction_set),
            PatternTable(),
        )
        self.form_infos, self.operand_templates, self.unit_tables = {}, {}, {}

    def decode_instruction(self, context: CodeContext, offset: i64) -> MachineInstruction | None:
        """Return None if the bytes at `offset`, which must be inside the context's code, are not an instruction."""
        pattern: InstructionPattern | None = self.pattern_table.find_pattern(context.code, offset, context.code.size)
        if pattern is None:
            return self._handle_miss(context, offset)
        template: Borrowed[_InstructionTemplate] = pattern.instruction_info
        return self._instantiate_template(template, context, offset)

    def is_full(self) -> bool:
        return self._has_max_patterns() or self.decoder.count_cache_entries() > _MAX_DECODER_CACHE_SIZE

    def _has_max_patterns(self) -> bool:
        return len(self.pattern_table.patterns) >= _MAX_PATTERN_COUNT

    def _instantiate_template(
        self, template: _InstructionTemplate, context: CodeContext, offset: i64
    ) -> MachineInstruction:
        instruction: MachineInstruction = MachineInstruction.__new__(MachineInstruction)
        instruction.info, instruction.context = template.info, context
        instruction.offset, instruction.size = offset, template.size
        instruction.operand_start = len(context.operand_units)
        instruction.summary = template.info.form_info.implicit_summary
        word0: i64 = load_bounded_word(context.code.data, offset, offset + template.size)
        word1: i64 = (
            load_bounded_word(context.code.data, offset + 8, offset + template.size) if template.size > 8 else 0
        )
        index: i64
        for index in range(len(template.operands)):
            operand: Borrowed[_OperandTemplate] = template.operands[index]
            units: Borrowed[RegisterUnits | None] = operand.units
            if operand.operand_range is not None:
                register_index: i64 = operand.operand_range.extract_index(word0, word1)
                units = operand.units_by_index[register_index]
                if units is None:
                    decoded: DecodedOperand = operand.operand_range.cache.get_operand(register_index)
                    operand.units_by_index[register_index] = self._compute_units(decoded)
                    units = operand.units_by_index[register_index]
            assert units is not None
            context.operand_units.append(units)
            instruction.summary |= units.summary
        return instruction

    def _compute_units(self, decoded_operand: DecodedOperand) -> RegisterUnits:
        return self.model.unit_map.get_units(registers_in(decoded_operand.argument))

    def _handle_miss(self, context: CodeContext, offset: i64) -> MachineInstruction | None:
        content = context.code.data
        candidate: DecoderEntry | None = self.decoder.find_nearest_entry(content, offset, len(content))
        if candidate is None:
            return None
        form_info: FormInfo | None = self.form_infos.get(candidate)
        if form_info is None:
            form_info = self.form_infos[candidate] = FormInfo(candidate.form, self.model.unit_map)
        size: i64 = self.decoder.size
        is_cacheable: bool = self.decoder.examined_size == size <= MAX_PATTERN_SIZE and not self._has_max_patterns()
        variable_operands: i64 = self.decoder.get_variable_operand_mask(candidate) if is_cacheable else 0
        operand_ranges: list[OperandRange] = self.decoder.get_operand_ranges(candidate, variable_operands)
        template: _InstructionTemplate = self._build_template(form_info, variable_operands)
        instruction: MachineInstruction = self._instantiate_template(template, context, offset)
        self._resolve_info(instruction)
        if is_cacheable:
            template.info = instruction.info
            pattern: InstructionPattern = InstructionPattern(size, 0, False)
            pattern.instruction_info = template
            pattern.set_match_masks(
                _filter_uninspected_ranges(operand_ranges, form_info),
                load_bounded_word(content, offset, offset + size),
                load_bounded_word(content, offset + 8, offset + size),
            )
            self.pattern_table.add_pattern(pattern)
        return instruction

    def _build_template(self, form_info: FormInfo, variable_operands: i64) -> _InstructionTemplate:
        """Build the template of the decoder's most recent match. Its InstructionInfo is not yet classified."""
        template: _InstructionTemplate = _InstructionTemplate.__new__(_InstructionTemplate)
        template.size, template.operands = self.decoder.size, []
        files_read: i64 = form_info.implicit_reads.file_mask
        files_written: i64 = form_info.implicit_writes.file_mask
        index: i64
        for index in range(form_info.positional_count):
            operand_range: OperandRange | None = (
                self.decoder.operand_ranges[index] if variable_operands >> index & 1 else None
            )
            operand: _OperandTemplate = self._get_operand_template(self.decoder.operands[index], operand_range)
            template.operands.append(operand)
            files_read |= operand.units.file_mask if form_info.read_operands >> index & 1 else 0
            files_written |= operand.units.file_mask if form_info.written_operands >> index & 1 else 0
        template.info = InstructionInfo(form_info, files_read, files_written)
        return template

    def _get_operand_template(
        self, decoded_operand: DecodedOperand, operand_range: OperandRange | None
    ) -> _OperandTemplate:
        key = decoded_operand if operand_range is None else operand_range
        operand: _OperandTemplate | None = self.operand_templates.get(key)
        if operand is None:
            operand = _OperandTemplate.__new__(_OperandTemplate)
            operand.units, operand.operand_range = self._compute_units(decoded_operand), None
            if operand_range is not None and operand_range.cache.register is not None:
                operand.operand_range = operand_range
                operand.units_by_index = self.unit_tables.setdefault(operand_range.cache, [])
                max_index: i64 = (operand_range.high << operand_range.dropped_bits) - operand_range.index_bias
                operand.units_by_index += [None] * (max_index + 1 - len(operand.units_by_index))
            self.operand_templates[key] = operand
        return operand

    def _resolve_info(self, instruction: MachineInstruction) -> None:
        """Replace the unclassified `instruction.info` with a cached one, or else classify and cache it."""
        info: InstructionInfo = instruction.info
        form_info: FormInfo = info.form_info
        end: i64 = instruction.offset + instruction.size
        word0: i64 = load_bounded_word(instruction.context.code.data, instruction.offset, end)
        word1: i64 = load_bounded_word(instruction.context.code.data, instruction.offset + 8, end)
        cached_info: InstructionInfo | None = _get_info_table(info).get_object(
            fold_word(word0 & form_info.key_mask0), fold_word(word1 & form_info.key_mask1)
        )
        if cached_info is not None:
            instruction.info = cached_info
            return
        self.model.classify_instruction(instruction)
        key_mask0: i64 = form_info.key_mask0 | extract_word(info.inspected_bits, 0)
        key_mask1: i64 = form_info.key_mask1 | extract_word(info.inspected_bits, 1)
        if key_mask0 != form_info.key_mask0 or key_mask1 != form_info.key_mask1:
            form_info.key_mask0, form_info.key_mask1, form_info.info_cache = key_mask0, key_mask1, IntPairMap()
        if not info.inspected_bits >> _KEY_BITS:
            _get_info_table(info).put_object(fold_word(word0 & key_mask0), fold_word(word1 & key_mask1), info)


def _filter_uninspected_ranges(operand_ranges: list[OperandRange], form_info: FormInfo) -> list[OperandRange]:
    """Keep the ranges that may vary within a pattern: those whose field no declaration has inspected."""
    uninspected = []
    operand_range: OperandRange
    for operand_range in operand_ranges:
        key_mask: i64 = form_info.key_mask0 if operand_range.shift < 64 else form_info.key_mask1
        if not wrap_i64(operand_range.field_mask << (operand_range.shift & 63)) & key_mask:
            uninspected.append(operand_range)
    return uninspected


def _get_info_table(info: InstructionInfo) -> IntPairMap:
    """Return the cached InstructionInfo objects that have the same form and register files as `info`."""
    table: IntPairMap | None = info.form_info.info_cache.get_object(info.files_read, info.files_written)
    if table is None:
        table = IntPairMap()
        info.form_info.info_cache.put_object(info.files_read, info.files_written, table)
    return table


def get_instruction_cache(instruction_set: InstructionSet) -> InstructionCache:
    """Return the current thread's cache. A full one is replaced, which bounds memory use. Raises Rejected."""
    caches = vars(_thread_state).setdefault("caches", {})
    cache: InstructionCache | None = caches.get(instruction_set)
    if cache is None or cache.is_full():
        cache = caches[instruction_set] = InstructionCache(instruction_set)
    return cache
