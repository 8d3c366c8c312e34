"""`amd_kernel_code_t`: the header in front of a kernel's code in code object version 2, and on Mesa."""

from collections.abc import Collection, Iterable, Mapping

from amdgpu_core.plugin import (
    KERNEL_CODE_SIZE,
    XNACK,
    DescriptorLayout,
    EntryState,
    Field,
    KernelCodeLayout,
    KernelFault,
    Lossy,
    Rejected,
    Resources,
    bits,
    nearest,
)

from .checks import DeclaredRegisters, ProcessorLimits, SettingNames, check_kernel
from .directives import (
    FORWARD_PROGRESS,
    PROPERTIES,
    RSRC1,
    RSRC2,
    WAVE32,
    WGP_MODE,
    decode_reserved_bits,
    encode_reserved_bits,
)


def _define_bytes(offset: int, size: int) -> Field:
    return bits(8 * (offset + size) - 1, 8 * offset)


# Each key is a field's name, followed by its alias.
_FIELDS = {
    ("amd_code_version_major", "kernel_code_version_major"): _define_bytes(0, 4),
    ("amd_code_version_minor", "kernel_code_version_minor"): _define_bytes(4, 4),
    ("amd_machine_kind", "machine_kind"): _define_bytes(8, 2),
    ("amd_machine_version_major", "machine_version_major"): _define_bytes(10, 2),
    ("amd_machine_version_minor", "machine_version_minor"): _define_bytes(12, 2),
    ("amd_machine_version_stepping", "machine_version_stepping"): _define_bytes(14, 2),
    ("kernel_code_entry_byte_offset",): _define_bytes(16, 8),
    ("kernel_code_prefetch_byte_size",): _define_bytes(32, 8),
    ("max_scratch_backing_memory_byte_size",): Field(),
    ("granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs"): RSRC1(5, 0),
    ("granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs"): RSRC1(9, 6),
    ("priority", "compute_pgm_rsrc1_priority"): RSRC1(11, 10),
    ("float_mode", "compute_pgm_rsrc1_float_mode"): RSRC1(19, 12),
    ("priv", "compute_pgm_rsrc1_priv"): RSRC1(20),
    ("enable_dx10_clamp", "compute_pgm_rsrc1_dx10_clamp"): RSRC1(21),
    ("debug_mode", "compute_pgm_rsrc1_debug_mode"): RSRC1(22),
    ("enable_ieee_mode", "compute_pgm_rsrc1_ieee_mode"): RSRC1(23),
    ("enable_wgp_mode", "compute_pgm_rsrc1_wgp_mode"): RSRC1(29),
    ("enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered"): RSRC1(30),
    ("enable_fwd_progress", "compute_pgm_rsrc1_fwd_progress"): RSRC1(31),
    ("enable_sgpr_private_segment_wave_byte_offset", "compute_pgm_rsrc2_scratch_en"): RSRC2(0),
    ("user_sgpr_count", "compute_pgm_rsrc2_user_sgpr"): RSRC2(5, 1),
    ("enable_trap_handler", "compute_pgm_rsrc2_trap_handler"): RSRC2(6),
    ("enable_sgpr_workgroup_id_x", "compute_pgm_rsrc2_tgid_x_en"): RSRC2(7),
    ("enable_sgpr_workgroup_id_y", "compute_pgm_rsrc2_tgid_y_en"): RSRC2(8),
    ("enable_sgpr_workgroup_id_z", "compute_pgm_rsrc2_tgid_z_en"): RSRC2(9),
    ("enable_sgpr_workgroup_info", "compute_pgm_rsrc2_tg_size_en"): RSRC2(10),
    ("enable_vgpr_workitem_id", "compute_pgm_rsrc2_tidig_comp_cnt"): RSRC2(12, 11),
    ("enable_exception_msb", "compute_pgm_rsrc2_excp_en_msb"): RSRC2(14, 13),
    ("granulated_lds_size", "compute_pgm_rsrc2_lds_size"): RSRC2(23, 15),
    ("enable_exception", "compute_pgm_rsrc2_excp_en"): RSRC2(30, 24),
    ("enable_sgpr_private_segment_buffer",): PROPERTIES(0),
    ("enable_sgpr_dispatch_ptr",): PROPERTIES(1),
    ("enable_sgpr_queue_ptr",): PROPERTIES(2),
    ("enable_sgpr_kernarg_segment_ptr",): PROPERTIES(3),
    ("enable_sgpr_dispatch_id",): PROPERTIES(4),
    ("enable_sgpr_flat_scratch_init",): PROPERTIES(5),
    ("enable_sgpr_private_segment_size",): PROPERTIES(6),
    ("enable_sgpr_grid_workgroup_count_x",): PROPERTIES(7),
    ("enable_sgpr_grid_workgroup_count_y",): PROPERTIES(8),
    ("enable_sgpr_grid_workgroup_count_z",): PROPERTIES(9),
    ("enable_wavefront_size32",): PROPERTIES(10),
    ("enable_ordered_append_gds",): PROPERTIES(16),
    ("private_element_size",): PROPERTIES(18, 17),
    ("is_ptr64",): PROPERTIES(19),
    ("is_dynamic_callstack",): PROPERTIES(20),
    ("is_debug_enabled",): PROPERTIES(21),
    ("is_xnack_enabled",): PROPERTIES(22),
    ("workitem_private_segment_byte_size",): _define_bytes(60, 4),
    ("workgroup_group_segment_byte_size",): _define_bytes(64, 4),
    ("gds_segment_byte_size",): _define_bytes(68, 4),
    ("kernarg_segment_byte_size",): _define_bytes(72, 8),
    ("workgroup_fbarrier_count",): _define_bytes(80, 4),
    ("wavefront_sgpr_count",): _define_bytes(84, 2),
    ("workitem_vgpr_count",): _define_bytes(86, 2),
    ("reserved_vgpr_first",): _define_bytes(88, 2),
    ("reserved_vgpr_count",): _define_bytes(90, 2),
    ("reserved_sgpr_first",): _define_bytes(92, 2),
    ("reserved_sgpr_count",): _define_bytes(94, 2),
    ("debug_wavefront_private_segment_offset_sgpr",): _define_bytes(96, 2),
    ("debug_private_segment_buffer_sgpr",): _define_bytes(98, 2),
    ("kernarg_segment_alignment",): _define_bytes(100, 1),
    ("group_segment_alignment",): _define_bytes(101, 1),
    ("private_segment_alignment",): _define_bytes(102, 1),
    ("wavefront_size",): _define_bytes(103, 1),
    ("call_convention",): _define_bytes(104, 4),
    ("runtime_loader_kernel_symbol",): _define_bytes(120, 8),
}
_FIELDS_BY_NAME = {name: field for names, field in _FIELDS.items() for name in names}
_RESERVED_OFFSETS = {f"reserved_at_{offset}": offset for offset in range(0, KERNEL_CODE_SIZE, 4)}
_SIGNED_NAMES = ("kernel_code_entry_byte_offset", "call_convention")
_REQUIRED_DIRECTIVES = {
    "enable_dx10_clamp": ".amdhsa_dx10_clamp",
    "enable_ieee_mode": ".amdhsa_ieee_mode",
    "enable_wgp_mode": WGP_MODE,
    "enable_mem_ordered": ".amdhsa_memory_ordered",
    "enable_fwd_progress": FORWARD_PROGRESS,
    "enable_wavefront_size32": WAVE32,
}
"""These fields exist only on targets whose descriptor has the directive."""
_SETTING_NAMES = SettingNames(
    wave_size="enable_wavefront_size32",
    lds_size="workgroup_group_segment_byte_size",
    scratch_size="workitem_private_segment_byte_size",
    user_sgpr_count="user_sgpr_count",
    vgpr_count="the register count of granulated_workitem_vgpr_count",
    sgpr_count="the register count of granulated_wavefront_sgpr_count",
)


class CodeHeader(KernelCodeLayout):
    """RSRC1, RSRC2 and the properties have the same offsets as in a descriptor, which therefore decodes them."""

    directives = _FIELDS_BY_NAME.keys()

    def __init__(
        self,
        descriptor: DescriptorLayout,
        descriptor_defaults: Mapping[str, int | None],
        limits: ProcessorLimits,
        xnack: int,
        xnack_stepping_versions: Collection[tuple[int, int, int]],
        obsolete_isa_versions: Collection[tuple[int, int, int]],
    ) -> None:
        self._descriptor, self._limits, self._xnack = descriptor, limits, xnack
        self._xnack_stepping_versions, self._obsolete_isa_versions = xnack_stepping_versions, obsolete_isa_versions
        self.lds_size, self.max_wave_scratch_size = descriptor.lds_size, descriptor.max_wave_scratch_size
        self.end_padding, target = descriptor.end_padding, limits.target
        self._absent_mask = sum(
            _FIELDS_BY_NAME[name].mask
            for name, directive in _REQUIRED_DIRECTIVES.items()
            if directive not in descriptor.directives
        )
        self._defined_mask = sum(field.mask for field in _FIELDS.values()) & ~self._absent_mask
        major, minor, stepping = target.version
        self._defaults = {
            "amd_code_version_major": 1,
            "amd_code_version_minor": 2,
            "amd_machine_kind": 1,
            "amd_machine_version_major": major,
            "amd_machine_version_minor": minor,
            "amd_machine_version_stepping": stepping,
            "kernel_code_entry_byte_offset": KERNEL_CODE_SIZE,
            "enable_wgp_mode": descriptor_defaults.get(WGP_MODE) or 0,
            "enable_mem_ordered": descriptor_defaults.get(".amdhsa_memory_ordered") or 0,
            "enable_wavefront_size32": int(target.wave_size == 32),
            "kernarg_segment_alignment": 4,
            "group_segment_alignment": 4,
            "private_segment_alignment": 4,
            "wavefront_size": target.wave_size.bit_length() - 1,
            "call_convention": -1,
        }

    def encode(self, settings: Mapping[str, int], code_object_version: int) -> bytes:
        forward_progress = code_object_version > 2 and FORWARD_PROGRESS in self._descriptor.directives
        header = reserved_bits = 0
        for name, value in (*self._defaults.items(), ("enable_fwd_progress", forward_progress), *settings.items()):
            if name in _RESERVED_OFFSETS:
                reserved_bits |= encode_reserved_bits(name, value, _RESERVED_OFFSETS[name], self._defined_mask)
                continue
            if name not in _FIELDS_BY_NAME:
                raise Rejected(f".amd_kernel_code_t has no field {name}", nearest(name, _FIELDS_BY_NAME), subject=name)
            field = _FIELDS_BY_NAME[name]
            try:  # Expressions are signed 64-bit values, so a 64-bit field with its top bit set arrives negative.
                field_bits = field.place(value, name, signed=value < 0 and (name in _SIGNED_NAMES or field.width == 64))
            except Lossy as error:
                raise Lossy(error.message, error.hint, subject=name) from None
            if field_bits & self._absent_mask:
                raise Rejected(f"{name} must be 0 on {self._limits.target.name}", subject=name)
            header = header & ~field.mask | field_bits
        return (header | reserved_bits).to_bytes(KERNEL_CODE_SIZE, "little")

    def decode(self, descriptor: bytes, code_object_version: int) -> dict[str, int]:
        stored = int.from_bytes(descriptor, "little")
        settings = {
            name: field.extract(stored & self._defined_mask, signed=name in _SIGNED_NAMES)
            for (name, *_), field in _FIELDS.items()
            if field.width
        }
        return settings | decode_reserved_bits(stored & ~self._defined_mask, _RESERVED_OFFSETS)

    def format_value(self, name: str, value: int) -> str:
        return hex(value) if name in _RESERVED_OFFSETS else str(value)

    def resources(self, descriptor: bytes) -> Resources:
        stored = int.from_bytes(descriptor, "little")
        program_registers = bytes(RSRC1.offset) + descriptor[RSRC1.offset : PROPERTIES.offset + 2]
        return self._descriptor.resources(program_registers)._replace(
            lds_size=_FIELDS_BY_NAME["workgroup_group_segment_byte_size"].extract(stored),
            scratch_size=_FIELDS_BY_NAME["workitem_private_segment_byte_size"].extract(stored),
            kernarg_size=_FIELDS_BY_NAME["kernarg_segment_byte_size"].extract(stored),
            accum_offset=0,  # The header has no RSRC3.
            has_dynamic_stack=bool(_FIELDS_BY_NAME["is_dynamic_callstack"].extract(stored)),
        )

    def get_entry_state(self, descriptor: bytes) -> EntryState | None:
        return self._descriptor.get_entry_state(descriptor[: PROPERTIES.offset + 2])

    def get_usable_counts(self, resources: Resources, used_counts: Mapping[str, int]) -> dict[str, int]:
        return self._descriptor.get_usable_counts(resources, used_counts)

    def occupancy(self, resources: Resources, workgroup_size: int) -> dict[str, int]:
        return self._descriptor.occupancy(resources, workgroup_size)

    def get_max_workgroup_size(self, resources: Resources) -> int | None:
        return self._descriptor.get_max_workgroup_size(resources)

    def faults(
        self, resources: Resources, settings: Mapping[str, int], used_counts: Mapping[str, int]
    ) -> Iterable[KernelFault]:
        """The hardware reads only the granulated counts, so those are the declared counts."""
        uses_flat_scratch = bool(settings.get("enable_sgpr_flat_scratch_init"))
        declared = DeclaredRegisters(resources.vgprs, resources.sgprs, False, bool(self._xnack), uses_flat_scratch)
        return check_kernel(self._limits, _SETTING_NAMES, resources, declared, used_counts)

    def noted_version(self, version: tuple[int, int, int]) -> tuple[int, int, int]:
        major, minor, stepping = version
        has_xnack_stepping = version in self._xnack_stepping_versions
        return major, minor, stepping + (self._xnack and has_xnack_stepping)

    def match_isa_version(self, version: tuple[int, int, int]) -> Mapping[str, bool] | None:
        major, minor, stepping = own_version = self._limits.target.version
        if own_version in self._xnack_stepping_versions:
            return {own_version: {XNACK.name: False}, (major, minor, stepping + 1): {XNACK.name: True}}.get(version)
        return {} if version == own_version or version in self._obsolete_isa_versions else None
