"""The HSA ABI of kernel blocks: register pools, entry registers and derived descriptor settings."""

from collections.abc import Mapping, Sequence

from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import (
    EntryAllocator,
    EntryRequest,
    KernelAbi,
    KernelEntry,
    KernelProperties,
    KernelUsage,
    Record,
    Register,
    RegisterPool,
    Rejected,
)

from .descriptor import Descriptor
from .directives import WAVE32, WGP_MODE
from .resources import MAX_WORKGROUP_SIZE, round_up

_WORKGROUP_IDS = ("workgroup_id_x", "workgroup_id_y", "workgroup_id_z")
_WORKITEM_IDS = ("workitem_id_x", "workitem_id_y", "workitem_id_z")
_ENABLING_DIRECTIVES = {
    "kernarg_ptr": ".amdhsa_user_sgpr_kernarg_segment_ptr",
    "dispatch_ptr": ".amdhsa_user_sgpr_dispatch_ptr",
    **{name: f".amdhsa_system_sgpr_{name}" for name in _WORKGROUP_IDS},
}
_WORKITEM_ID_DIRECTIVE = ".amdhsa_system_vgpr_workitem_id"
_USER_SGPR_COUNT, _ACCUM_OFFSET = ".amdhsa_user_sgpr_count", ".amdhsa_accum_offset"
_PRELOAD_LENGTH = ".amdhsa_user_sgpr_kernarg_preload_length"
_PRELOAD_OFFSET = ".amdhsa_user_sgpr_kernarg_preload_offset"
_SCRATCH_ENABLE = ".amdhsa_enable_private_segment"
_SCRATCH_DIRECTIVES = (".amdhsa_private_segment_fixed_size", ".amdhsa_uses_dynamic_stack")
_WORKITEM_ID_BITS = 10
_DIRECTLY_ADDRESSABLE_VGPRS = 256
_ACCUM_GRANULE = 4


class EndPadding(Record):
    """Code ends with `dword_count` copies of `dword`, after alignment to `2 ** alignment_log2` bytes."""

    dword: int
    alignment_log2: int
    dword_count: int


class HsaKernelAbi(KernelAbi):
    entry_names = (*_ENABLING_DIRECTIVES, *_WORKITEM_IDS)
    branch_pool = ".sreg"
    max_workgroup_size = MAX_WORKGROUP_SIZE

    def __init__(
        self,
        descriptor: Descriptor,
        registers: RegisterSet,
        *,
        prologue: Sequence[str] = (),
        lds_prologue: Sequence[str] = (),
        workgroup_id_sequences: Sequence[Sequence[str]] = (),
        min_wave32_entry_sgprs: int = 0,
        end_padding: EndPadding | None = None,
        load_flags: Sequence[str] = ("glc", "dlc"),
    ) -> None:
        """`prologue` starts every kernel, and `lds_prologue` follows it in one that has LDS.

        Where the work-group IDs are not in SGPRs, `workgroup_id_sequences` has for each dimension the lines that
        compute the ID into the SGPR `{0}`. A wave32 kernel gets unused user SGPRs until the hardware initializes
        `min_wave32_entry_sgprs`.
        """
        self.load_flags = load_flags
        self._descriptor, self._registers = descriptor, registers
        self._prologue, self._lds_prologue = prologue, lds_prologue
        self._workgroup_id_sequences, self._min_wave32_entry_sgprs = workgroup_id_sequences, min_wave32_entry_sgprs
        vector_alignment = 2 if registers.even_vectors else 1
        sgpr_count = descriptor.sgprs.get_usable_count(descriptor.get_special_sgpr_count({}))
        self.pools = {
            ".sreg": RegisterPool(registers.sgprs, sgpr_count, 4),
            ".vreg": RegisterPool(registers.vgprs, _DIRECTLY_ADDRESSABLE_VGPRS, vector_alignment),
            ".areg": RegisterPool(registers.agprs, registers.agprs.size, vector_alignment),
        }
        if end_padding is not None:
            dword, alignment_log2, count = end_padding
            self.end_padding = (f".p2alignl {alignment_log2}, {dword:#x}", f".fill {count}, 4, {dword:#x}")

    # The entry state

    def build_entry(self, request: EntryRequest, allocator: EntryAllocator) -> KernelEntry:
        settings = self._enable_registers(request)
        prologue = [
            *self._build_preload_header(settings),
            *self._prologue,
            *(self._lds_prologue if request.has_lds else ()),
        ]
        registers = self._bind_sgprs(request, settings, allocator, prologue)
        registers |= self._bind_workitem_ids(request, settings, allocator, prologue)
        return KernelEntry(registers, settings, prologue)

    def _build_preload_header(self, settings: Mapping[str, int]) -> list[str]:
        if not self._descriptor.has_preload_header or not settings.get(_PRELOAD_LENGTH):
            return []
        ranges = self._descriptor.locate_entry_sgprs(settings)
        pointer = Register(self._registers.sgprs, *ranges[_ENABLING_DIRECTIVES["kernarg_ptr"]])
        (first, count), offset = ranges[_PRELOAD_LENGTH], settings.get(_PRELOAD_OFFSET, 0)
        loads = [f"s_load_dword s{first + index}, {pointer}, {4 * (offset + index)}" for index in range(count)]
        return [*loads, "s_waitcnt lgkmcnt(0)", ".p2align 8"]  # The padding consists of nops.

    def _enable_registers(self, request: EntryRequest) -> dict[str, int]:
        settings, defaults = dict(request.settings), self._descriptor.defaults
        if request.has_arguments:
            settings.setdefault(_ENABLING_DIRECTIVES["kernarg_ptr"], 1)
        if self._descriptor.has_preload_header and settings.get(_PRELOAD_LENGTH):
            _require_minimum(settings, _ENABLING_DIRECTIVES["kernarg_ptr"], 1, _PRELOAD_LENGTH)
        if _SCRATCH_ENABLE in defaults and any(map(settings.get, _SCRATCH_DIRECTIVES)):
            settings.setdefault(_SCRATCH_ENABLE, 1)
        for name in reversed(self.entry_names):  # The highest work-item dimension determines the setting.
            if name in request.names and name in _WORKITEM_IDS:
                _require_minimum(settings, _WORKITEM_ID_DIRECTIVE, _WORKITEM_IDS.index(name), name)
            elif name in request.names:
                _require_minimum(settings, _ENABLING_DIRECTIVES[name], 1, name)
        if WAVE32 in defaults:
            settings.setdefault(WAVE32, int(self._descriptor.target.wave_size == 32))
        if settings.get(WAVE32) and self._min_wave32_entry_sgprs:
            # The hardware does not count the scratch offset, which is not an SGPR on these processors.
            entry_count = _count_sgprs(self._descriptor.locate_entry_sgprs(settings))
            user_sgprs = self._descriptor.count_user_sgprs(settings)
            padded_count = user_sgprs + self._min_wave32_entry_sgprs - max(entry_count, user_sgprs)
            if padded_count > user_sgprs:
                _require_minimum(settings, _USER_SGPR_COUNT, padded_count, f"wave32 on {self._descriptor.target.name}")
        return settings

    def _bind_sgprs(
        self, request: EntryRequest, settings: Mapping[str, int], allocator: EntryAllocator, prologue: list[str]
    ) -> dict[str, Register]:
        names = {directive: name for name, directive in _ENABLING_DIRECTIVES.items()}
        registers = {}
        for directive, (first, count) in self._descriptor.locate_entry_sgprs(settings).items():
            name = names.get(directive, directive)
            registers[name] = Register(self._registers.sgprs, first, count)
            allocator.reserve_register(registers[name], name)
        for name in filter(request.names.__contains__, _ENABLING_DIRECTIVES):
            if name not in registers:
                registers[name] = allocator.allocate_register(".sreg", 1, name)
                sequence = self._workgroup_id_sequences[_WORKGROUP_IDS.index(name)]
                prologue += [line.format(registers[name]) for line in sequence]
            elif allocator.is_numbered(source := registers[name]):  # The source may overwrite it through its number.
                registers[name] = allocator.allocate_register(".sreg", source.width, name)
                prologue.append(f"s_mov_b{32 * source.width} {registers[name]}, {source}")
        return {name: register for name, register in registers.items() if name in request.names}

    def _bind_workitem_ids(
        self, request: EntryRequest, settings: Mapping[str, int], allocator: EntryAllocator, prologue: list[str]
    ) -> dict[str, Register]:
        is_packed = self._descriptor.packs_workitem_ids
        has_upper_ids = settings.get(_WORKITEM_ID_DIRECTIVE, 0) > 0 or max(request.workgroup_size[1:], default=1) > 1
        sources = {
            name: Register(self._registers.vgprs, 0 if is_packed else dimension)
            for dimension, name in enumerate(_WORKITEM_IDS)
            if name in request.names
        }
        for name, source in reversed(sources.items()):
            allocator.reserve_register(source, name if name == _WORKITEM_IDS[0] or not is_packed else "work-item IDs")
        registers = {}
        for name, source in sources.items():
            is_copied = allocator.is_numbered(source) or (is_packed and name != _WORKITEM_IDS[0])
            registers[name] = allocator.allocate_register(".vreg", 1, name) if is_copied else source
        for name, register in reversed(registers.items()):  # The ID in x may replace the packed IDs, so it is last.
            if is_packed and has_upper_ids:
                shift = _WORKITEM_ID_BITS * _WORKITEM_IDS.index(name)
                prologue.append(f"v_bfe_u32 {register}, {sources[name]}, {shift}, {_WORKITEM_ID_BITS}")
            elif register != sources[name]:
                prologue.append(f"v_mov_b32 {register}, {sources[name]}")
        return registers

    # The descriptor and the metadata

    def derive_properties(self, entry: KernelEntry, usage: KernelUsage) -> KernelProperties:
        descriptor, settings, counts = self._descriptor, dict(entry.settings), usage.register_counts
        workitem_id_count = 1 if descriptor.packs_workitem_ids else 1 + settings.get(_WORKITEM_ID_DIRECTIVE, 0)
        vgpr_count, agpr_count = max(counts.get("vgpr", 0), workitem_id_count), counts.get("agpr", 0)
        sgpr_count = max(
            counts.get("sgpr", 0),
            descriptor.count_user_sgprs(settings),
            _count_sgprs(descriptor.locate_entry_sgprs(settings)),
        )
        _require_minimum(settings, ".amdhsa_group_segment_fixed_size", usage.lds_size, ".lds")
        _require_minimum(settings, ".amdhsa_kernarg_size", usage.kernarg_size, ".arg")
        sgpr_count = _require_minimum(settings, ".amdhsa_next_free_sgpr", sgpr_count, "the code")
        total_count = max(vgpr_count, agpr_count)
        if _ACCUM_OFFSET in descriptor.defaults:
            has_explicit_offset = _ACCUM_OFFSET in settings
            offset = _require_minimum(settings, _ACCUM_OFFSET, round_up(vgpr_count, _ACCUM_GRANULE), "the code")
            total_count = offset + agpr_count if agpr_count or has_explicit_offset else vgpr_count
        total_count = _require_minimum(settings, ".amdhsa_next_free_vgpr", total_count, "the code")
        metadata = {".sgpr_count": sgpr_count + descriptor.get_special_sgpr_count(settings), ".vgpr_count": total_count}
        if self._registers.agprs.size:
            metadata[".agpr_count"] = agpr_count
        if (wgp_mode := settings.get(WGP_MODE, descriptor.defaults.get(WGP_MODE))) is not None:
            metadata[".workgroup_processor_mode"] = wgp_mode
        return KernelProperties(settings, metadata)


def _count_sgprs(ranges: Mapping[str, tuple[int, int]]) -> int:
    return max((first + count for first, count in ranges.values()), default=0)


def _require_minimum(settings: dict[str, int], name: str, minimum: int, requester: str) -> int:
    """Default the setting `name` to `minimum`, which `requester` needs, and return its value."""
    if (value := settings.setdefault(name, minimum)) < minimum:
        message = f"{name} is {value}, but {requester} needs at least {minimum}"
        raise Rejected(message, "remove the setting: the block derives it", subject=name, code="kernel-block")
    return value
