"""Encodes and decodes the 64-byte kernel descriptor from a generation's table of directives.

Two extensions to LLVM's directives make every descriptor expressible: `.amdhsa_reserved_*` sets the bits that belong to
no directive, and `.amdhsa_unchecked_*` is a directive that is limited only by the width of its field.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import starmap
from struct import unpack_from

from amdgpu_core.plugin import (
    DESCRIPTOR_SIZE,
    XNACK,
    DescriptorLayout,
    EntryState,
    KernelCodeLayout,
    KernelFault,
    Lossy,
    Rejected,
    Resources,
    Target,
    bits,
    nearest,
)

from .checks import DeclaredRegisters, ProcessorLimits, SettingNames, check_kernel
from .directives import (
    ABI_DIRECTIVES,
    FORWARD_PROGRESS,
    PROPERTIES,
    RSRC1,
    RSRC2,
    RSRC3,
    WAVE32,
    WGP_MODE,
    Directive,
    decode_reserved_bits,
    encode_reserved_bits,
)
from .resources import ComputeUnit, SgprAllocation, VgprAllocation, divide_up, round_up
lazy from .code_header import CodeHeader

# The directives that take part in a computation, where a generation declares them.
_TG_SPLIT = ".amdhsa_tg_split"
_KERNARG_SIZE = ".amdhsa_kernarg_size"
_USER_SGPR_COUNT = ".amdhsa_user_sgpr_count"
_PRELOAD_LENGTH = ".amdhsa_user_sgpr_kernarg_preload_length"
_PRELOAD_OFFSET = ".amdhsa_user_sgpr_kernarg_preload_offset"
_FLAT_SCRATCH_INIT = ".amdhsa_user_sgpr_flat_scratch_init"
_NEXT_FREE_VGPR = ".amdhsa_next_free_vgpr"
_NEXT_FREE_SGPR = ".amdhsa_next_free_sgpr"
_RESERVE_VCC = ".amdhsa_reserve_vcc"
_RESERVE_FLAT_SCRATCH = ".amdhsa_reserve_flat_scratch"
_PREFETCH_SIZE, _PREFETCH_LINE_SIZE = ".amdhsa_inst_pref_size", 128
_RESERVE_XNACK_MASK = ".amdhsa_reserve_xnack_mask"
_ACCUM_OFFSET = ".amdhsa_accum_offset"
_SHARED_VGPR_COUNT = ".amdhsa_shared_vgpr_count"
_KERNARG_POINTER = ".amdhsa_user_sgpr_kernarg_segment_ptr"
_SCRATCH_BUFFER = ".amdhsa_user_sgpr_private_segment_buffer"
_WORKITEM_IDS = ".amdhsa_system_vgpr_workitem_id"
_SYSTEM_SGPR_PREFIX = ".amdhsa_system_sgpr_"
_SGPR_PREFIXES = (".amdhsa_user_sgpr_", _SYSTEM_SGPR_PREFIX)
_SETTING_NAMES = SettingNames(
    wave_size=WAVE32,
    lds_size=".amdhsa_group_segment_fixed_size",
    scratch_size=".amdhsa_private_segment_fixed_size",
    user_sgpr_count=_USER_SGPR_COUNT,
    vgpr_count=_NEXT_FREE_VGPR,
    sgpr_count=_NEXT_FREE_SGPR,
    accum_offset=_ACCUM_OFFSET,
)

_UNCHECKED_NAMES = {
    name: name.replace("_", "_unchecked_", 1)
    for name in (_USER_SGPR_COUNT, _PRELOAD_LENGTH, _NEXT_FREE_SGPR, _ACCUM_OFFSET, _SHARED_VGPR_COUNT)
}
_RESERVED_OFFSETS = {
    **{f".amdhsa_reserved_at_{offset}": offset for offset in (12, 24, 28, 32, 36, 40)},
    ".amdhsa_reserved_rsrc3": RSRC3.offset,
    ".amdhsa_reserved_rsrc1": RSRC1.offset,
    ".amdhsa_reserved_rsrc2": RSRC2.offset,
    ".amdhsa_reserved_properties": PROPERTIES.offset,
    ".amdhsa_reserved_at_60": 60,
}
_EXTENSIONS = frozenset((*_UNCHECKED_NAMES.values(), *_RESERVED_OFFSETS))

_ENTRY_OFFSET = bits(191, 128)
_VGPR_BLOCKS, _SGPR_BLOCKS, _SCRATCH_ENABLE = RSRC1(5, 0), RSRC1(9, 6), RSRC2(0)
_SGPR_BLOCK_SIZE, _ACCUM_BLOCK_SIZE, _SHARED_VGPR_BLOCK_SIZE = 8, 4, 8
_PRELOAD_HEADER_SIZE = 256
_CACHE_SIZE = 4096


class Descriptor(DescriptorLayout):
    def __init__(
        self,
        target: Target,
        directives: Iterable[Directive],
        vgprs: VgprAllocation,
        sgprs: SgprAllocation,
        compute_unit: ComputeUnit,
        *,
        max_user_sgpr_count: int = 16,
        xnack_stepping_versions: Collection[tuple[int, int, int]] = (),
        obsolete_isa_versions: Collection[tuple[int, int, int]] = (),
        packs_workitem_ids: bool = False,
        has_workgroup_id_sgprs: bool = True,
        end_padding: int = 0,
        has_preload_header: bool = False,
    ) -> None:
        """`directives` extend ABI_DIRECTIVES, and replace those of the same name.

        The two version lists describe the ISA note of code object version 2: the versions whose stepping is one higher
        when xnack is on, and other versions that denote this processor. With `packs_workitem_ids`, v0 holds all three
        work-item IDs. Without `has_workgroup_id_sgprs`, the work-group IDs are only in trap registers. With
        `has_preload_header`, firmware that preloads arguments skips a kernel's first 256 bytes, which load the
        arguments on other firmware.
        """
        self.packs_workitem_ids, self.has_workgroup_id_sgprs = packs_workitem_ids, has_workgroup_id_sgprs
        self.end_padding, self.has_preload_header = end_padding, has_preload_header
        self.target, self.vgprs, self.sgprs, self.compute_unit = target, vgprs, sgprs, compute_unit
        self.limits = ProcessorLimits(target, vgprs, sgprs, compute_unit, max_user_sgpr_count)
        self.lds_size = compute_unit.max_workgroup_lds_size
        self.max_wave_scratch_size = compute_unit.max_wave_scratch_size
        self.xnack_stepping_versions, self.obsolete_isa_versions = xnack_stepping_versions, obsolete_isa_versions
        self._rows = {row.name: row for row in (*ABI_DIRECTIVES, *directives)}
        self.xnack = int(XNACK.name in target.switches and target.setting(XNACK) is not False)
        self.defaults = {row.name: row.default for row in self._rows.values()} | {_RESERVE_XNACK_MASK: self.xnack}
        self._required_names = [row.name for row in self._rows.values() if row.default is None]
        self._wave32_mask = self._rows[WAVE32].field.mask if WAVE32 in self._rows else 0
        self._default_bits = 0
        self._defined_mask = _ENTRY_OFFSET.mask | _VGPR_BLOCKS.mask | (_SGPR_BLOCKS.mask if sgprs.granule else 0)
        self._defined_mask |= vgprs.accum_offset_field.mask if vgprs.accum_offset_field else 0
        for row in self._rows.values():
            if self._defined_mask & row.field.mask:
                raise ValueError(f"the field of {row.name} overlaps {self._describe_overlap(row)}")
            self._defined_mask |= row.field.mask
            self._default_bits |= row.field.place(row.default) if row.field.width and row.default else 0
        # The kernels of one source repeat most settings, apart from the sizes and the register counts.
        self._size_rows = [row for row in self._rows.values() if row.field.width >= 32]
        self._option_mask = sum(row.field.mask for row in self._rows.values() if row.field.width < 32)
        self._create_caches()

    def _create_caches(self) -> None:
        self.directives = self._rows.keys()
        self._decode_fields_cached = lru_cache(_CACHE_SIZE)(self._decode_fields)
        self._encode_setting_cached = lru_cache(_CACHE_SIZE)(self._encode_setting)
        self._read_resources_cached = lru_cache(_CACHE_SIZE)(self._read_resources)

    def __getstate__(self) -> dict[str, object]:
        """The start-up cache stores only a layout whose class defines this method."""
        return {name: value for name, value in vars(self).items() if name != "directives" and "_cached" not in name}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._create_caches()

    def _describe_overlap(self, row: Directive) -> str:
        names = (other.name for other in self._rows.values() if other is not row and other.field.mask & row.field.mask)
        return next(names, "the entry offset or a register count")

    def derive(
        self, *directives: Directive, without: Collection[str] = (), compute_unit: ComputeUnit | None = None
    ) -> Descriptor:
        """Return a copy with `directives` added. Each replaces an inherited directive of the same name.

        `without` names the generation's directives to remove, without `.amdhsa_`. `compute_unit` replaces the limits.
        """
        rows = dict(self._rows)
        for name in (f".amdhsa_{name}" for name in without):
            if rows.pop(name, None) is None or any(row.name == name for row in ABI_DIRECTIVES):
                raise ValueError(f"cannot remove {name}: it is not a directive of the generation")
        return Descriptor(
            self.target,
            (*rows.values(), *directives),
            self.vgprs,
            self.sgprs,
            compute_unit or self.compute_unit,
            max_user_sgpr_count=self.limits.max_user_sgpr_count,
            xnack_stepping_versions=self.xnack_stepping_versions,
            obsolete_isa_versions=self.obsolete_isa_versions,
            packs_workitem_ids=self.packs_workitem_ids,
            has_workgroup_id_sgprs=self.has_workgroup_id_sgprs,
            end_padding=self.end_padding,
            has_preload_header=self.has_preload_header,
        )

    # Encoding

    def encode(self, settings: Mapping[str, int], code_object_version: int) -> bytes:
        if code_object_version <= 3 and FORWARD_PROGRESS in self._rows:
            settings = {FORWARD_PROGRESS: 0, **settings}  # The default of the assemblers that wrote version 3.
        descriptor, enabled_user_sgprs = self._default_bits, 0
        for toggled_bits, user_sgprs in filter(None, starmap(self._encode_setting_cached, settings.items())):
            descriptor ^= toggled_bits
            enabled_user_sgprs += user_sgprs
        settings, unchecked_names = _merge_unchecked_settings(settings)
        for name in self._required_names:
            if name not in settings:
                hint = f"{self.target.name} needs {', '.join(self._required_names)}"
                raise Rejected(f"the descriptor lacks {name}", hint)
        descriptor |= self._encode_user_sgpr_count(settings, unchecked_names, enabled_user_sgprs)
        descriptor |= self._encode_sgpr_count(settings, unchecked_names, enabled_user_sgprs)
        descriptor |= self._encode_vgpr_counts(settings, unchecked_names, 32 if descriptor & self._wave32_mask else 64)
        return descriptor.to_bytes(DESCRIPTOR_SIZE, "little")

    def _encode_setting(self, name: str, value: int) -> tuple[int, int] | None:
        """Return the bits that differ from the default and the user SGPRs that are enabled, or None for neither."""
        if name in _RESERVED_OFFSETS:
            return encode_reserved_bits(name, value, _RESERVED_OFFSETS[name], self._defined_mask), 0
        row = self._rows.get(name.replace("_unchecked", "") if name in _EXTENSIONS else name)
        if row is None:
            hint = nearest(name, [*self._rows, *_RESERVED_OFFSETS])
            raise Rejected(f"{self.target.name} has no descriptor directive {name}", hint, subject=name)
        if value == self.defaults[row.name]:
            return None
        _require_range(name, value, row.field.bounds()[1] if name != row.name and row.field.width else row.maximum)
        toggled_bits = row.field.place(value) ^ self._default_bits & row.field.mask if row.field.width else 0
        return (toggled_bits, row.user_sgprs * value) if toggled_bits or row.user_sgprs else None

    def _encode_user_sgpr_count(
        self, settings: Mapping[str, int], unchecked_names: Collection[str], enabled_count: int
    ) -> int:
        if (preload_length := settings.get(_PRELOAD_LENGTH)) and _PRELOAD_LENGTH not in unchecked_names:
            end, size = 4 * (settings.get(_PRELOAD_OFFSET, 0) + preload_length), settings.get(_KERNARG_SIZE, 0)
            if 0 < size < end:
                message = f"the preloaded arguments end at byte {end}, but {_KERNARG_SIZE} is {size}"
                raise Rejected(message, subject=_PRELOAD_LENGTH)
        count = settings.get(_USER_SGPR_COUNT, enabled_count)
        if count < enabled_count and _USER_SGPR_COUNT not in unchecked_names:
            message = f"{_USER_SGPR_COUNT} is {count}, but {enabled_count} user SGPRs are enabled"
            raise Rejected(message, subject=_USER_SGPR_COUNT)
        return self._rows[_USER_SGPR_COUNT].field.place(count, "the number of user SGPRs")

    def _encode_sgpr_count(
        self, settings: Mapping[str, int], unchecked_names: Collection[str], enabled_user_sgprs: int
    ) -> int:
        if settings.get(_RESERVE_XNACK_MASK, self.xnack) != self.xnack:
            message = f"{_RESERVE_XNACK_MASK} must be {self.xnack} on {self.target.id}"
            hint = "it is 0 where the target has no xnack or its ID says xnack-, and otherwise 1"
            raise Rejected(message, hint, subject=_RESERVE_XNACK_MASK)
        sgprs, count = self.sgprs, settings[_NEXT_FREE_SGPR]
        if not sgprs.granule:
            return 0
        special_count = self.get_special_sgpr_count(settings)
        if _NEXT_FREE_SGPR in unchecked_names:
            maximum = (_SGPR_BLOCK_SIZE << _SGPR_BLOCKS.width) - special_count
            _require_range(_UNCHECKED_NAMES[_NEXT_FREE_SGPR], count, maximum)
        else:
            _require_range(_NEXT_FREE_SGPR, count, sgprs.get_usable_count(special_count))
            if sgprs.always_allocates_max:
                count = sgprs.max_count - special_count
            elif settings.get(_PRELOAD_LENGTH):  # Preloaded arguments need SGPRs even if the code does not read them.
                count = max(count, settings.get(_USER_SGPR_COUNT, enabled_user_sgprs))
        return _SGPR_BLOCKS.place(_granulate_count(count + special_count, _SGPR_BLOCK_SIZE))

    def get_special_sgpr_count(self, settings: Mapping[str, int]) -> int:
        """Return the number of SGPRs that `settings` reserve for special registers."""
        vcc, flat_scratch = settings.get(_RESERVE_VCC, 1), settings.get(_RESERVE_FLAT_SCRATCH, 1)
        return self.sgprs.get_special_count(vcc, flat_scratch, self.xnack)

    def _encode_vgpr_counts(self, settings: Mapping[str, int], unchecked_names: Collection[str], wave_size: int) -> int:
        count, block_size = settings[_NEXT_FREE_VGPR], self.vgprs.block_sizes[wave_size]
        _require_range(_NEXT_FREE_VGPR, count, block_size << _VGPR_BLOCKS.width)
        blocks = _granulate_count(count, block_size)
        if (shared_blocks := settings.get(_SHARED_VGPR_COUNT)) and _SHARED_VGPR_COUNT not in unchecked_names:
            if wave_size != 64:
                raise Rejected("only wave64 kernels have shared VGPRs", subject=_SHARED_VGPR_COUNT)
            _require_range(_SHARED_VGPR_COUNT, shared_blocks, (_VGPR_BLOCKS.bounds()[1] - blocks) // 2)
        accum_field = self.vgprs.accum_offset_field
        if accum_field is None:
            return _VGPR_BLOCKS.place(blocks)
        offset, maximum = settings[_ACCUM_OFFSET], _ACCUM_BLOCK_SIZE << accum_field.width
        if _ACCUM_OFFSET not in unchecked_names:
            maximum = min(maximum, round_up(max(count, 1), _ACCUM_BLOCK_SIZE))
        if offset % _ACCUM_BLOCK_SIZE or not 0 < offset <= maximum:
            name = _UNCHECKED_NAMES[_ACCUM_OFFSET] if _ACCUM_OFFSET in unchecked_names else _ACCUM_OFFSET
            hint = f"with {_NEXT_FREE_VGPR} {count} it is a multiple of 4 from 4 to {maximum}"
            raise Rejected(f"{name} cannot be {offset}", hint, subject=name)
        return _VGPR_BLOCKS.place(blocks) | accum_field.place(_granulate_count(offset, _ACCUM_BLOCK_SIZE))

    # Decoding

    def decode(self, descriptor: bytes, code_object_version: int) -> dict[str, int]:
        stored = int.from_bytes(descriptor, "little")
        resources = self.resources(descriptor)
        settings = dict(self._decode_fields_cached(stored & self._option_mask))
        settings |= {row.name: row.field.extract(stored) for row in self._size_rows}
        settings[_NEXT_FREE_VGPR] = resources.vgprs
        if _ACCUM_OFFSET in settings:
            settings[_ACCUM_OFFSET] = resources.accum_offset
        if not self._decode_sgpr_count(stored, settings):
            settings = _make_setting_unchecked(settings, _NEXT_FREE_SGPR)
        settings |= decode_reserved_bits(stored & ~self._defined_mask, _RESERVED_OFFSETS)
        while True:  # Each iteration makes one more setting unchecked.
            try:
                self.encode(settings, code_object_version)
            except Rejected as error:
                if error.subject not in _UNCHECKED_NAMES or error.subject not in settings:
                    raise
                settings = _make_setting_unchecked(settings, error.subject)
            else:
                return settings

    def _decode_fields(self, stored: int) -> dict[str, int]:
        return {name: row.field.extract(stored) for name, row in self._rows.items() if name != _RESERVE_XNACK_MASK}

    def _decode_sgpr_count(self, stored: int, settings: dict[str, int]) -> bool:
        """Add the SGPR settings to `settings`. Return False if the count needs the unchecked directive.

        The descriptor holds only the total, of which as few as possible are attributed to special registers.
        """
        sgprs, blocks = self.sgprs, _SGPR_BLOCKS.extract(stored)
        total = (blocks + 1) * _SGPR_BLOCK_SIZE if sgprs.granule else sgprs.max_count
        for vcc, flat_scratch in (0, 0), (1, 0), (1, 1):
            reservations = {_RESERVE_VCC: vcc, _RESERVE_FLAT_SCRATCH: flat_scratch}
            settings |= {name: value for name, value in reservations.items() if name in settings}
            special_count = self.get_special_sgpr_count(settings)
            settings[_NEXT_FREE_SGPR] = min(total - special_count, sgprs.get_usable_count(special_count))
            if not sgprs.granule or self._encode_sgpr_count(settings, (), 0) == stored & _SGPR_BLOCKS.mask:
                return True
        settings[_NEXT_FREE_SGPR] = total - special_count
        return False

    def format_value(self, name: str, value: int) -> str:
        return hex(value) if name in _RESERVED_OFFSETS else str(value)

    def resources(self, descriptor: bytes) -> Resources:
        # Without the entry offset, which differs in every kernel.
        return self._read_resources_cached(int.from_bytes(descriptor, "little") & ~_ENTRY_OFFSET.mask)

    def _read_resources(self, stored: int) -> Resources:
        def read_field(name: str, default: int = 0) -> int:
            return self._rows[name].field.extract(stored) if name in self._rows else default

        wave_size = 32 if stored & self._wave32_mask else 64
        sgpr_count = self.sgprs.max_count
        if self.sgprs.granule:
            sgpr_count = round_up((_SGPR_BLOCKS.extract(stored) + 1) * _SGPR_BLOCK_SIZE, self.sgprs.granule)
        lds_size, scratch_size, kernarg_size = unpack_from("<3I", stored.to_bytes(DESCRIPTOR_SIZE, "little"))
        accum_field = self.vgprs.accum_offset_field
        return Resources(
            wave_size,
            lds_size,
            scratch_size,
            kernarg_size,
            vgprs=(_VGPR_BLOCKS.extract(stored) + 1) * self.vgprs.block_sizes[wave_size],
            sgprs=sgpr_count,
            user_sgprs=read_field(_USER_SGPR_COUNT),
            accum_offset=(accum_field.extract(stored) + 1) * _ACCUM_BLOCK_SIZE if accum_field else 0,
            shared_vgprs=read_field(_SHARED_VGPR_COUNT) * _SHARED_VGPR_BLOCK_SIZE if wave_size == 64 else 0,
            cu_mode=not read_field(WGP_MODE, 1),
            splits_workgroups=bool(read_field(_TG_SPLIT)),
            enables_scratch=bool(stored & _SCRATCH_ENABLE.mask),
            has_dynamic_stack=bool(read_field(".amdhsa_uses_dynamic_stack")),
        )

    def get_preload_entry(self, descriptor: bytes) -> int:
        row = self._rows.get(_PRELOAD_LENGTH) if self.has_preload_header else None
        return _PRELOAD_HEADER_SIZE if row and int.from_bytes(descriptor, "little") & row.field.mask else 0

    def get_entry_state(self, descriptor: bytes) -> EntryState:
        stored = int.from_bytes(descriptor, "little")
        rows = [row for name, row in self._rows.items() if name.startswith(_SGPR_PREFIXES) and stored & row.field.mask]
        system_names = [row.name for row in rows if row.name.startswith(_SYSTEM_SGPR_PREFIX)]
        system_count = sum(self.has_workgroup_id_sgprs or "workgroup_id" not in name for name in system_names)
        sgpr_count = self._rows[_USER_SGPR_COUNT].field.extract(stored) + system_count
        # LLVM adds the wave's scratch offset to these even where it has not enabled the offset.
        has_scratch_base = any(row.name in (_SCRATCH_BUFFER, _FLAT_SCRATCH_INIT) for row in rows)
        sgpr_count += has_scratch_base and not stored & _SCRATCH_ENABLE.mask
        vgpr_count = 1 if self.packs_workitem_ids else 1 + self._rows[_WORKITEM_IDS].field.extract(stored)
        # The user SGPRs are in the order of their enable bits.
        kernarg_mask = self._rows[_KERNARG_POINTER].field.mask
        kernarg_index = sum(row.user_sgprs for row in rows if row.field.mask < kernarg_mask)
        counts = {"sgpr": sgpr_count, "vgpr": vgpr_count, "agpr": 0, "vcc": 0, "m0": 0, "src_scc": 0}
        workitem_id = None if self.packs_workitem_ids and stored & self._rows[_WORKITEM_IDS].field.mask else ("vgpr", 0)
        return EntryState(counts, ("sgpr", kernarg_index) if stored & kernarg_mask else None, workitem_id)

    def count_user_sgprs(self, settings: Mapping[str, int]) -> int:
        """Return the number of user SGPRs with `settings`, which is the index of the first system SGPR."""
        enabled_count = sum(row.user_sgprs * settings.get(name, row.default or 0) for name, row in self._rows.items())
        return settings.get(_USER_SGPR_COUNT, enabled_count)

    def locate_entry_sgprs(self, settings: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        """Map each directive that initializes SGPRs with `settings` to the first index and the count."""
        rows = [row for name, row in self._rows.items() if settings.get(name, row.default)]
        # Each group is in the order of its enable bits, except that the scratch offset is last.
        rows.sort(key=lambda row: (row.field.mask == _SCRATCH_ENABLE.mask, row.field.mask))
        ranges, index = {}, 0
        for row in rows:
            if row.user_sgprs:
                ranges[row.name] = index, row.user_sgprs * settings.get(row.name, row.default or 0)
                index += ranges[row.name][1]
        names = [row.name for row in rows if row.name.startswith(_SYSTEM_SGPR_PREFIX)]
        names = [name for name in names if self.has_workgroup_id_sgprs or "workgroup_id" not in name]
        return ranges | {name: (index, 1) for index, name in enumerate(names, self.count_user_sgprs(settings))}

    # Launch limits

    def get_usable_counts(self, resources: Resources, used_counts: Mapping[str, int]) -> dict[str, int]:
        """The descriptor does not record which special registers the code needs, so all of them are reserved."""
        special_count = self.sgprs.get_special_count(True, True, self.xnack) if self.sgprs.granule else 0
        total = min(self.vgprs.get_allocated_counts(resources.vgprs, resources.wave_size))
        vgpr_count = agpr_count = total
        if resources.accum_offset:  # A VGPR above the offset is another name for an AGPR.
            has_aliases = used_counts.get("vgpr", 0) > resources.accum_offset
            vgpr_count = total if has_aliases and not used_counts.get("agpr") else min(resources.accum_offset, total)
            agpr_count = 0 if has_aliases else total - vgpr_count
        sgpr_count = min(resources.sgprs - special_count, self.sgprs.addressable_count)
        return {"vgpr": vgpr_count, "agpr": agpr_count, "sgpr": sgpr_count}

    def occupancy(self, resources: Resources, workgroup_size: int) -> dict[str, int]:
        if (sgpr_count := round_up(resources.sgprs, self.sgprs.granule or 1)) != resources.sgprs:
            resources = resources._replace(sgprs=sgpr_count)
        return self.compute_unit.get_occupancy_limits(resources, self.vgprs, workgroup_size)

    def get_prefetch_size(self, code_size: int) -> int:
        """Return the `.amdhsa_inst_pref_size` that covers the first `code_size` bytes, or as many as it can."""
        if (row := self._rows.get(_PREFETCH_SIZE)) is None:
            raise Rejected(f"instprefsize needs {_PREFETCH_SIZE}, which {self.target.name} lacks", code="expression")
        return row.maximum if code_size < 0 else min(divide_up(code_size, _PREFETCH_LINE_SIZE), row.maximum)

    def get_max_workgroup_size(self, resources: Resources) -> int:
        return self.compute_unit.get_max_workgroup_size(resources, self.vgprs)

    def faults(
        self, resources: Resources, settings: Mapping[str, int], used_counts: Mapping[str, int]
    ) -> Iterable[KernelFault]:
        settings, _ = _merge_unchecked_settings(settings)
        declared = DeclaredRegisters(
            settings[_NEXT_FREE_VGPR],
            settings[_NEXT_FREE_SGPR],
            bool(settings.get(_RESERVE_VCC, 1)),
            bool(self.xnack),
            bool(settings.get(_FLAT_SCRATCH_INIT)),
        )
        return check_kernel(self.limits, _SETTING_NAMES, resources, declared, used_counts)

    def kernel_code(self) -> KernelCodeLayout:
        return CodeHeader(
            self, self.defaults, self.limits, self.xnack, self.xnack_stepping_versions, self.obsolete_isa_versions
        )


def _merge_unchecked_settings(settings: Mapping[str, int]) -> tuple[Mapping[str, int], Collection[str]]:
    """Return the settings with each unchecked value under its standard name, and those names."""
    if settings.keys().isdisjoint(_UNCHECKED_NAMES.values()):
        return settings, ()
    unchecked = {name: settings[alias] for name, alias in _UNCHECKED_NAMES.items() if alias in settings}
    for name in unchecked:
        if name in settings:
            raise Rejected(f"both {name} and {_UNCHECKED_NAMES[name]} are given", "remove one", subject=name)
    return {**settings, **unchecked}, unchecked.keys()


def _make_setting_unchecked(settings: dict[str, int], name: str) -> dict[str, int]:
    return {_UNCHECKED_NAMES[key] if key == name else key: value for key, value in settings.items()}


def _granulate_count(count: int, block_size: int) -> int:
    """A descriptor stores a register count as the number of blocks minus one."""
    return max(count - 1, 0) // block_size


def _require_range(name: str, value: int, maximum: int) -> None:
    if not 0 <= value <= maximum:
        raise Lossy(f"{name} {value} is out of range", f"the range is 0 to {maximum}", subject=name)
